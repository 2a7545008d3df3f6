"""Sentences and contexts in a vector of word ids, in which `end_id` closes each sentence."""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.sampling.examples import Examples, host_tensor

PAD_ID, UNKNOWN_ID, START_ID, END_ID = range(4)


def id_vector(ids: Any) -> tf.Tensor:
    """Returns `ids` as a tensor, after checking it."""
    vector = host_tensor(ids)
    if vector.shape.rank != 1 or not vector.shape[0]:
        raise ValueError(f"ids must be a vector that is not empty, got the shape {vector.shape}")
    if not vector.dtype.is_integer:
        raise TypeError(f"ids must be integers, got {vector.dtype.name}")
    return vector


def _marker(name: str, value: int, ids: tf.Tensor) -> tf.Tensor:
    return tf.constant(checks.integer(name, value, ids.dtype.min, ids.dtype.max), ids.dtype)


def sentence_examples(ids: tf.Tensor, start_id: int, end_id: int) -> tuple[Examples, Any]:
    """Returns each sentence as `(start and words, words and end)`, and their lengths.

    A batch is padded to its longest sentence.
    """
    _marker("start_id", start_id, ids)
    ends = np.flatnonzero(np.asarray(tf.get_static_value(ids)) == end_id) + 1
    if not len(ends) or ends[-1] != ids.shape[0]:
        raise ValueError(f"ids must close every sentence, the last too, with end_id={end_id}")
    lengths = np.diff(ends, prepend=0)
    bounds = host_tensor(np.stack([ends - lengths, lengths], axis=1))

    def read(index: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        start, length = tf.split(tf.gather(bounds, index), 2, axis=-1)
        place = tf.range(tf.reduce_max(length))
        inside = place < length
        targets = tf.gather(ids, start + tf.minimum(place, length - 1))
        inputs = tf.where(place == 0, _marker("start_id", start_id, ids), tf.roll(targets, 1, -1))
        pad = tf.constant(PAD_ID, ids.dtype)
        return tf.where(inside, inputs, pad), tf.where(inside, targets, pad)

    return Examples.computed(len(lengths), read), lengths


def context_examples(
    ids: tf.Tensor, size: int, start_id: int, end_id: int, pad_id: int
) -> Examples:
    """Returns each word and end as a target, with the `size` ids before it in its sentence."""

    def read(index: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        before = index[..., None] + tf.range(-size, 0, dtype=tf.int64)
        context = tf.gather(ids, tf.maximum(before, 0))
        is_end = (context == _marker("end_id", end_id, ids)) | (before < 0)
        later_ends = tf.cumsum(tf.cast(is_end, tf.int32), -1, exclusive=True, reverse=True)
        context = tf.where(is_end, _marker("start_id", start_id, ids), context)
        context = tf.where(later_ends > 0, _marker("pad_id", pad_id, ids), context)
        return tf.ensure_shape(context, [*index.shape, size]), tf.gather(ids, index)

    return Examples.computed(ids.shape[0], read)
