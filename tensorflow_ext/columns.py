"""What `TableDataset` makes of a table's columns.

A `source` is a name from the header, or a position that counts from 0. For `Number`, `Text`, `Hex`
and `Hashed` it can be a list of those, whose cells are stacked to `[batch, len(source)]`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from tensorflow_ext import _arguments, _text_arguments
from tensorflow_ext._text_tensors import Output

__all__ = ["Column", "Hashed", "Hex", "Ids", "KeyValues", "Keys", "Number", "Text"]

Source = str | int | Iterable[str | int]


class Column:
    """The base of the specs. Its attributes are those of the op, in ops/text_ops.cc."""

    kind: str
    output: Output
    _size = 0
    _default = b""
    _delimiters = b""
    _mode = ""

    def __init__(self, source: Source) -> None:
        if isinstance(source, set | frozenset):
            raise TypeError("source must be a list, since a set has no order")
        several = isinstance(source, Iterable) and not isinstance(source, str | bytes)
        items: Any = source if several else [source]
        self._stacked = several
        self.sources = [
            _text_arguments.encoded("source", item)
            if isinstance(item, str | bytes)
            else _arguments.integer("a source that is not a name", item, 0, 2**31)
            for item in items
        ]
        if not self.sources:
            raise ValueError("source is empty")

    def __repr__(self) -> str:
        shown = [each.decode() if isinstance(each, bytes) else each for each in self.sources]
        return f"{type(self).__name__}({shown if self._stacked else shown[0]!r})"

    def attributes(self) -> dict[str, list[Any]]:
        """Returns this column's items of the op's lists."""
        return {
            "kinds": [self.kind],
            "dtypes": [self.output.dtype],
            "layouts": [self.output.layout],
            "sizes": [self._size],
            "defaults": [self._default],
            "list_delimiters": [self._delimiters],
            "modes": [self._mode],
            "source_counts": [len(self.sources)],
            "source_names": [each if isinstance(each, bytes) else b"" for each in self.sources],
            "source_positions": [each if isinstance(each, int) else -1 for each in self.sources],
        }


class _Scalar(Column):
    """One value for each cell."""

    def __init__(self, source: Source, dtype: tf.DType) -> None:
        super().__init__(source)
        self.output = Output("stacked" if self._stacked else "fixed", dtype, len(self.sources))


class Number(_Scalar):
    """A decimal number: int32, int64, uint64, float32 or float64.

    An empty or missing cell (`NA`, `NULL`) takes `default`, and without one is an error.
    """

    kind = "number"

    def __init__(self, source: Source, dtype: Any = tf.float32, default: Any = None) -> None:
        dtype = _text_arguments.dtype("dtype", dtype, (*_text_arguments.MATRIX_TYPES, tf.uint64))
        super().__init__(source, dtype)
        if default is not None:
            self._default = _text_arguments.scalar("default", default, dtype).tobytes()


class Text(_Scalar):
    """The cell as a UTF-8 string."""

    kind = "text"

    def __init__(self, source: Source) -> None:
        super().__init__(source, tf.string)


class Hex(_Scalar):
    """Up to 64 bits in hexadecimal, with or without `0x`, kept bit for bit in an int64.

    An empty or missing cell takes `default`, and without one is an error.
    """

    kind = "hex"

    def __init__(self, source: Source, default: int | None = None) -> None:
        super().__init__(source, tf.int64)
        if default is not None:
            bits = _arguments.integer("default", default, -(2**63), 2**64 - 1) % 2**64
            self._default = bits.to_bytes(8, "little")


class Hashed(_Scalar):
    """`tf.strings.to_hash_bucket_fast` of the cell, which may be empty."""

    kind = "hashed"

    def __init__(self, source: Source, num_buckets: int) -> None:
        super().__init__(source, tf.int64)
        self._size = _arguments.integer("num_buckets", num_buckets, 1)


class _List(Column):
    """A cell that holds any number of tokens."""

    def __init__(self, source: str | int) -> None:
        super().__init__(source)
        if self._stacked:
            raise TypeError(f"{type(self).__name__} takes one source, got {source!r}")

    def _as_matrix(self, max_id: Any, layout: Any, dtype: Any, duplicates: Any) -> None:
        layout = _arguments.choice("layout", layout, ("sparse", "dense", "ragged"))
        self._size = _text_arguments.width(max_id)
        self._mode = _text_arguments.duplicates(duplicates)
        if layout == "ragged" and self._mode != "keep":
            raise ValueError('a ragged layout is in input order, so duplicates must be "keep"')
        if layout == "ragged" and self.kind == "key_values":
            layout = "ragged_pairs"
        self.output = Output(layout, _text_arguments.dtype("dtype", dtype), self._size)


class Ids(_List):
    """Ids below `max_id`, such as `3,17`.

    `layout="sparse"` gives what `trans_csv_id2sparse` does (the value at an id is the id),
    `"dense"` what `trans_csv_id2dense` does (it is 1), and `"ragged"` the ids in input order.
    """

    kind = "ids"

    def __init__(
        self,
        source: str | int,
        max_id: int | None,
        delimiter: str = ",",
        layout: str = "sparse",
        *,
        dtype: Any = tf.int64,
        duplicates: str = "keep",
    ) -> None:
        super().__init__(source)
        self._delimiters = _text_arguments.delimiter("delimiter", delimiter)
        self._as_matrix(max_id, layout, dtype, duplicates)


class KeyValues(_List):
    """Pairs of an id below `max_id` and a value, such as `3:0.5,17:2`.

    `layout="sparse"` gives what `trans_csv_kv2sparse` does, `"dense"` what `trans_csv_kv2dense`
    does, and `"ragged"` a pair `(ids, values)` in input order.
    """

    kind = "key_values"

    def __init__(
        self,
        source: str | int,
        max_id: int | None,
        delimiter: str = ",",
        layout: str = "sparse",
        *,
        dtype: Any = tf.float32,
        duplicates: str = "keep",
    ) -> None:
        super().__init__(source)
        self._delimiters = _text_arguments.delimiter("delimiter", delimiter, has_keys=True)
        self._as_matrix(max_id, layout, dtype, duplicates)


class Keys(_List):
    """64-bit, hexadecimal or string keys, as the ragged `(ids, weights)` of `parse_key_values`."""

    kind = "keys"
    output = Output("ragged_pairs", tf.float32)

    def __init__(
        self,
        source: str | int,
        *,
        key: str = "int",
        num_buckets: int | None = None,
        delimiter: str = ",",
        kv_delim: str | None = ":",
    ) -> None:
        super().__init__(source)
        self._mode = _text_arguments.key(key)
        self._delimiters = b"".join(
            _text_arguments.key_delimiters("delimiter", delimiter, kv_delim, self._mode)
        )
        if num_buckets is not None:
            self._size = _arguments.integer("num_buckets", num_buckets, 1)
