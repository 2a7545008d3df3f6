"""Describes the fields of records. Nothing here imports TensorFlow, except `Field.dtype`."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from tensorflow_ext._src.base import checks, conversion
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.record import nesting

Shape = tuple[int | None, ...]


def as_shape(name: str, shape: Any) -> Shape:
    """Returns a shape as a tuple, with None (or -1 in the input) for a size that varies."""
    if not isinstance(shape, Iterable) or isinstance(shape, str):
        raise TypeError(f"{name} must be a list of sizes, got {shape!r}")
    if getattr(shape, "rank", 0) is None:
        raise ValueError(f"{name} must have a known rank")
    sizes = [None if size is None else checks.integer(name, size, -1) for size in shape]
    return tuple(None if size == -1 else size for size in sizes)


def fits(shape: tuple[int, ...], wanted: Shape) -> bool:
    """Returns whether an array's shape is one that `wanted` allows."""
    return len(shape) == len(wanted) and all(
        size is None or size == found for found, size in zip(shape, wanted, strict=True)
    )


def widened(shape: Shape, other: Shape) -> Shape:
    """Returns the narrowest shape that allows both, which have the same rank."""
    return tuple(a if a == b else None for a, b in zip(shape, other, strict=True))


class Field:
    """How to read one key of a record.

    >>> Field([None, 2], "int16", encoding="raw")
    Field([None, 2], 'int16', encoding='raw')

    Args:
        shape: Of one record's value. Any size may be `None`.
        dtype: A TensorFlow or NumPy type, or its name.
        encoding: `"tensor"` (a serialized TensorProto), `"list"` (a native list, reshaped and
            cast with a range check) or `"raw"` (little-endian bytes). `"auto"` reads a bytes
            feature as a tensor unless `dtype` is string, and anything else as a list.
        default: For records that lack the key. It is broadcast to `shape`.
        sequence: True reads a SequenceExample's feature list, whose steps are the first
            dimension. False reads a plain feature. `None` takes whichever the record has.
        key: The key in the record, if the output is to have another name.
        nested: Whether a name such as `"a/b"` is read back as `{"a": {"b": ...}}`. A schema of
            nested dicts sets it.
    """

    # For a field that was pickled before there was this argument.
    nested = False

    def __init__(
        self,
        shape: Iterable[int | None],
        dtype: Any,
        encoding: str = "auto",
        default: Any = None,
        *,
        sequence: bool | None = None,
        key: str | None = None,
        nested: bool = False,
    ) -> None:
        self.shape = as_shape("shape", shape)
        self.dtype_name = conversion.dtype_name(dtype)
        self.encoding: str = checks.choice("encoding", encoding, ("auto", "tensor", "list", "raw"))
        self.sequence = None if sequence is None else checks.flag("sequence", sequence)
        self.key = key
        self.nested = checks.flag("nested", nested)
        if not isinstance(key, str | None):
            raise TypeError(f"key must be a string, got {key!r}")
        if encoding == "raw" and self.dtype_name == "string":
            raise ValueError('strings have no encoding "raw"')
        if encoding == "list" and self.dtype_name.startswith("complex"):
            raise ValueError('complex numbers have no encoding "list"')
        if sequence and not self.shape:
            raise ValueError("a sequence needs a first dimension, for its steps")
        if encoding in ("list", "raw") and self.shape[sequence is not False :].count(None) > 1:
            raise ValueError(f"encoding {encoding!r} stores no shape, so only one size can be None")
        self.default = None if default is None else self._broadcast(default)

    def _broadcast(self, default: Any) -> npt.NDArray[Any]:
        try:
            array = conversion.cast(conversion.as_array(default, self.dtype_name), self.dtype_name)
            if fits(array.shape, self.shape):
                return array
            given = (1,) * (len(self.shape) - array.ndim) + array.shape
            sizes = [a if b is None else b for a, b in zip(given, self.shape, strict=False)]
            return np.broadcast_to(array, sizes).copy()
        except ValueError as error:
            wanted = f"{self.dtype_name} {list(self.shape)}"
            raise ValueError(f"default {default!r} does not fit {wanted}: {error}") from None

    @property
    def dtype(self) -> Any:
        """The `tf.DType`. `dtype_name` gives its name without importing TensorFlow."""
        import tensorflow as tf

        return tf.as_dtype(self.dtype_name)

    def _options(self) -> dict[str, Any]:
        options = {
            "encoding": None if self.encoding == "auto" else self.encoding,
            "default": None if self.default is None else self.default.tolist(),
            "sequence": self.sequence,
            "key": self.key,
            "nested": self.nested or None,
        }
        return {name: value for name, value in options.items() if value is not None}

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options().items())
        return f"Field({list(self.shape)}, {self.dtype_name!r}{options})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Field) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


Schema = dict[str, Field]


def as_schema(schema: Any) -> Schema:
    """Returns a mapping of names to `Field`s or `tf.TensorSpec`s as one of `Field`s."""
    if not isinstance(schema, Mapping):
        raise TypeError(f"schema must map keys to tf.TensorSpec or Field, got {schema!r}")
    if not schema:
        raise ValueError("schema is empty")
    fields = {}
    for name, spec in nesting.flattened(schema).items():
        if not isinstance(name, str):
            raise TypeError(f"a key of the schema must be a string, got {name!r}")
        if isinstance(spec, Field):
            fields[name] = spec
        elif type(spec).__name__ in ("TensorSpec", "RaggedTensorSpec"):
            fields[name] = Field(as_shape(f"the shape of {name!r}", spec.shape), spec.dtype)
        else:
            raise TypeError(f"schema[{name!r}] must be a tf.TensorSpec or a Field, got {spec!r}")
        if name not in schema:
            fields[name] = copy.copy(fields[name])
            fields[name].nested = True
    return fields


def schema_options(schema: Schema, pad: Any) -> dict[str, Any]:
    """Returns the core's options `schema` and `pad`."""
    fields = [
        {
            "name": name,
            "key": name if field.key is None else field.key,
            "dtype": field.dtype_name,
            "shape": field.shape,
            "encoding": field.encoding,
            "sequence": field.sequence,
            "default": b""
            if field.default is None
            else native.encode_tensor(field.default, field.dtype_name),
        }
        for name, field in schema.items()
    ]
    if isinstance(pad, Mapping):
        pad = {name: as_shape(f"pad[{name!r}]", shape) for name, shape in pad.items()}
    return {"schema": fields, "pad": checks.plain(pad)}


def to_json(schema: Schema) -> dict[str, Any]:
    """Returns a schema as the manifest and `inspect --json` write it. Defaults are left out."""
    return {
        name: {"dtype": field.dtype_name, "shape": list(field.shape), "encoding": field.encoding}
        | ({"sequence": True} if field.sequence else {})
        | ({"key": field.key} if field.key else {})
        | ({"nested": True} if field.nested else {})
        for name, field in schema.items()
    }


def from_json(fields: Mapping[str, Any]) -> Schema:
    """The inverse of `to_json`, for a manifest."""
    return {
        name: Field(
            field["shape"], field["dtype"], field["encoding"], nested=field.get("nested") is True
        )
        for name, field in fields.items()
    }
