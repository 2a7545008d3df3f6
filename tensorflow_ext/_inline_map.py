"""A `map` that runs on the thread that asks for an element.

`Dataset.map` hands each call to the thread pool and waits, which takes ten times as long as
assembling a ragged or sparse tensor. The op can do without, but only `tf.raw_ops` offers that.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tensorflow as tf


def _encoded(value: Any) -> tf.Tensor:
    """Returns the one tensor that tf.data passes on for a part of an element."""
    if isinstance(value, tf.SparseTensor):
        return tf.io.serialize_sparse(value, out_type=tf.variant)
    if isinstance(value, tf.RaggedTensor):
        return tf.raw_ops.RaggedTensorToVariant(
            rt_nested_splits=list(value.nested_row_splits),
            rt_dense_values=value.flat_values,
            batched_input=False,
        )
    return value


def inline_map(
    dataset: tf.data.Dataset, function: Callable[..., Any], spec: Any
) -> tf.data.Dataset:
    """Returns `dataset.map(function)`, whose element spec is `spec`. It needs eager execution."""

    @tf.function(input_signature=tf.nest.flatten(dataset.element_spec), autograph=False)
    def on_tensors(*tensors: tf.Tensor) -> list[tf.Tensor]:
        element = tf.nest.pack_sequence_as(dataset.element_spec, tensors)
        result = function(*element) if type(element) is tuple else function(element)
        return [_encoded(part) for part in tf.nest.flatten(result)]

    traced = on_tensors.get_concrete_function()
    variant = tf.raw_ops.MapDataset(
        input_dataset=tf.data.experimental.to_variant(dataset),
        other_arguments=traced.captured_inputs,
        f=traced,
        output_types=[output.dtype for output in traced.outputs],
        output_shapes=[output.shape for output in traced.outputs],
        use_inter_op_parallelism=False,
        preserve_cardinality=True,
    )
    mapped = tf.data.experimental.from_variant(variant, spec)
    mapped._tfe_function = traced  # The runtime forgets a function that Python has dropped.
    return mapped
