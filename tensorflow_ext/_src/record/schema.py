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
            `"image"` is a JPEG or PNG file, read as uint8 `[height, width, channels]` and scaled
            to `shape` if that is fixed.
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
        self.encoding: str = checks.choice(
            "encoding", encoding, ("auto", "tensor", "list", "raw", "image")
        )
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
        if encoding == "image":
            self._check_image(is_plain=default is None and not sequence)
        self.default = None if default is None else self._broadcast(default)

    def _check_image(self, *, is_plain: bool) -> None:
        sizes, channels = self.shape[:2], self.shape[2:]
        has_sizes = sizes == (None, None) or all(sizes)
        if self.dtype_name != "uint8" or channels not in ((1,), (3,), (4,)) or not has_sizes:
            raise ValueError(
                "an image is uint8 [height, width, channels], with 1, 3 or 4 channels and both"
                f" sizes or neither; got {self.dtype_name} {list(self.shape)}"
            )
        if not is_plain:
            raise ValueError("an image has no default, and is no sequence")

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


def field_options(name: str, field: Field) -> dict[str, Any]:
    """Returns a field as the core takes it. To the core, an image is a string."""
    if field.encoding == "image":
        field = Field([], "string", "list", key=field.key)
    return {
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


def schema_options(schema: Schema, pad: Any, pad_value: Any = 0) -> dict[str, Any]:
    """Returns the core's options `schema` and `pad`."""
    fields = {name: field_options(name, field) for name, field in schema.items()}
    if isinstance(pad, Mapping):
        pad = {name: as_shape(f"pad[{name!r}]", shape) for name, shape in pad.items()}
    pad = checks.plain(pad)
    shaped = pad if isinstance(pad, dict) else {}
    pads = isinstance(pad, dict) or bool(pad)
    padded = {name: f for name, f in schema.items() if name in shaped or (pads and None in f.shape)}
    for name, field in padded.items():
        if field.encoding == "image":
            raise ValueError(f"the image {name!r} cannot be padded; give its Field a fixed shape")
    for name, value in _pad_values(checks.plain(pad_value), padded, pads=pads).items():
        dtype = padded[name].dtype_name
        try:
            element = conversion.cast(conversion.as_array(value), dtype).reshape(())
        except (TypeError, ValueError) as error:
            raise ValueError(f"pad_value {value!r} does not fit {name!r}: {error}") from None
        fields[name]["pad_value"] = element.item() if dtype == "string" else element.tobytes()
    return {"schema": list(fields.values()), "pad": pad}


def _pad_values(given: Any, padded: Schema, *, pads: bool) -> dict[str, Any]:
    if not isinstance(given, dict | int | float):
        raise TypeError(f"pad_value must be a number or a dict of values, got {given!r}")
    if given != 0 and not pads:
        raise ValueError("pad_value needs pad=True")
    if isinstance(given, dict):
        return {checks.choice("a key in pad_value", key, padded): given[key] for key in given}
    return {name: given for name, f in padded.items() if given != 0 and f.dtype_name != "string"}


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
