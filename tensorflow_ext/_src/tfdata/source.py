"""What every source shares on the tf.data side."""

from __future__ import annotations

import os
import uuid
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.base.loader import ops
from tensorflow_ext._src.engine.report import Report, report_of
from tensorflow_ext._src.engine.request import Request, Source
from tensorflow_ext._src.tfdata import assembly
from tensorflow_ext._src.tfdata.sharding import refuse_second_sharding, unshardable
from tensorflow_ext._src.tfdata.tf_compat import (
    flat_specs,
    made_patient,
    metadata_naming,
    quickened,
    unconverted,
)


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


def new_identity() -> bytes:
    """Returns a `metadata` attribute that names one dataset. A snapshot's hash leaves it out."""
    return metadata_naming(f"TfExt{uuid.uuid4().hex}")


def _unbuffered(dataset: tf.data.Dataset) -> tf.data.Dataset:
    # The kernel reads ahead by itself. The buffers that tf.data would add gain nothing, and
    # their elements would be written into each checkpoint. This is not set on the dataset,
    # because there it would hold for every transformation that a user adds.
    settings = tf.data.Options()
    settings.autotune.enabled = False  # Its thread also delays the iterator's destruction.
    settings.experimental_optimization.inject_prefetch = False
    settings.experimental_optimization.map_parallelization = False
    return dataset.with_options(settings)


class TfSource(Source, tf.data.Dataset):
    """An op that yields flat tensors, and if need be a `map` that makes elements of them."""

    # A `map` is part of a checkpoint's keys, so a source that was released with one keeps it.
    _always_mapped = False

    def _open(self, request: Request, identity: bytes | None = None) -> None:
        refuse_second_sharding(request.options["shard"])
        self._request = request
        self._identity = identity or new_identity()
        batch = request.core.batch_shape()
        outputs = request.outputs(batch)
        specs = assembly.tensor_specs(outputs)

        def assemble(*tensors: Any) -> Any:
            return request.arrangement(assembly.assemble(outputs, tensors, batch))

        names = [output.name for output in outputs]
        is_plain = (
            not self._always_mapped
            and all(output.layout == "dense" for output in outputs)
            and tf.nest.flatten(assemble(*names)) == names
        )
        with on_host():
            self._kernel = self._run_op(specs)
            structure = assemble(*specs) if is_plain else tuple(specs)
            self._parts = tf.data.experimental.from_variant(self._kernel, structure)
            self._assemble = None if is_plain else assemble
            self._finish(is_sharded=request.options["shard"] is not None)

    def _run_op(self, specs: list[tf.TensorSpec], packing: Sequence[str] = ()) -> tf.Tensor:
        request = self._request
        return ops().tf_ext_source_dataset(
            symbolic_names(request.filenames)
            if request.paths is None
            else tf.constant(request.paths, tf.string),
            request.core.encoded_options(),
            resolve=request.paths is None,
            metadata=self._identity,
            packing=packing,
            **assembly.output_attributes(specs),
        )

    def _packed(self) -> tf.data.Dataset:
        """Returns the same elements and checkpoints from the op alone, without the `map`."""
        request, batch = self._request, self._request.core.batch_shape()
        parts = tf.nest.flatten(
            request.arrangement(assembly.packing(request.outputs(batch), batch))
        )
        # tf.data removes a `map` that changes nothing, and so its name from the checkpoint's keys.
        if parts == [f"dense {i}" for i in range(len(flat_specs(self._parts.element_spec)))]:
            parts = []
        with on_host():
            variant = self._run_op(flat_specs(self.element_spec), parts)
            return tf.data.experimental.from_variant(variant, self.element_spec)

    def _finish(self, *, is_sharded: bool) -> None:
        dataset = self._parts
        if self._assemble is not None:
            dataset = dataset.map(unconverted(self._assemble))
        if is_sharded:
            dataset = unshardable(dataset)
        self._assembled = dataset
        self._for_eager_loops: tf.data.Dataset | None = None
        tf.data.Dataset.__init__(self, tf.data.experimental.to_variant(dataset))

    def _changed(self, options: dict[str, Any]) -> TfSource:
        """Returns the files under other options, with the same report and count of epochs."""
        request = self._request.changed(**options)
        request.filenames = self._request.filenames
        other: TfSource = TfSource.__new__(TfSource)
        other._open(request, self._identity)
        return other

    def rebatch(self, *arguments: Any, **options: Any) -> tf.data.Dataset:
        """As `Dataset.rebatch`."""
        # Keras calls this to divide a dataset, under a distribution that may be newer than it.
        refuse_second_sharding(self._request.options["shard"])
        return super().rebatch(*arguments, **options)

    def report(self) -> Report:
        """Returns what this process's iterations of the dataset have skipped or warned of.

        That includes the iterations of datasets that are built on it. It needs eager execution.
        """
        with tf.init_scope(), on_host():
            encoded = ops().tf_ext_source_report(self._identity).numpy()
        return report_of(self._request.reporter.summary(), native.decode_report(encoded))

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
            # Only a `map` can decode images.
            if self._assemble is not None and not getattr(self._request.arrangement, "images", ()):
                dataset = self._packed()
            self._for_eager_loops = _unbuffered(dataset)
            self._may_wait = any(
                b"://" not in path and not os.path.isfile(path)
                for path in self._request.paths or ()
            )
        iterator = quickened(iter(self._for_eager_loops))
        return made_patient(iterator) if self._may_wait else iterator
