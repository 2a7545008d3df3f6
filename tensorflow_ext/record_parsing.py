"""Parses serialized Examples into batched tensors."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext import _arguments
from tensorflow_ext._loader import ops
from tensorflow_ext._tracing import unconverted
from tensorflow_ext.schema import Field, Schema, Shape, as_schema, as_shape

_SECTIONS = {None: "any", False: "features", True: "feature_lists"}


@unconverted
def parse_records(
    serialized: Any,
    schema: Mapping[str, Any],
    *,
    pad: bool | Mapping[str, Sequence[int | None]] = False,
    pad_to_multiple: int = 1,
    shapes: bool = True,
) -> dict[str, Any]:
    """Parses a batch of `Example`s or `SequenceExample`s, or one, into a dict of tensors.

    >>> def example(*ids):
    ...     feature = tf.train.Feature(int64_list=tf.train.Int64List(value=ids))
    ...     return tf.train.Example(features={"feature": {"ids": feature}}).SerializeToString()
    >>> parse_records([example(4, 5), example(6)], {"ids": tf.TensorSpec([None], tf.int32)})
    {'ids': <tf.RaggedTensor [[4, 5], [6]]>}

    Args:
        serialized: A vector of strings, or a scalar.
        schema: A `tf.TensorSpec` or `Field` for each key.
        pad: Fields with a `None` size are ragged in a batch. True pads them with zeros to the
            largest in the batch. `{key: shape}` does so too, and pads those keys to a fixed shape.
        pad_to_multiple: Rounds the sizes up that padding takes from the batch.
        shapes: Gives each padded field's true shapes as `<key>_shape`.
    """
    records = tf.convert_to_tensor(serialized, dtype_hint=tf.string)
    if records.dtype != tf.string:
        raise TypeError(f"serialized must be strings, got {records.dtype.name}")
    layout = BatchLayout(as_schema(schema), pad, pad_to_multiple, shapes)
    return layout.run(ops().tf_ext_parse_records, "serialized", records)


class BatchLayout:
    """The tensors that the record kernels make of a schema, and how they become a dict.

    A `batch` argument is the shape of the batch: `[]` for a single record, else `[size or None]`.
    """

    def __init__(self, schema: Schema, pad: Any, pad_to_multiple: Any, shapes: Any) -> None:
        self._schema = schema
        self._pads = isinstance(pad, Mapping) or _arguments.flag("pad", pad)
        self._shapes = _arguments.flag("shapes", shapes)
        self._multiple = _arguments.integer("pad_to_multiple", pad_to_multiple, 1, 2**31)
        if self._multiple > 1 and not self._pads:
            raise ValueError("pad_to_multiple needs pad=True")
        self._padded = {name: field.shape for name, field in schema.items()}
        for name, shape in pad.items() if isinstance(pad, Mapping) else ():
            self._padded[name] = self._fixed_shape(name, shape)
        for name, field in schema.items():
            if self._layout(field, [None]) == "padded_with_shapes" and f"{name}_shape" in schema:
                raise ValueError(
                    f"the true shapes of {name!r} would replace the key '{name}_shape';"
                    " pass shapes=False"
                )

    def _fixed_shape(self, name: str, shape: Any) -> Shape:
        if name not in self._schema:
            raise ValueError(f"pad names {name!r}, but the fields are {list(self._schema)}")
        stored = self._schema[name].shape
        sizes = as_shape(f"pad[{name!r}]", shape)
        pairs = list(zip(stored, sizes, strict=False))
        if len(sizes) != len(stored) or any(
            old is not None and new is not None and new < old for old, new in pairs
        ):
            raise ValueError(f"pad[{name!r}] is {list(sizes)}, which cannot hold {list(stored)}")
        return tuple(old if new is None else new for old, new in pairs)

    def _layout(self, field: Field, batch: list[int | None]) -> str:
        if None not in field.shape:
            return "exact"
        if self._pads:
            return "padded_with_shapes" if self._shapes else "padded"
        # On its own a record is dense, unless it is a sequence of steps that vary.
        return "ragged" if batch or (field.sequence and None in field.shape[1:]) else "exact"

    def attributes(self, batch: list[int | None]) -> dict[str, Any]:
        """Returns TFEXT_SCHEMA_ATTRS of ops/record_ops.cc."""
        fields = self._schema.values()
        return {
            "names": list(self._schema),
            "keys": [name if f.key is None else f.key for name, f in self._schema.items()],
            "dtypes": [field.dtype for field in fields],
            "shapes": [tf.TensorShape(field.shape) for field in fields],
            "encodings": [field.encoding for field in fields],
            "sections": [_SECTIONS[field.sequence] for field in fields],
            "defaults": [
                b""
                if field.default is None
                else tf.make_tensor_proto(field.default, field.dtype).SerializeToString()
                for field in fields
            ],
            "layouts": [self._layout(field, batch) for field in fields],
            "pad_shapes": [tf.TensorShape(shape) for shape in self._padded.values()],
            "pad_to_multiple": self._multiple,
        }

    def outputs(self, batch: list[int | None]) -> tuple[tf.TensorSpec, ...]:
        """Returns the kernel's outputs, in order."""
        specs = []
        for name, field in self._schema.items():
            layout = self._layout(field, batch)
            if layout == "ragged":
                rank = _ragged_rank(field.shape)
                rows = batch[0] if batch else 1
                specs.append(tf.TensorSpec([None, *field.shape[rank:]], field.dtype))
                for size in field.shape[:rank]:
                    specs.append(tf.TensorSpec([None if rows is None else rows + 1], tf.int64))
                    rows = None if rows is None or size is None else rows * size
                continue
            specs.append(tf.TensorSpec([*batch, *self._padded[name]], field.dtype))
            if layout == "padded_with_shapes":
                specs.append(tf.TensorSpec([*batch, len(field.shape)], tf.int64))
        return tuple(specs)

    def assemble(self, tensors: Sequence[tf.Tensor], batch: list[int | None]) -> dict[str, Any]:
        """Returns the kernel's outputs as a dict."""
        rest = iter(tensors)
        result = {}
        for name, field in self._schema.items():
            layout = self._layout(field, batch)
            result[name] = next(rest)
            if layout == "padded_with_shapes":
                result[f"{name}_shape"] = next(rest)
            elif layout == "ragged":
                ragged = _ragged(result[name], rest, field.shape)
                result[name] = ragged if batch else ragged.values
        return result

    def run(self, op: Any, name: str, items: tf.Tensor, **inputs: Any) -> dict[str, Any]:
        """Runs an op whose input `name` is a batch of items, or one, and returns its dict."""
        if items.shape.rank not in (None, 0, 1):
            raise ValueError(f"{name} must be a scalar or a vector, got shape {items.shape}")
        batch = [None] if items.shape.rank is None else items.shape.as_list()
        # Eagerly, each set of attributes makes a kernel that is kept.
        outputs = self.outputs([None] * len(batch) if tf.executing_eagerly() else batch)
        tensors = op(
            **{name: items},
            **inputs,
            **self.attributes(batch),
            single=not batch,
            output_types=[spec.dtype for spec in outputs],
            output_shapes=[spec.shape for spec in outputs],
        )
        return self.assemble(tensors, batch)


def _ragged_rank(shape: Shape) -> int:
    return len(shape) - shape[::-1].index(None)


def _ragged(values: tf.Tensor, tensors: Iterator[tf.Tensor], shape: Shape) -> tf.RaggedTensor:
    levels = [(size, next(tensors)) for size in shape[: _ragged_rank(shape)]]
    for size, splits in reversed(levels):
        if size is None:
            values = tf.RaggedTensor.from_row_splits(values, splits, validate=False)
        else:
            rows = tf.size(splits, tf.int64) - 1 if splits.shape[0] is None else splits.shape[0] - 1
            values = tf.RaggedTensor.from_uniform_row_length(values, size, rows, validate=False)
    return values
