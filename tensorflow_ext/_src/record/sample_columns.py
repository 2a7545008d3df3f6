"""Checks samples against each other, and keeps the schema that covers them all."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tensorflow_ext._src.base import conversion
from tensorflow_ext._src.base.conversion import Array
from tensorflow_ext._src.record import nesting, pictures
from tensorflow_ext._src.record.schema import Field, Schema, Shape, fits, widened


@dataclass(frozen=True)
class Column:
    """What all values of one key have in common."""

    dtype: str
    numpy_dtype: np.dtype[Any]
    shape: Shape
    encoding: str
    # What is stored for a sample that lacks the key.
    default: Array | None = None
    # A declared column does not widen, and gives Python's numbers its dtype.
    declared: bool = False
    nested: bool = False

    @property
    def stored_dtype(self) -> str:
        """The type of the elements in the record."""
        if self.encoding == "tensor":
            return self.dtype
        if self.encoding in ("raw", "image") or self.dtype == "string":
            return "string"
        return "float32" if "float" in self.dtype else "int64"

    @property
    def is_stored_as_given(self) -> bool:
        """Whether `stored` leaves a value as it is."""
        return self.encoding != "raw" and self.stored_dtype == self.dtype

    def stored(self, array: Array) -> Array:
        """Returns a checked value as the pybind11 module takes it."""
        if self.encoding == "raw":
            return conversion.as_array(array.tobytes())
        return conversion.cast(array, self.stored_dtype) if self.encoding == "list" else array


Columns = dict[str, Column]


def declared_columns(schema: Schema) -> Columns:
    """Returns the columns of a schema that the user gave."""
    columns = {}
    for key, field in schema.items():
        if field.sequence or field.key is not None:
            raise ValueError(f"schema[{key!r}]: sequence= and key= are only for reading")
        encoding = field.encoding
        if encoding == "auto":
            # Chosen so that the same schema reads the records back.
            plain = field.dtype_name == "string" and field.shape.count(None) <= 1
            native = plain or (field.dtype_name == "int64" and not field.shape)
            encoding = "list" if native else "tensor"
        if encoding == "list" and field.dtype_name == "float64":
            raise ValueError(f"schema[{key!r}]: a float_list would round float64 values")
        if encoding in ("list", "raw") and field.shape.count(None) > 1:
            raise ValueError(f"schema[{key!r}]: encoding {encoding!r} allows only one None size")
        column = _column_of(field, encoding)
        default = field.default
        if default is None and None in field.shape and encoding != "image":
            default = np.empty([size or 0 for size in field.shape], column.numpy_dtype)
        columns[key] = replace(column, default=default, declared=True)
    return columns


def continued_columns(stored: Schema, declared: Schema) -> Columns:
    """Returns the columns with which to add samples to a dataset that has the schema `stored`."""
    if unknown := [key for key in declared if key not in stored]:
        raise ValueError(
            f"schema[{unknown[0]!r}]: it is not one of the dataset's keys, {list(stored)}"
        )
    # The stored encoding is kept, so that one schema reads the old records and the new.
    encodings = {key: "list" if f.encoding == "auto" else f.encoding for key, f in stored.items()}
    columns = {key: _column_of(field, encodings[key]) for key, field in stored.items()}
    for key, column in declared_columns(declared).items():
        is_free = declared[key].encoding == "auto"
        columns[key] = replace(column, encoding=encodings[key]) if is_free else column
    return columns


def _column_of(field: Field, encoding: str) -> Column:
    dtype = conversion.numpy_dtype(field.dtype_name)
    return Column(field.dtype_name, dtype, field.shape, encoding, nested=field.nested)


def schema_of(columns: Columns) -> Schema:
    """Returns the schema for a manifest."""
    return {key: Field(c.shape, c.dtype, c.encoding, nested=c.nested) for key, c in columns.items()}


def check_sample(given: Any, columns: Columns, settled: bool) -> tuple[list[Array], Columns]:
    """Returns a sample's arrays, and the columns as they are once it is written.

    `columns` is never changed. Until the keys are `settled`, the sample may add to them.
    """
    if not isinstance(given, Mapping):
        raise TypeError(f"it is a {type(given).__name__}, and must be a dict")
    sample = {key: value for key, value in nesting.flattened(given).items() if value is not None}
    if not columns or sample.keys() != columns.keys():
        _check_keys(sample, columns, settled)
    arrays = []
    changes: Columns = {}
    for key in columns if settled else columns | sample:
        column = columns.get(key)
        value = sample[key] if column is None else sample.get(key, column.default)
        if (
            type(value) is np.ndarray
            and column is not None
            and value.dtype is column.numpy_dtype
            and value.shape == column.shape
            and column.encoding == "tensor"
            and column.dtype != "string"
            and value.flags.c_contiguous
        ):
            arrays.append(value)
            continue
        try:
            array, fitted = _first(value) if column is None else _fit(value, column)
            arrays.append(fitted.stored(array))
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"key {key!r}: {error}") from None
        if fitted is not column:
            changes[key] = fitted if column or key in given else replace(fitted, nested=True)
    return arrays, (columns | changes) if changes else columns


def _check_keys(sample: Mapping[Any, Any], columns: Columns, settled: bool) -> None:
    for key in sample:
        if not isinstance(key, str):
            raise TypeError(f"key {key!r}: a key must be a string")
        if settled and key not in columns:
            raise ValueError(f"key {key!r}: it is not one of the dataset's keys, {list(columns)}")
        if key != key.encode(errors="replace").decode():
            raise ValueError(f"key {key!r}: it cannot be encoded as UTF-8")
    for key, column in columns.items():
        if key not in sample and column.default is None:
            raise ValueError(
                f"key {key!r}: it is missing; for that, schema= must give it a default or a size"
                " that varies"
            )
    if not sample and not columns:
        raise ValueError("it has no keys")


def _first(value: Any) -> tuple[Array, Column]:
    if pictures.is_picture(value):
        shape = (None, None, pictures.channels_of(value))
        return _fit(value, Column("uint8", np.dtype(np.uint8), shape, "image"))
    array = conversion.as_array(value)
    dtype = conversion.dtype_name(array.dtype)
    # A Python int of 2**63 or more comes out as uint64, which no int64_list holds.
    native = array.ndim == 0 and (
        dtype == "string" or (isinstance(value, int) and dtype == "int64")
    )
    return array, Column(
        dtype, conversion.numpy_dtype(dtype), array.shape, "list" if native else "tensor"
    )


def _fit(value: Any, column: Column) -> tuple[Array, Column]:
    if column.encoding == "image":
        return conversion.as_array(pictures.encoded(value, column.shape[2])), column
    declared = column.declared
    if (
        type(value) is int
        and column.dtype == "int64"
        and not column.shape
        and value.bit_length() < 64
    ):
        return np.array(value, np.int64), column
    array = conversion.as_array(value, column.dtype)
    # Python's ints have no width, so they take the column's if they fit.
    both_integers = array.dtype.kind in "iu" and column.numpy_dtype.kind in "iu"
    if (declared or both_integers) and not conversion.is_typed(value):
        array = conversion.cast(array, column.dtype)
    if array.dtype == column.numpy_dtype:
        if fits(array.shape, column.shape):
            return array, column
        if array.ndim == len(column.shape) and not declared:
            return array, replace(column, shape=widened(column.shape, array.shape))
    raise ValueError(
        f"expected {column.dtype} {list(column.shape)}{'' if declared else ' as before'},"
        f" found {conversion.dtype_name(array.dtype)} {list(array.shape)}"
    )
