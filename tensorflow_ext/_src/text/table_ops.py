"""Parses a table's rows within a graph."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext._src.text import text_checks
from tensorflow_ext._src.text.rows import request_of
from tensorflow_ext._src.tfdata import row_ops
from tensorflow_ext._src.tfdata.tf_compat import unconverted
from tensorflow_ext.columns import Column


@unconverted
def parse_rows(
    rows: Any,
    columns: Mapping[str, Column],
    *,
    header: Sequence[str] | None = None,
    delimiter: str = ",",
    label: str | None = None,
    quote: str | None = '"',
    escape: str | None = None,
    strip: bool = False,
    decimal: str | None = None,
    thousands: str | None = None,
    missing: Iterable[str] = text_checks.MISSING,
    encoding: str | None = None,
    max_bytes: int = text_checks.MAX_DENSE_BYTES,
    name: str | None = None,
) -> Any:
    """Returns what `TableDataset` would give for these rows, so that a model can serve raw lines.

    It is one op, which holds the specs and their vocabularies, so a SavedModel needs no other file.
    Each string gives one row, and a bad one is an `InvalidArgumentError`. The arguments that are
    not listed are those of `TableDataset`.

    >>> from tensorflow_ext.columns import Category
    >>> specs = {"tree": Category("tree", ["oak", "elm"])}
    >>> parse_rows(["3,elm", "4,fir"], specs, header=["age", "tree"])["tree"].numpy().tolist()
    [2, 0]

    Args:
        rows: A vector of strings, or a single one, which gives outputs with no batch dimension.
        columns: Maps the name of each output to a spec from `tfe.columns`.
        header: The names of a row's cells, in order. Each row must have so many. Without it, the
            sources are positions, and cells behind the last of them are passed over.
        delimiter: One ASCII character, or `"whitespace"`. It is never guessed.
        strip: Whether spaces around a text cell are padding. It is never guessed.
        encoding: `"bytes"` takes cells as they are. Otherwise text must be UTF-8.
        name: The op's name.
    """
    request = request_of(locals())
    strings = tf.convert_to_tensor(rows, dtype_hint=tf.string)
    if strings.dtype != tf.string:
        raise TypeError(f"rows must be strings, got {strings.dtype.name}")
    return row_ops.parse_rows(request, strings, name)
