"""What every file source shares on the Python side."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from tensorflow_ext import _arguments
from tensorflow_ext._inline_map import inline_map
from tensorflow_ext._iterator import quickened
from tensorflow_ext._tracing import unconverted


@dataclass(frozen=True)
class SourceOptions:
    """The checked arguments of a file source."""

    batch_size: int  # 0 for single elements.
    drop_remainder: bool
    shard: tuple[int, int] | None
    on_error: str

    @classmethod
    def check(
        cls, batch_size: Any, drop_remainder: Any, shard: Any, on_error: Any
    ) -> SourceOptions:
        """Returns the options, or raises for a bad one."""
        if isinstance(shard, tf.distribute.InputContext):
            shard = (shard.input_pipeline_id, shard.num_input_pipelines)
        if shard is not None:
            if not isinstance(shard, Sequence) or len(shard) != 2:
                raise TypeError(f"shard must be (index, count) or an InputContext, got {shard!r}")
            count = _arguments.integer("shard's count", shard[1], 1)
            shard = (_arguments.integer("shard's index", shard[0], 0, count - 1), count)
        return cls(
            0 if batch_size is None else _arguments.integer("batch_size", batch_size),
            _arguments.flag("drop_remainder", drop_remainder),
            shard,
            _arguments.choice("on_error", on_error, ("raise", "skip")),
        )

    @property
    def batch_shape(self) -> list[int | None]:
        """The leading dimension of an element, if it has one."""
        if self.batch_size == 0:
            return []
        return [self.batch_size if self.drop_remainder else None]

    def attributes(self, outputs: Sequence[tf.TensorSpec]) -> dict[str, Any]:
        """Returns the attributes of ops/file_dataset_op.h, other than `resolve`."""
        index, count = self.shard or (0, 1)
        return {
            "batch_size": self.batch_size,
            "drop_remainder": self.drop_remainder,
            "shard_index": index,
            "shard_count": count,
            "on_error": self.on_error,
            "output_types": [spec.dtype for spec in outputs],
            "output_shapes": [spec.shape for spec in outputs],
        }


def symbolic_names(filenames: Any) -> tf.Tensor:
    """Returns names that are known only at run time as one string vector."""
    parts = [
        tf.convert_to_tensor(os.fsencode(part) if isinstance(part, os.PathLike) else part)
        for part in tf.nest.flatten(filenames)
    ]
    if any(part.dtype != tf.string for part in parts):
        raise TypeError(f"filenames must be strings, got {filenames!r}")
    return tf.concat([tf.reshape(part, [-1]) for part in parts], 0)


def on_host() -> Any:
    """Returns a scope that keeps a source on the CPU inside one for an accelerator."""
    return tf.device("/device:CPU:0")


def _unbuffered(dataset: tf.data.Dataset) -> tf.data.Dataset:
    # The kernel reads ahead by itself. The buffers that tf.data would add gain nothing, and
    # their elements would be written into each checkpoint. This is not set on the dataset,
    # because there it would hold for every transformation that a user adds.
    settings = tf.data.Options()
    settings.autotune.enabled = False  # Its thread also delays the iterator's destruction.
    settings.experimental_optimization.inject_prefetch = False
    settings.experimental_optimization.map_parallelization = False
    return dataset.with_options(settings)


class FileSource(tf.data.Dataset):
    """A dataset whose kernel yields tensors, which `assemble` may turn into a structure."""

    def __init__(
        self,
        variant: tf.Tensor,
        outputs: Any,
        options: SourceOptions,
        assemble: Callable[..., Any] | None = None,
    ) -> None:
        dataset = tf.data.experimental.from_variant(variant, outputs)
        self._parts, self._assemble = dataset, assemble
        if assemble is not None:
            dataset = dataset.map(unconverted(assemble))
        if options.shard is not None:
            # Keras would shard a second time, and drop data.
            settings = tf.data.Options()
            settings.experimental_distribute.auto_shard_policy = (
                tf.data.experimental.AutoShardPolicy.OFF
            )
            dataset = dataset.with_options(settings)
        self._assembled = dataset
        self._for_eager_loops: tf.data.Dataset | None = None
        super().__init__(tf.data.experimental.to_variant(dataset))

    def _inputs(self) -> list[tf.data.Dataset]:
        return [self._assembled]

    @property
    def element_spec(self) -> Any:
        """The structure, types and static shapes of an element."""
        return self._assembled.element_spec

    def __iter__(self) -> Any:
        if not tf.executing_eagerly():
            return iter(_unbuffered(self._assembled))
        # tf.data optimises a dataset at its first iteration, which takes milliseconds.
        if self._for_eager_loops is None:
            dataset = self._assembled
            if self._assemble is not None:
                with on_host():
                    dataset = inline_map(self._parts, self._assemble, self.element_spec)
            self._for_eager_loops = _unbuffered(dataset)
        return quickened(iter(self._for_eager_loops))
