"""The packets of captures as a dataset."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import Any

from tensorflow_ext._src.capture.requests import capture_request
from tensorflow_ext._src.engine.request import Arrangement, Source, given

# The most that `packet_bytes` gives of one packet.
MAX_EXCERPT_BYTES = 1 << 28


class PacketStatus(enum.IntEnum):
    """How far a packet could be decoded. The fields before that point are set in any case."""

    OK = 0
    NOT_IP = 1
    TRUNCATED = 2
    MALFORMED = 3
    UNSUPPORTED_LINK = 4


class PcapArguments(Source):
    """The packets of pcap and pcapng files, plain or compressed.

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
        merge: Read all files as one capture in the order of time, as `mergecap` does.
        max_wait_ms: On a stream, how long a packet waits for its batch to fill.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Packets are dealt in turn, so
            every shard reads all bytes.
        on_error: `"raise"` delivers what precedes damage and raises `DataLossError`. `"skip"`
            reports it on standard error and goes on.
        max_errors: With `"skip"`, raise at the fault after so many in one iteration.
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
        merge: bool = False,
        max_wait_ms: int | None = None,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
        max_errors: int | None = None,
        batch: int | None = None,
    ) -> None:
        options = given(locals(), but=["batch"])
        if batch is not None:
            if batch_size is not None:
                raise TypeError("batch is another name for batch_size; give only one")
            options["batch_size"] = batch
        arrangement = Arrangement(as_tuple=fields is None)
        self._open(capture_request("packets", filenames, options, arrangement))
