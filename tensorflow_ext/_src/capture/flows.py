"""The flows of captures as a dataset."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Sequence
from typing import Any

from tensorflow_ext._src.capture.requests import capture_request
from tensorflow_ext._src.engine.request import Source, given


class FlowEnd(enum.IntEnum):
    """Why a flow ended."""

    END_OF_INPUT = 0
    IDLE = 1
    ACTIVE = 2
    EVICTED = 3


class FlowArguments(Source):
    """The bidirectional flows of captures, as dicts with NFStream's columns.

    Every IP packet is counted in exactly one flow. Flows come in the order in which they end.

    ```python
    for flows in tfe.FlowDataset("captures/*.pcap", 256, first_packets=10):
        sizes = flows["splt_ps"]
    ```

    Args:
        filenames: As for `PcapDataset`. The files are one timeline, in the order given.
        batch_size: Flows in a batch. `None` gives single flows.
        idle_timeout: Seconds without a packet that end a flow. `None` means never.
        active_timeout: Seconds after its first packet from which a flow goes on as a new one.
        first_packets: Adds `splt_direction`, `splt_ps` and `splt_piat_ms` of so many packets.
        first_bytes: Adds so many bytes of each of those, as `packet_bytes` gives them.
        start: Where those bytes start, as for `packet_bytes`.
        mask: What is zeroed in them, as for `packet_bytes`.
        fields: Yield only these columns.
        filter: A tcpdump expression. It needs libpcap.
        tunnels: `"outer"` makes flows of tunnels, and not of what they carry.
        max_flows: With so many open, a new flow ends the one that has been idle longest.
        per_file: End all flows with each file. tf.data service can then share the files out.
        merge: Read all files as one capture in the order of time, as `mergecap` does.
        max_wait_ms: On a stream, how long a flow waits for its batch to fill.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Flows are split by a hash of
            their addresses and ports, and every shard reads all bytes.
        on_error: `"raise"` ends and delivers the open flows at damage, and raises `DataLossError`.
            `"skip"` reports it on standard error and goes on.
        max_errors: With `"skip"`, raise at the fault after so many in one iteration.
    """

    def __init__(
        self,
        filenames: Any,
        batch_size: int | None = None,
        *,
        idle_timeout: float | None = 120,
        active_timeout: float | None = 1800,
        first_packets: int = 0,
        first_bytes: int = 0,
        start: str = "network",
        mask: Iterable[str] = (),
        fields: Sequence[str] | None = None,
        filter: str | None = None,
        tunnels: str = "inner",
        max_flows: int = 1_000_000,
        per_file: bool = False,
        merge: bool = False,
        max_wait_ms: int | None = None,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
        max_errors: int | None = None,
    ) -> None:
        self._open(capture_request("flows", filenames, given(locals())))
