"""The flows of captures as a dataset."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Sequence
from typing import Any

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.capture.labels import LabelledSource, LabelRule
from tensorflow_ext._src.engine.request import Arrangement, given


class FlowEnd(enum.IntEnum):
    """Why a flow ended."""

    END_OF_INPUT = 0
    IDLE = 1
    ACTIVE = 2
    EVICTED = 3
    CLOSED = 4
    EARLY = 5


class _Default(int):
    """A default that a profile may replace, unlike the same number from the caller."""


_IDLE_SECONDS, _ACTIVE_SECONDS = _Default(120), _Default(1800)


class FlowArguments(LabelledSource):
    """The bidirectional flows of captures, as dicts with NFStream's or CICFlowMeter's columns.

    Every IP packet is counted in exactly one flow, unless `tcp_end` or `emit_after` has ended that.
    Flows come in the order in which they end.

    ```python
    for flows in tfe.FlowDataset("captures/*.pcap", 256, first_packets=10):
        sizes = flows["splt_ps"]
    ```

    Args:
        filenames: As for `PcapDataset`. The files are one timeline, in the order given.
        batch_size: Flows in a batch. `None` gives single flows.
        profile: `"cicflowmeter"` gives the columns and flow ends of the corrected CICFlowMeter.
            Flows then end with their file unless `merge` is set, and the timeouts that are not
            given become `idle_timeout=None` and `active_timeout=120`.
        idle_timeout: Seconds without a packet that end a flow. `None` means never.
        active_timeout: Seconds after its first packet from which a flow goes on as a new one.
        tcp_end: End a flow at a RST, or after both FINs and the last ACK. Later packets make no
            flow, until a new SYN.
        emit_after: Deliver a flow at its packet of this number, and not again.
        first_packets: Adds `splt_direction`, `splt_ps` and `splt_piat_ms` of so many packets.
        first_bytes: Adds so many bytes of each of those, as `packet_bytes` gives them.
        first_headers: Adds so many bytes of the IP and transport headers of each of those.
        start: Where `first_bytes` start, as for `packet_bytes`.
        mask: What is zeroed in both, as for `packet_bytes`.
        fields: Yield only these columns. Some come only when they are named here: `server_name`,
            `alpn`, `ja3`, `ja4`, `dns_name`, `community_id`, `file_index` and `first_lengths`.
        labels: Adds the field `label`, a position in `class_names` or -1. `"file"` makes a class
            of each file's name, and `"directory"` of its folder's name; subfolders are then
            searched. In a list of `LabelRule`, the first that fits wins.
        label: Yield `(the other fields, this one)`, as `model.fit` takes them.
        subset: A stretch of [0, 1). `(0, 0.8)` and `(0.8, 1)` share nothing and leave nothing out.
        subset_by: What stays together in a subset: a `"flow"`, a pair of `"hosts"` or a `"file"`.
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
        storage_options: For fsspec's client of a URL: its keys or endpoint, say.
        cache_dir: A local directory that keeps what was fetched from URLs.
    """

    def __init__(
        self,
        filenames: Any,
        batch_size: int | None = None,
        *,
        profile: str = "nfstream",
        idle_timeout: float | None = _IDLE_SECONDS,
        active_timeout: float | None = _ACTIVE_SECONDS,
        tcp_end: bool = False,
        emit_after: int | None = None,
        first_packets: int = 0,
        first_bytes: int = 0,
        first_headers: int = 0,
        start: str = "network",
        mask: Iterable[str] = (),
        fields: Sequence[str] | None = None,
        labels: str | Sequence[LabelRule] | None = None,
        label: str | None = None,
        subset: tuple[float, float] | None = None,
        subset_by: str = "flow",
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
        storage_options: dict[str, Any] | None = None,
        cache_dir: Any = None,
    ) -> None:
        options = given(locals(), but=["labels", "label"])
        order: list[str] = []
        if profile == "cicflowmeter":
            order = native.flow_columns(True)
            options["per_file"] = options["per_file"] or not merge
            if idle_timeout is _IDLE_SECONDS:
                options["idle_timeout"] = None
            if active_timeout is _ACTIVE_SECONDS:
                options["active_timeout"] = 120
        arrangement = Arrangement(label=label, order=tuple(order))
        self._open_labelled("flows", filenames, options, labels, arrangement)
