"""Packet captures as a dataset."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext import _arguments
from tensorflow_ext._core import native
from tensorflow_ext._loader import ops
from tensorflow_ext._source import FileSource, SourceOptions, on_host, symbolic_names

_DTYPES = {
    "timestamp": tf.float64,
    "timestamp_ns": tf.int64,
    "data": tf.string,
    "bytes": tf.uint8,
    "captured_length": tf.int32,
    "wire_length": tf.int64,
    "link_type": tf.int32,
    "interface": tf.int32,
    "file_index": tf.int32,
}


class PcapDataset(FileSource):
    """The packets of pcap and pcapng files, plain or compressed with gzip or zstd.

    ```python
    for timestamps, packets in tfe.PcapDataset("captures/*.pcap", 4096):
        ...
    ```

    Args:
        filenames: A path, pattern, directory or URL, a list of them, or a string tensor.
        batch_size: Packets in a batch. `None` or 0 gives single packets.
        fields: Yield a dict of these in place of `(timestamp, data)`: `timestamp`,
            `timestamp_ns`, `data`, `bytes`, `captured_length`, `wire_length`, `link_type`,
            `interface`, `file_index`.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Packets are dealt in turn, so
            every shard reads all bytes.
        on_error: `"raise"` delivers what precedes damage and raises `DataLossError`. `"skip"`
            reports it on standard error and goes on.
        batch: tensorflow-io's name for `batch_size`.
    """

    def __init__(
        self,
        filenames: Any,
        batch_size: int | None = None,
        *,
        fields: Sequence[str] | None = None,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
        batch: int | None = None,
    ) -> None:
        if batch is not None and batch_size is not None:
            raise TypeError("batch is another name for batch_size; give only one")
        options = SourceOptions.check(
            batch_size if batch is None else batch, drop_remainder, shard, on_error
        )
        # tf.data lists a dict's tensors by sorted key.
        names = (
            ["timestamp", "data"] if fields is None else sorted(_arguments.names("fields", fields))
        )
        specs: dict[str, Any] = {
            name: _spec(_arguments.choice("a field", name, _DTYPES), options.batch_shape)
            for name in names
        }
        outputs = tuple(specs.values()) if fields is None else specs

        paths = _arguments.static_paths(filenames)
        if paths is not None:
            paths = [os.fsencode(path) for path in native.resolve_captures(paths)]
        with on_host():
            variant = ops().tf_ext_pcap_dataset(
                symbolic_names(filenames) if paths is None else paths,
                resolve=paths is None,
                fields=names,
                **options.attributes(tf.nest.flatten(outputs)),
            )
            ragged = "bytes" in names and options.batch_size > 0
            super().__init__(variant, outputs, options, _with_ragged_bytes if ragged else None)


def _spec(name: str, batch: list[int | None]) -> Any:
    if name != "bytes":
        return tf.TensorSpec(batch, _DTYPES[name])
    values = tf.TensorSpec([None], tf.uint8)
    if not batch:
        return values
    return values, tf.TensorSpec([None if batch[0] is None else batch[0] + 1], tf.int64)


def _with_ragged_bytes(packets: dict[str, Any]) -> dict[str, Any]:
    values, row_splits = packets["bytes"]
    return packets | {"bytes": tf.RaggedTensor.from_row_splits(values, row_splits, validate=False)}
