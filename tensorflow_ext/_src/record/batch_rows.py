"""Takes a batch apart into samples."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from tensorflow_ext._src.base import conversion


class Batch:
    """A dict of dense or ragged batches, which may be nested."""

    def __init__(self, batch: Any) -> None:
        if not isinstance(batch, Mapping):
            raise TypeError(f"it is a {type(batch).__name__}, and must be a dict")
        self._columns: dict[Any, Any] = {}
        for key, value in batch.items():
            try:
                if value is not None:
                    self._columns[key] = (
                        Batch(value) if isinstance(value, Mapping) else _rows(value)
                    )
            except (TypeError, ValueError) as error:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f"key {key!r}: {error}") from None
        sizes = {key: len(rows) for key, rows in self._columns.items()}
        if len(set(sizes.values())) != 1:
            raise ValueError(
                f"its keys differ in their number of rows: {sizes}" if sizes else "it is empty"
            )
        self._size = max(sizes.values())

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, row: int) -> dict[Any, Any]:
        """Returns a sample, nested as the batch is."""
        return {key: _value(rows, row) for key, rows in self._columns.items()}

    def arrays(self) -> dict[str, Any] | None:
        """Returns what `PartWriter.add_usual_rows` takes, unless the keys need a closer look."""
        flat: dict[str, Any] = {}
        for key, rows in self._columns.items():
            if not isinstance(rows, Batch):
                entries = {key: (rows.values, rows.splits) if isinstance(rows, _Slices) else rows}
            elif (inner := rows.arrays()) and all(map(_is_name, (key, *rows._columns))):
                entries = {f"{key}/{path}": each for path, each in inner.items()}
            else:
                return None
            if not flat.keys().isdisjoint(entries):
                return None
            flat |= entries
        return flat


@dataclass(frozen=True)
class _Slices:
    """The rows of a batch with one ragged dimension."""

    values: conversion.Array
    splits: list[int]

    def __len__(self) -> int:
        return max(len(self.splits) - 1, 0)

    def __getitem__(self, row: int) -> conversion.Array:
        return self.values[self.splits[row] : self.splits[row + 1]]


def _is_name(key: Any) -> bool:
    return isinstance(key, str) and "/" not in key


def _value(rows: Any, row: int) -> Any:
    # As Python ints they are stored in an int64_list, which is what other readers expect.
    is_int = isinstance(rows, np.ndarray) and rows.ndim == 1 and rows.dtype == np.int64
    return int(rows[row]) if is_int else rows[row]


def _is_ragged(value: Any) -> bool:
    return hasattr(value, "row_splits")


def _rows(value: Any) -> Any:
    if _is_ragged(value):
        return _ragged_rows(value)
    if isinstance(value, tuple) and any(map(_is_ragged, value)):
        raise TypeError("a pair of ragged batches needs a key for each")
    if isinstance(value, list | tuple):
        return list(value)
    if hasattr(value, "nnz"):
        raise TypeError("a sparse matrix is not an array; store its parts")
    array = conversion.as_array(value)
    if array.ndim == 0:
        raise ValueError("a batch needs a first dimension, for its rows")
    return array


def _ragged_rows(ragged: Any) -> _Slices | list[Any]:
    splits = np.asarray(ragged.row_splits).tolist()
    if not _is_ragged(ragged.values):
        return _Slices(conversion.as_array(ragged.values), splits)
    inner = _ragged_rows(ragged.values)
    rows: list[Any] = []
    for start, end in pairwise(splits):
        parts = [inner[i] for i in range(start, min(end, len(inner)))]
        if len({part.shape for part in parts}) > 1:
            raise ValueError(f"row {len(rows)} is ragged itself, and a record holds an array")
        rows.append(np.stack(parts) if end > start else _empty_row(ragged.values))
    return rows


def _empty_row(value: Any) -> conversion.Array:
    """Returns an array without elements that has the type and rank of `value`."""
    if not _is_ragged(value):
        return conversion.as_array(value[:0])
    inner = _empty_row(value.values)
    return inner.reshape(0, *inner.shape)
