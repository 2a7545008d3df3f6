"""Checks of the tensors that the text ops take."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

_MATRIX_TYPES = (tf.int32, tf.int64, tf.float32, tf.float64)


def records(value: Any) -> tf.Tensor:
    """Returns the input of an op as a vector of strings."""
    rows = tf.convert_to_tensor(value, dtype_hint=tf.string)
    if rows.dtype != tf.string:
        raise TypeError(f"records must be strings, got {rows.dtype.name}")
    if rows.shape.rank not in (None, 1):
        raise ValueError(
            f"records must be a vector, got shape {rows.shape}; in a dataset, batch first"
        )
    return rows


def matrix_type(name: str, value: Any) -> tf.DType:
    """Returns `value` as a type that a sparse or dense matrix can have."""
    found = tf.as_dtype(value)
    if found not in _MATRIX_TYPES:
        raise TypeError(f"{name} must be int32, int64, float32 or float64, got {found.name}")
    return found
