"""Picks the columns that specs name from Arrow batches, in types that kernels/core/arrow reads."""

from __future__ import annotations

import urllib.parse
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from tensorflow_ext.errors import DataError

# Hive's folder name for a null.
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_NAMES_SHOWN = 40


class Field(NamedTuple):
    """A column, a field of a struct, or a column that the file's path gives."""

    name: str
    type: Any
    # Its position among the columns, and then in each struct. Empty for a partition.
    path: tuple[int, ...]
    value: str | None = None


class Selection:
    """The columns that some sources name in a table.

    Attributes:
        available: All that they could name.
        fields: What each of them names.
    """

    def __init__(
        self, schema: Any, partitions: Mapping[str, str], sources: Sequence[str | int]
    ) -> None:
        self.available = list(_fields_of(schema, "", ()))
        for key, text in reversed(list(partitions.items())):
            name, value = urllib.parse.unquote(key), urllib.parse.unquote(text)
            if name not in schema.names:
                self.available.append(
                    Field(name, pa.string(), (), "" if value == _NULL_PARTITION else value)
                )
        self._columns = [field for field in self.available if len(field.path) <= 1]
        self._alike: dict[str, list[Field]] = {}
        for field in self.available:
            self._alike.setdefault(field.name.strip().lower(), []).append(field)
        self.fields = [self._find(source) for source in sources]

    def _find(self, source: str | int) -> Field:
        if isinstance(source, int):
            if source < len(self._columns):
                return self._columns[source]
            raise DataError(
                f"a source is column {source}, but the table has only {len(self._columns)}"
                " (columns count from 0)"
            )
        # As in a text file's header, case and padding count only to tell names apart.
        alike = self._alike.get(source.strip().lower(), [])
        same = [field for field in alike if field.name == source]
        found = [field for field in same if len(field.path) <= 1] or same or alike
        if len(found) > 1:
            raise DataError(f'several columns are named "{source}"; give a position as the source')
        if not found:
            names = [field.name for field in self.available]
            more = " and more" if len(names) > _NAMES_SHOWN else ""
            raise DataError(
                f'no column is named "{source}"; there are {names[:_NAMES_SHOWN]}{more}'
            )
        return found[0]

    def names(self) -> list[str]:
        """Returns the names that a spec can read."""
        return [field.name for field in self.available if _is_readable(field.type)]

    def lists(self) -> dict[str, str]:
        """Returns what each of those that hold lists has in them: "pairs", "floats" or "items"."""
        kinds = {f.name: stored_type(f.type) for f in self.available if _is_readable(f.type)}
        items = {n: k.field(0).type for n, k in kinds.items() if is_list(k) or pa.types.is_map(k)}
        floats = {name: "floats" for name, item in items.items() if pa.types.is_floating(item)}
        return {
            name: "pairs" if item.num_fields else "items" for name, item in items.items()
        } | floats

    def pick(self, batch: Any, paths: Sequence[tuple[int, ...]] | None = None) -> Any:
        """Returns a batch of the fields. `paths` says where they are if some columns are gone."""
        arrays = []
        for i, field in enumerate(self.fields):
            if field.value is not None:
                zeros = np.zeros(batch.num_rows, np.int8)
                indexes = pa.Array.from_buffers(pa.int8(), len(zeros), [None, pa.py_buffer(zeros)])
                arrays.append(pa.DictionaryArray.from_arrays(indexes, _one_text(field.value)))
                continue
            column, *inner = field.path if paths is None else paths[i]
            array = batch.column(column)
            for position in inner:
                array = array.flatten()[position]  # Unlike `field`, this keeps the struct's nulls.
            arrays.append(_in_plain_type(array))
        return pa.RecordBatch.from_arrays(arrays, [field.name for field in self.fields])


def _one_text(text: str) -> Any:
    # pa.array() would import pandas.
    data = text.encode(errors="surrogateescape")
    buffers = [None, pa.py_buffer(np.array([0, len(data)], np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), 1, buffers)


def _fields_of(parent: Any, prefix: str, path: tuple[int, ...]) -> Iterator[Field]:
    for position, field in enumerate(parent):
        yield Field(prefix + field.name, field.type, (*path, position))
        if pa.types.is_struct(field.type):
            yield from _fields_of(field.type, f"{prefix}{field.name}.", (*path, position))


def stored_type(kind: Any) -> Any:
    """Returns the type in which an extension type's values are stored, and any other as it is."""
    return kind.storage_type if isinstance(kind, pa.BaseExtensionType) else kind


def is_list(kind: Any) -> bool:
    """Returns whether a type is any kind of list but a map."""
    kind = stored_type(kind)
    return kind.num_fields == 1 and not pa.types.is_map(kind) and hasattr(kind, "value_field")


def _is_readable(kind: Any) -> bool:
    kind = stored_type(kind)
    if not (is_list(kind) or pa.types.is_map(kind)):
        return bool(kind.num_fields == 0 or pa.types.is_run_end_encoded(kind))
    item = kind.field(0).type
    is_pair = pa.types.is_struct(item) and item.num_fields == 2
    return all(part.num_fields == 0 for part in ([f.type for f in item] if is_pair else [item]))


def _plain_type(kind: Any) -> Any:
    """Returns a type that the core reads, for a rare one that it does not."""
    types = pa.types
    if types.is_float16(kind):
        return pa.float32()
    if types.is_date64(kind):
        return pa.date32()
    if types.is_decimal(kind) and kind.precision <= 38:
        return pa.decimal128(kind.precision, kind.scale)
    if types.is_decimal(kind) or types.is_time(kind) or types.is_duration(kind):
        return pa.string()
    if types.is_dictionary(kind) and _plain_type(kind.value_type) != kind.value_type:
        return _plain_type(kind.value_type)
    if types.is_map(kind):
        pair = _plain_type(kind.key_type), _plain_type(kind.item_type)
        return kind if pair == (kind.key_type, kind.item_type) else pa.map_(*pair)
    if hasattr(kind, "value_field") and _plain_type(kind.value_type) != kind.value_type:
        return pa.large_list(_plain_type(kind.value_type))
    return kind


def _in_plain_type(array: Any) -> Any:
    if pa.types.is_run_end_encoded(array.type):
        import pyarrow.compute

        array = pyarrow.compute.run_end_decode(array)
    plain = _plain_type(array.type)
    return array if plain == array.type else array.cast(plain)
