"""The samplers' epochs and batches, for a dataset that can only be read from its start."""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_ext._src.engine.request import Request
from tensorflow_ext._src.sampling import access
from tensorflow_ext._src.sampling.epochs import epoch_steps
from tensorflow_ext._src.sampling.examples import has_fixed_shapes
from tensorflow_ext._src.sampling.preprocessing import map_elements
from tensorflow_ext._src.tfdata.source import TfSource
from tensorflow_ext._src.tfdata.tf_compat import unconverted


def stream_batches(
    data: tf.data.Dataset,
    batch_size: int | None,
    seed: int | None,
    epoch_size: int | None,
    drop_remainder: bool,
    first_epoch: int,
) -> tf.data.Dataset:
    """As `samplers.shuffled`, or without a seed `samplers.sequential`."""
    source = access.source_of(data)
    varies = source is not None and not has_fixed_shapes(source)
    if batch_size and varies and isinstance(data, access.Preprocessed) and not data.batched:
        # Preprocessing then sees the batches that it sees when they are read by position.
        raw = stream_batches(data.source, batch_size, seed, epoch_size, drop_remainder, first_epoch)
        return map_elements(raw, data.transform)
    singles = _epochs(data, seed, epoch_size, first_epoch)
    if not batch_size:
        return singles
    # In other datasets an unknown size may well be constant, and their batches are dense.
    if not (varies and isinstance(data, TfSource)) or data._request.options["batch_size"]:
        return singles.batch(batch_size, drop_remainder)
    if data._request.options.get("pad"):
        return singles.padded_batch(batch_size, None, _pad_values(data._request), drop_remainder)
    return singles.ragged_batch(batch_size, drop_remainder)


def _pad_values(request: Request) -> Any:
    """Returns what a record source pads each output with, in the structure of its elements."""
    given = {field["name"]: field.get("pad_value") for field in request.options["schema"]}

    def value(name: str, dtype: str) -> tf.Tensor:
        stored = given.get(name)
        if stored is None:
            return tf.zeros([], dtype)
        return tf.constant(stored) if dtype == "string" else tf.io.decode_raw(stored, dtype)[0]

    outputs = request.outputs([])
    return request.arrangement(
        {each.name: value(each.name, each.tensors[0][0]) for each in outputs}
    )


def _epochs(
    data: tf.data.Dataset, seed: int | None, epoch_size: int | None, first_epoch: int
) -> tf.data.Dataset:
    shuffle = access.shuffle_of(data)
    if seed is None and shuffle is not None:
        seed, start = shuffle.seed, shuffle.first_epoch + first_epoch
        if epoch_size is None:
            return access.reopened(data, first_epoch=start) if first_epoch else data
        first_epoch = start
    if seed is None and epoch_size is None:
        return data
    # An epoch goes on where the last stopped, so every pass must start from the same order.
    data = access.unshuffled(data)
    count = int(data.cardinality())
    if count == tf.data.INFINITE_CARDINALITY:
        raise ValueError("data is endless; give it to the sampler without its repeat()")
    if count == tf.data.UNKNOWN_CARDINALITY:
        count = int(data.reduce(np.int64(0), unconverted(lambda total, _: total + 1)))
    if count == 0:
        raise ValueError("data has no examples")
    size = epoch_size or count
    # A sparse or ragged tensor travels as one variant.
    dense = [
        s if isinstance(s, tf.TensorSpec) else None for s in tf.nest.flatten(data.element_spec)
    ]

    def one_pass(number: tf.Tensor) -> tf.data.Dataset:
        if seed is None:
            return data
        # Dataset.shuffle would make a seed resource here, which no checkpoint can hold.
        variant = tf.raw_ops.ShuffleDataset(
            input_dataset=tf.data.experimental.to_variant(data),
            buffer_size=count,
            seed=seed,
            seed2=number + 1,
            reshuffle_each_iteration=False,
            output_types=[tf.variant if spec is None else spec.dtype for spec in dense],
            output_shapes=[tf.TensorShape(spec and spec.shape) for spec in dense],
        )
        return tf.data.experimental.from_variant(variant, data.element_spec)

    def one_epoch(epoch: tf.Tensor, _: tf.Tensor) -> tf.data.Dataset:
        start = epoch * size
        passes = tf.data.Dataset.range(start // count, (start + size - 1) // count + 1)
        return passes.flat_map(unconverted(one_pass)).skip(start % count).take(size)

    epochs = epoch_steps(1, first_epoch).flat_map(unconverted(one_epoch))
    return epochs.apply(tf.data.experimental.assert_cardinality(size)).with_options(data.options())
