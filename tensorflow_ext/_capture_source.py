"""What the datasets of packets, flows and audio share on the Python side."""

from __future__ import annotations

import math
import numbers
import os
import secrets
from collections.abc import Callable, Mapping
from typing import Any

import tensorflow as tf

from tensorflow_ext import _arguments
from tensorflow_ext._core import native
from tensorflow_ext._source import FileSource, SourceOptions, on_host, symbolic_names
from tensorflow_ext.packet_fields import Layout, tunnels_attribute

MAX_MILLISECONDS = 24 * 3600 * 1000


def nanoseconds(name: str, seconds: Any) -> int:
    """Returns a timeout for an op. None and infinity mean never."""
    if seconds is None:
        return _arguments.INT64_MAX
    if isinstance(seconds, bool) or not isinstance(seconds, numbers.Real):
        raise TypeError(f"{name} must be a number of seconds, got {seconds!r}")
    if math.isnan(seconds) or seconds < 0:
        raise ValueError(f"{name} must be at least 0, got {seconds}")
    return round(min(float(seconds) * 1e9, _arguments.INT64_MAX))


def reading_attributes(
    options: SourceOptions, expression: Any, tunnels: Any, max_wait_ms: Any
) -> dict[str, Any]:
    """Returns the checked attributes that every capture source has."""
    wait = -1
    if max_wait_ms is not None:
        wait = _arguments.integer("max_wait_ms", max_wait_ms, 0, MAX_MILLISECONDS)
        if options.drop_remainder:
            raise ValueError("max_wait_ms releases short batches, which drop_remainder forbids")
    if expression is not None and (not isinstance(expression, str) or "\0" in expression):
        raise TypeError(f"filter must be a tcpdump expression, got {expression!r}")
    if expression:
        native.check_filter(expression)
    return {"filter": expression or "", "tunnels": tunnels_attribute(tunnels), "max_wait_ms": wait}


def _spec(layout: Layout, batch: list[int | None]) -> Any:
    dtype, shape = layout
    if not batch or None not in shape:
        return tf.TensorSpec([*batch, *shape], dtype)
    splits = None if batch[0] is None else batch[0] + 1
    return tf.TensorSpec(shape, dtype), tf.TensorSpec([splits], tf.int64)


def _with_ragged(element: dict[str, Any]) -> dict[str, Any]:
    return {
        name: tf.RaggedTensor.from_row_splits(*value, validate=False)
        if isinstance(value, tuple)
        else value
        for name, value in element.items()
    }


class CaptureSource(FileSource):
    """A dataset of `fields`, in their order, from one of the ops in ops/capture_ops.cc."""

    def __init__(
        self,
        op: Callable[..., tf.Tensor],
        filenames: Any,
        options: SourceOptions,
        fields: Mapping[str, Layout],
        attributes: Mapping[str, Any],
        *,
        as_tuple: bool = False,
    ) -> None:
        specs = {name: _spec(layout, options.batch_shape) for name, layout in fields.items()}
        outputs = tuple(specs.values()) if as_tuple else specs
        paths = _arguments.static_paths(filenames, standard_input=True)
        if paths is not None:
            paths = [os.fsencode(path) for path in native.resolve_captures(paths)]
        # Without a stream the graph stays the same from run to run, as snapshot() needs.
        may_stream = paths is None or any(map(native.is_stream, paths))
        with on_host():
            variant = op(
                symbolic_names(filenames) if paths is None else paths,
                resolve=paths is None,
                fields=list(fields),
                stream_owner=secrets.randbits(62) if may_stream else 0,
                **attributes,
                **options.attributes(tf.nest.flatten(outputs)),
            )
            ragged = any(isinstance(spec, tuple) for spec in specs.values())
            super().__init__(variant, outputs, options, _with_ragged if ragged else None)
