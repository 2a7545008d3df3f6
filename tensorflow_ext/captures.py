"""The packets of captures as a dataset."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow_ext._capture_source import CaptureSource, reading_attributes
from tensorflow_ext._loader import ops
from tensorflow_ext._source import SourceOptions
from tensorflow_ext.packet_fields import CONTAINER, DECODED, select


class PcapDataset(CaptureSource):
    """The packets of pcap and pcapng files, plain or compressed with gzip or zstd.

    ```python
    for timestamps, packets in tfe.PcapDataset("captures/*.pcap", 4096):
        ...
    ```

    Args:
        filenames: A path, pattern, directory or URL, a list of them, or a string tensor. Also a
            FIFO, `"-"` for standard input, or the value of `sniff`.
        batch_size: Packets in a batch. `None` or 0 gives single packets.
        fields: Yield a dict of these in place of `(timestamp, data)`: `timestamp`,
            `timestamp_ns`, `data`, `bytes`, `captured_length`, `wire_length`, `link_type`,
            `interface`, `file_index`, and those of `decode_packets`.
        filter: A tcpdump expression. It needs libpcap.
        tunnels: `"inner"` decodes the innermost packet of a tunnel.
        max_wait_ms: On a stream, how long a packet waits for its batch to fill.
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
        filter: str | None = None,
        tunnels: str = "outer",
        max_wait_ms: int | None = None,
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
        if fields is None:
            layouts = {name: CONTAINER[name] for name in ("timestamp", "data")}
        else:
            layouts = select(fields, CONTAINER | DECODED)
        super().__init__(
            ops().tf_ext_pcap_dataset,
            filenames,
            options,
            layouts,
            reading_attributes(options, filter, tunnels, max_wait_ms),
            as_tuple=fields is None,
        )
