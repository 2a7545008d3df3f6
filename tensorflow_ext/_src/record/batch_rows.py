"""Takes a batch apart into samples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from tensorflow_ext._src.base import conversion


def samples_of(batch: Any) -> list[dict[Any, Any]]:
    """Returns the rows of a dict of dense or ragged batches, nested as it is."""
    if not isinstance(batch, Mapping):
        raise TypeError(f"it is a {type(batch).__name__}, and must be a dict")
    columns = {}
    for key, value in batch.items():
        try:
            if value is not None:
                columns[key] = samples_of(value) if isinstance(value, Mapping) else _rows(value)
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"key {key!r}: {error}") from None
    sizes = {key: len(rows) for key, rows in columns.items()}
    if len(set(sizes.values())) != 1:
        raise ValueError(
            f"its keys differ in their number of rows: {sizes}" if sizes else "it is empty"
        )
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _is_ragged(value: Any) -> bool:
    return hasattr(value, "row_splits")


def _rows(value: Any) -> Sequence[Any]:
    if _is_ragged(value):
        return _ragged_rows(value)
    if isinstance(value, tuple) and any(map(_is_ragged, value)):
        raise TypeError("a pair of ragged batches needs a key for each")
    if isinstance(value, list | tuple):
        return value
    if hasattr(value, "nnz"):
        raise TypeError("a sparse matrix is not an array; store its parts")
    array = conversion.as_array(value)
    if array.ndim == 0:
        raise ValueError("a batch needs a first dimension, for its rows")
    # As Python ints they are stored in an int64_list, which is what other readers expect.
    return array.tolist() if array.ndim == 1 and array.dtype == np.int64 else list(array)


def _ragged_rows(ragged: Any) -> list[Any]:
    bounds = pairwise(np.asarray(ragged.row_splits).tolist())
    if not _is_ragged(ragged.values):
        values = conversion.as_array(ragged.values)
        return [values[start:end] for start, end in bounds]
    inner = _ragged_rows(ragged.values)
    rows: list[Any] = []
    for start, end in bounds:
        if len({part.shape for part in inner[start:end]}) > 1:
            raise ValueError(f"row {len(rows)} is ragged itself, and a record holds an array")
        rows.append(np.stack(inner[start:end]) if end > start else _empty_row(ragged.values))
    return rows


def _empty_row(value: Any) -> conversion.Array:
    """Returns an array without elements that has the type and rank of `value`."""
    if not _is_ragged(value):
        return conversion.as_array(value[:0])
    inner = _empty_row(value.values)
    return inner.reshape(0, *inner.shape)
