"""Datasets that can be read by position."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_ext._src.sampling.epochs import Shuffle, epoch_positions
from tensorflow_ext._src.tfdata.source import on_host
from tensorflow_ext._src.tfdata.tf_compat import unconverted

# How many examples are read at once where the caller states no batch size.
BLOCK = 256


def host_tensor(value: Any) -> Any:
    """Returns a tensor that a dataset can capture without taking an accelerator's memory."""
    with on_host():
        return value if tf.is_tensor(value) else tf.convert_to_tensor(np.asarray(value))


def has_fixed_shapes(dataset: tf.data.Dataset) -> bool:
    """Whether any two elements can be stacked."""
    return all(spec.shape.is_fully_defined() for spec in tf.nest.flatten(dataset.element_spec))


class Examples(tf.data.Dataset):
    """A dataset of `count` examples, which can also be read in any other order.

    `read` turns a dataset of scalar positions into one of examples. If `reads_batches`, it also
    turns vectors into batches. `in_blocks` uses that for plain iteration too, which is quicker, but
    lets an error cost the examples around it. `shuffle` is the order of plain iteration; positions
    stay those of the stored order.
    """

    def __init__(
        self,
        count: int,
        read: Callable[[tf.data.Dataset], tf.data.Dataset],
        *,
        reads_batches: bool,
        in_blocks: bool = True,
        shuffle: Shuffle | None = None,
    ) -> None:
        self._in_blocks, self.order = in_blocks, shuffle
        self.count, self.read, self.reads_batches = count, read, reads_batches
        if shuffle is None:
            singles = tf.data.Dataset.range(count)
            blocks = singles.batch(BLOCK)
        else:
            blocks = epoch_positions(count, count, BLOCK, False, shuffle.seed, shuffle.first_epoch)
            singles = unbatched(blocks, count)
        ordered = read(singles)
        if reads_batches and in_blocks and has_fixed_shapes(ordered):
            ordered = unbatched(read(blocks), count)
        self._ordered = ordered
        super().__init__(tf.data.experimental.to_variant(ordered))

    @classmethod
    def computed(cls, count: int, function: Callable[[tf.Tensor], Any]) -> Examples:
        """Returns the examples that `function` makes of a position, or of a vector of them."""
        return cls(count, lambda indices: indices.map(unconverted(function)), reads_batches=True)

    @classmethod
    def of_arrays(cls, arrays: Any) -> Examples:
        """Returns the rows of an array, or of tuples and dicts of arrays. A list is an array."""

        def convert(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: convert(part) for key, part in value.items()}
            return tuple(map(convert, value)) if isinstance(value, tuple) else host_tensor(value)

        try:
            tensors = convert(arrays)
        except ValueError as error:
            raise ValueError(f"expected an array, or a tuple or dict of arrays: {error}") from None
        counts = {part.shape[0] if part.shape.rank else None for part in tf.nest.flatten(tensors)}
        if len(counts) != 1 or None in counts:
            shapes = tf.nest.map_structure(lambda part: part.shape, tensors)
            raise ValueError(f"the arrays must have the same number of rows, got {shapes}")
        return cls.computed(
            int(counts.pop() or 0),
            lambda index: tf.nest.map_structure(lambda part: tf.gather(part, index), tensors),
        )

    def _inputs(self) -> list[tf.data.Dataset]:
        return [self._ordered]

    @property
    def element_spec(self) -> Any:
        """The structure, types and static shapes of an example."""
        return self._ordered.element_spec

    @unconverted
    def gather(self, indices: Any) -> Any:
        """Reads by position: a scalar gives an example, a vector a batch, a dataset a dataset."""
        if not isinstance(indices, tf.data.Dataset):
            positions = tf.convert_to_tensor(indices, dtype_hint=tf.int64)
            return self.gather(tf.data.Dataset.from_tensors(positions)).get_single_element()
        spec = indices.element_spec
        if not (isinstance(spec, tf.TensorSpec) and spec.dtype.is_integer):
            raise TypeError(f"indices must be integers, got {spec}")
        if spec.shape.rank not in (0, 1):
            raise ValueError(f"indices must be scalars or vectors, got the shape {spec.shape}")
        indices = indices.map(unconverted(lambda index: tf.cast(index, tf.int64)))
        if self.reads_batches or spec.shape.rank == 0:
            return self.read(indices)

        def batch(vector: tf.Tensor) -> tf.data.Dataset:
            singles = self.read(tf.data.Dataset.from_tensor_slices(vector))
            return singles.batch(tf.size(vector, tf.int64))

        batches = indices.flat_map(unconverted(batch))
        lengths = [tf.get_static_value(each.cardinality()) for each in (self, indices)]
        if None in lengths or tf.data.UNKNOWN_CARDINALITY in lengths:
            return batches
        return batches.apply(tf.data.experimental.assert_cardinality(lengths[1]))

    def subset(self, positions: Any) -> Examples:
        """Returns the examples at `positions`, in that order unless these are shuffled."""
        table = Examples.of_arrays(np.asarray(positions, np.int64))
        return self.with_read(lambda indices: self.read(table.read(indices)), table.count)

    def with_read(
        self, read: Callable[[tf.data.Dataset], tf.data.Dataset], count: int | None = None
    ) -> Examples:
        """Returns the examples of another `read`, which takes the same forms of positions."""
        count = self.count if count is None else count
        kind = {"reads_batches": self.reads_batches, "in_blocks": self._in_blocks}
        return Examples(count, read, **kind, shuffle=self.order)

    def with_shuffle(self, shuffle: Shuffle | None) -> Examples:
        """Returns the same examples in another order."""
        kind = {"reads_batches": self.reads_batches, "in_blocks": self._in_blocks}
        return Examples(self.count, self.read, **kind, shuffle=shuffle)


def unbatched(batches: tf.data.Dataset, count: int) -> tf.data.Dataset:
    """Returns the rows of batches, as a dataset that knows its length."""
    return batches.unbatch().apply(tf.data.experimental.assert_cardinality(count))
