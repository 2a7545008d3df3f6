"""The count of epochs and steps, and the positions that samplers draw from it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.loader import ops
from tensorflow_ext._src.tfdata.source import new_identity, on_host
from tensorflow_ext._src.tfdata.tf_compat import unconverted


@dataclass(frozen=True)
class Shuffle:
    """What fixes the permutation of each epoch."""

    seed: int
    first_epoch: int = 0


def epoch_steps(steps: int | None, first_epoch: int = 0) -> tf.data.Dataset:
    """Yields `(epoch, step)`, endlessly for None. Each iteration is the next epoch."""
    spec = tf.TensorSpec([], tf.int64)
    with on_host():
        variant = ops().tf_ext_epoch_steps_dataset(
            identity="",
            metadata=new_identity(),
            steps=-1 if steps is None else steps,
            first_epoch=checks.integer("first_epoch", first_epoch, 0, 2**40),
            output_types=[spec.dtype] * 2,
            output_shapes=[spec.shape] * 2,
        )
        return tf.data.experimental.from_variant(variant, (spec, spec))


def spread_seed(seed: Any) -> int:
    """Returns a number to add epochs to, far from that of any neighbouring seed."""
    return (checks.integer("seed", seed, -(2**63)) + 1) * 0x9E3779B97F4A7C15 % 2**62


def permuted(drawn: tf.Tensor, count: Any, seed: Any, first_pass: Any = 0) -> tf.Tensor:
    """Returns those entries of an endless series of permutations of `range(count)`."""
    return ops().tf_ext_permuted_positions(drawn, count, seed, first_pass)


def epoch_positions(
    count: int, size: int, batch_size: int, drop_remainder: bool, seed: int | None, first_epoch: int
) -> tf.data.Dataset:
    """Yields batches of positions. The epochs are stretches of one endless series of passes."""

    def batch(epoch: tf.Tensor, step: tf.Tensor) -> tf.Tensor:
        start = step * batch_size
        drawn = epoch * size + tf.range(start, tf.minimum(start + batch_size, size))
        drawn = tf.ensure_shape(drawn, [batch_size if drop_remainder else None])
        return drawn % count if seed is None else permuted(drawn, count, seed)

    steps = size // batch_size if drop_remainder else -(-size // batch_size)
    return epoch_steps(steps, first_epoch).map(unconverted(batch))
