"""Keeps Keras and tf.distribute from dividing a shard again, which would drop data."""

from __future__ import annotations

import sys

import tensorflow as tf


def unshardable(dataset: tf.data.Dataset) -> tf.data.Dataset:
    """Returns a dataset that tf.distribute leaves whole."""
    settings = tf.data.Options()
    settings.experimental_distribute.auto_shard_policy = tf.data.experimental.AutoShardPolicy.OFF
    return dataset.with_options(settings)


def refuse_second_sharding(shard: list[int] | tuple[int, int] | None) -> None:
    """Raises if Keras's distribution for JAX and PyTorch would shard too. It heeds no option."""
    keras = sys.modules.get("keras")
    distribution = keras.distribution.distribution() if keras and shard and shard[1] > 1 else None
    if getattr(distribution, "auto_shard_dataset", False) and getattr(
        distribution, "_is_multi_process", False
    ):
        raise ValueError(
            "Keras's distribution would divide this shard among the hosts again, and drop the rest."
            " Set `distribution.auto_shard_dataset = False`, or leave shard= out."
        )
