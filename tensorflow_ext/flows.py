"""The flows of captures as a dataset."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Sequence
from typing import Any

from tensorflow_ext import _arguments
from tensorflow_ext._capture_source import CaptureSource, nanoseconds, reading_attributes
from tensorflow_ext._loader import ops
from tensorflow_ext._source import SourceOptions
from tensorflow_ext.packet_fields import (
    ENDPOINTS,
    FLOAT64,
    INT32,
    INT64,
    Layout,
    excerpt_attributes,
    select,
)

_MAX_FIRST_PACKETS = 1 << 20
_MAX_FIRST_BYTES = 1 << 24  # Of one flow, in all.

_FLAGS = ("syn", "cwr", "ece", "urg", "ack", "psh", "rst", "fin")
_MEASURES = {
    **dict.fromkeys(["packets", "bytes", *(f"{flag}_packets" for flag in _FLAGS)], INT64),
    **dict.fromkeys(["first_seen_ms", "last_seen_ms", "duration_ms"], FLOAT64),
    **{
        f"{statistic}_{series}": FLOAT64
        for statistic in ("min", "mean", "stddev", "max")
        for series in ("ps", "piat_ms")
    },
}
_ALWAYS = {
    **ENDPOINTS,
    **dict.fromkeys(["protocol", "ip_version", "vlan_id", "end_reason"], INT32),
    **{
        f"{direction}_{measure}": layout
        for direction in ("bidirectional", "src2dst", "dst2src")
        for measure, layout in _MEASURES.items()
    },
}


class FlowEnd(enum.IntEnum):
    """Why a flow ended."""

    END_OF_INPUT = 0
    IDLE = 1
    ACTIVE = 2
    EVICTED = 3


def _layouts(packets: int, size: int) -> dict[str, Layout]:
    layouts = dict(_ALWAYS)
    if packets:
        layouts["splt_direction"] = layouts["splt_ps"] = ("int64", (packets,))
        layouts["splt_piat_ms"] = ("float64", (packets,))
    if size:
        if not packets:
            raise ValueError("first_bytes needs first_packets, which says of how many packets")
        if packets * size > _MAX_FIRST_BYTES:
            raise ValueError(f"first_packets times first_bytes may be {_MAX_FIRST_BYTES} at most")
        layouts["first_bytes"] = ("uint8", (packets, size))
    return layouts


class FlowDataset(CaptureSource):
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
        max_wait_ms: On a stream, how long a flow waits for its batch to fill.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Flows are split by a hash of
            their addresses and ports, and every shard reads all bytes.
        on_error: `"raise"` ends and delivers the open flows at damage, and raises `DataLossError`.
            `"skip"` reports it on standard error and goes on.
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
        max_wait_ms: int | None = None,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
    ) -> None:
        options = SourceOptions.check(batch_size, drop_remainder, shard, on_error)
        packets = _arguments.integer("first_packets", first_packets, 0, _MAX_FIRST_PACKETS)
        size = _arguments.integer("first_bytes", first_bytes)
        attributes = {
            "idle_timeout_ns": nanoseconds("idle_timeout", idle_timeout),
            "active_timeout_ns": nanoseconds("active_timeout", active_timeout),
            "first_packets": packets,
            "first_bytes": size,
            "max_flows": _arguments.integer("max_flows", max_flows, 1),
            "per_file": _arguments.flag("per_file", per_file),
            **excerpt_attributes(start, mask),
            **reading_attributes(options, filter, tunnels, max_wait_ms),
        }
        layouts = select(fields, _layouts(packets, size))
        super().__init__(ops().tf_ext_flow_dataset, filenames, options, layouts, attributes)
