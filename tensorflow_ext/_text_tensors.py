"""Turns the flat tensors of the text kernels into sparse and ragged ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tensorflow as tf


def sparse(indices: Any, values: Any, shape: Any, known: Sequence[int | None]) -> tf.SparseTensor:
    """Returns a matrix whose static shape is `known`."""
    if not tf.executing_eagerly():
        # A SparseTensor learns its static shape from the constant parts of dense_shape.
        shape = tf.stack(
            [
                shape[i] if size is None else tf.constant(size, tf.int64)
                for i, size in enumerate(known)
            ]
        )
    return tf.SparseTensor(indices, values, shape)


@dataclass(frozen=True)
class Output:
    """An output of kernels/core/text/block.h. `batch` is `[]` for a single row, or `[rows]`."""

    layout: str
    dtype: tf.DType
    width: int = -1  # If it is not known.

    @property
    def is_plain(self) -> bool:
        """Whether it is one tensor, which needs no assembling."""
        return self.layout in ("fixed", "stacked", "dense")

    @property
    def _width(self) -> int | None:
        return None if self.width < 0 else self.width

    def specs(self, batch: Sequence[int | None]) -> Any:
        """Returns what the kernel yields."""
        if self.is_plain:
            shape = batch if self.layout == "fixed" else [*batch, self._width]
            return tf.TensorSpec(shape, self.dtype)
        values = tf.TensorSpec([None], self.dtype)
        if self.layout == "sparse":
            return tf.TensorSpec([None, 2], tf.int64), values, tf.TensorSpec([2], tf.int64)
        rows = batch[0] if batch else 1
        splits = tf.TensorSpec([None if rows is None else rows + 1], tf.int64)
        if self.layout == "ragged":
            return values, splits
        return tf.TensorSpec([None], tf.int64), values, splits

    def assemble(self, tensors: Any, batch: Sequence[int | None]) -> Any:
        """Returns what the user gets."""
        if self.is_plain:
            return tensors
        if self.layout == "sparse":
            indices, values, shape = tensors
            if not batch:
                indices, shape = indices[:, 1:], shape[1:]
            return sparse(indices, values, shape, [*batch, self._width])
        *lists, splits = tensors
        if batch:
            first = tf.RaggedTensor.from_row_splits(lists[0], splits, validate=False)
            lists = [first, *map(first.with_values, lists[1:])]
        return lists[0] if self.layout == "ragged" else tuple(lists)
