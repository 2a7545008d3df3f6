"""Parses serialized Examples into batched tensors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.engine.request import Request
from tensorflow_ext._src.record import elements
from tensorflow_ext._src.record.schema import as_schema, schema_options
from tensorflow_ext._src.tfdata.row_ops import parse_rows
from tensorflow_ext._src.tfdata.tf_compat import unconverted


@unconverted
def parse_records(
    serialized: Any,
    schema: Mapping[str, Any],
    *,
    pad: bool | Mapping[str, Sequence[int | None]] = False,
    pad_to_multiple: int = 1,
    shapes: bool = True,
    pad_value: float | Mapping[str, Any] = 0,
    truncate: bool = False,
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
        pad: Fields with a `None` size are ragged in a batch. True pads them to the
            largest in the batch. `{key: shape}` does so too, and pads those keys to a fixed shape.
        pad_to_multiple: Rounds the sizes up that padding takes from the batch.
        shapes: Gives each padded field's true shapes as `<key>_shape`.
        pad_value: What numbers are padded with, or a dict of a value for some keys.
        truncate: Cut a record that is larger than its shape in `pad`. Otherwise it is an error.
    """
    records = tf.convert_to_tensor(serialized, dtype_hint=tf.string)
    if records.dtype != tf.string:
        raise TypeError(f"serialized must be strings, got {records.dtype.name}")
    fields = as_schema(schema)
    options = schema_options(fields, pad, pad_value)
    options |= checks.plain(
        {"pad_to_multiple": pad_to_multiple, "shapes": shapes, "truncate": truncate}
    )
    request = Request("records", options, elements.arrangement(fields))
    batch: dict[str, Any] = parse_rows(request, records, what="serialized")
    return batch
