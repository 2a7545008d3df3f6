"""What `TableDataset` makes of a table's columns.

A `source` is a name from the header, or a position that counts from 0. For all but `Ids`,
`KeyValues` and `Keys` it can be a list of those, whose cells are stacked to `[batch, len(source)]`.
"""

from __future__ import annotations

import inspect
import math
import struct
from collections.abc import Iterable
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.released import _text_tensors as released
from tensorflow_ext._src.text import text_checks, vocabularies

__all__ = [
    "Bool",
    "Category",
    "Column",
    "Hashed",
    "Hex",
    "Ids",
    "KeyValues",
    "Keys",
    "Number",
    "Text",
    "Timestamp",
]

Source = str | int | Iterable[str | int]

_STRUCT_CODES = {"int32": "i", "int64": "q", "uint64": "Q", "float32": "f", "float64": "d"}


class Column:
    """The base of the specs.

    Attributes:
        options: What the core reads, in kernels/core/text/columns.
    """

    kind: str

    def __init__(self, source: Source, **options: Any) -> None:
        if isinstance(source, set | frozenset):
            raise TypeError("source must be a list, since a set has no order")
        self.options: dict[str, Any] = checks.plain({"kind": self.kind, "source": source} | options)
        native.check_column(self.options)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "options" not in state:
            state = {"options": released.options_of_pickle(self.kind, state)}
        self.__dict__.update(state)

    @property
    def sources(self) -> list[bytes | int]:
        """The names and positions of the cells that it reads."""
        source = self.options["source"]
        listed = source if isinstance(source, list) else [source]
        return [each.encode() if isinstance(each, str) else each for each in listed]

    @property
    def output(self) -> released.Output:
        """The layout, `tf.DType` and width of what it gives."""
        return released.output_of(self.attributes())

    def attributes(self) -> dict[str, list[Any]]:
        """Returns this column's items of the lists that the op `TfExt>TableDataset` takes."""
        return released.op_attributes(self.options, self.sources)

    def __repr__(self) -> str:
        """Returns the call that makes this spec, without the arguments at their defaults."""
        parts = [repr(self.options["source"])]
        for name, parameter in list(inspect.signature(type(self)).parameters.items())[1:]:
            if name in self.options and (value := self._argument(name)) != parameter.default:
                parts.append(f"{name}={_literal(value)}")
        return f"{type(self).__name__}({', '.join(parts)})"

    def _argument(self, name: str) -> Any:
        """Returns an option as a user would give it."""
        value = self.options[name]
        if name == "default" and isinstance(value, bytes):
            return struct.unpack(_STRUCT_CODES[self.options.get("dtype", "int64")], value)[0]
        if name == "vocabulary":
            return [word.decode(errors="surrogateescape") for word in value]
        return (value.decode("latin-1") or None) if isinstance(value, bytes) else value


def _literal(value: Any) -> str:
    return (
        f"float('{value}')"
        if isinstance(value, float) and not math.isfinite(value)
        else repr(value)
    )


class _List(Column):
    """A cell that holds any number of tokens."""

    def __init__(self, source: str | int, **options: Any) -> None:
        if isinstance(source, Iterable) and not isinstance(source, str | bytes):
            raise TypeError(f"{type(self).__name__} takes one source, got {source!r}")
        super().__init__(source, **options)


class Number(Column):
    """A decimal number: int32, int64, uint64, float32 or float64.

    An empty or missing cell (`NA`, `NULL`) takes `default`, and without one is an error.
    """

    kind = "number"

    def __init__(self, source: Source, dtype: Any = "float32", default: Any = None) -> None:
        name = text_checks.type_name(dtype)
        super().__init__(source, dtype=name)
        if default is not None:
            self.options["default"] = text_checks.scalar("default", default, name).tobytes()


class Bool(Column):
    """`true`, `t`, `yes`, `y` or `1`, or their opposites, in any letter case.

    An empty or missing cell takes `default`, and without one is an error.
    """

    kind = "bool"

    def __init__(self, source: Source, default: bool | None = None) -> None:
        super().__init__(source, default=default)


class Text(Column):
    """The cell as a UTF-8 string."""

    kind = "text"

    def __init__(self, source: Source) -> None:
        super().__init__(source)


class Hex(Column):
    """Up to 64 bits in hexadecimal, with or without `0x`, kept bit for bit in an int64.

    An empty or missing cell takes `default`, and without one is an error.
    """

    kind = "hex"

    def __init__(self, source: Source, default: int | None = None) -> None:
        super().__init__(source)
        if default is not None:
            bits = checks.integer("default", default, -(2**63), 2**64 - 1) % 2**64
            self.options["default"] = bits.to_bytes(8, "little")


class Hashed(Column):
    """`tf.strings.to_hash_bucket_fast` of the cell, which may be empty."""

    kind = "hashed"

    def __init__(self, source: Source, num_buckets: int) -> None:
        super().__init__(source, num_buckets=num_buckets)


class Category(Column):
    """The cell's number in a vocabulary, as int64, equal to Keras's `StringLookup`.

    Unknown words, and so empty cells, are hashed to the numbers below `oov_buckets`, and the
    vocabulary's words follow. With `oov_buckets=0` an unknown word is an error. `vocabulary` is a
    sequence, or the name of a UTF-8 file with a word on each line, which is read now.
    """

    kind = "category"

    def __init__(self, source: Source, vocabulary: Any, oov_buckets: int = 1) -> None:
        super().__init__(
            source, vocabulary=vocabularies.words_of(vocabulary), oov_buckets=oov_buckets
        )


class Timestamp(Column):
    """A time as an int64 count of `unit` since 1970, rounded down: `"s"`, `"ms"`, `"us"` or `"ns"`.

    Without a `format` of `strptime`, a cell is ISO 8601, with `T` or a space. A time without an
    offset is in UTC. An empty or missing cell takes `default`, and without one is an error.
    """

    kind = "timestamp"

    def __init__(
        self, source: Source, format: str | None = None, unit: str = "s", default: int | None = None
    ) -> None:
        super().__init__(source, format=format, unit=unit, default=default)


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
        dtype: Any = "int64",
        duplicates: str = "keep",
    ) -> None:
        super().__init__(
            source,
            max_id=max_id,
            delimiter=text_checks.delimiter("delimiter", delimiter),
            layout=layout,
            dtype=text_checks.type_name(dtype),
            duplicates=duplicates,
        )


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
        dtype: Any = "float32",
        duplicates: str = "keep",
    ) -> None:
        super().__init__(
            source,
            max_id=max_id,
            delimiter=text_checks.delimiter("delimiter", delimiter, has_keys=True),
            layout=layout,
            dtype=text_checks.type_name(dtype),
            duplicates=duplicates,
        )


class Keys(_List):
    """64-bit, hexadecimal or string keys, as the ragged `(ids, weights)` of `parse_key_values`.

    With a `vocabulary`, keys are words, and are numbered as by `Category`. `max_length=n` gives
    dense `[batch, n]` tensors of each row's last n keys, padded behind with -1, and weights with 0.
    `weights=False` gives the ids alone.
    """

    kind = "keys"

    def __init__(
        self,
        source: str | int,
        *,
        key: str = "int",
        num_buckets: int | None = None,
        delimiter: str = ",",
        kv_delim: str | None = ":",
        vocabulary: Any = None,
        oov_buckets: int = 1,
        max_length: int | None = None,
        weights: bool = True,
    ) -> None:
        between, within = text_checks.key_delimiters("delimiter", delimiter, kv_delim, key)
        more: dict[str, Any] = {}
        if vocabulary is not None:
            more = {"vocabulary": vocabularies.words_of(vocabulary), "oov_buckets": oov_buckets}
        elif oov_buckets != 1:
            raise ValueError("oov_buckets needs a vocabulary; without one, see num_buckets")
        if max_length is not None or weights is not True:
            more |= {"max_length": max_length, "weights": weights}
        super().__init__(
            source, key=key, num_buckets=num_buckets, delimiter=between, kv_delim=within, **more
        )
