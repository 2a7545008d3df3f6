"""The audio of calls in captures as a dataset."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tensorflow_ext import _arguments
from tensorflow_ext._capture_source import (
    MAX_MILLISECONDS,
    CaptureSource,
    nanoseconds,
    reading_attributes,
)
from tensorflow_ext._loader import ops
from tensorflow_ext._source import SourceOptions
from tensorflow_ext.packet_fields import ENDPOINTS, INT32, INT64, STRING, Layout, select

_FIELDS: dict[str, Layout] = {
    **ENDPOINTS,
    "ssrc": INT64,
    "payload_type": INT32,
    "sample_rate": INT32,
    "start_ns": INT64,
    "audio": ("int16", (None,)),
    "received": ("bool", (None,)),
    "dtmf": STRING,
}
_MAX_CHUNK_MS = 600_000
_MAX_GAP_MS = 3_600_000
_FORMAT = re.compile(r"(?i)(?:PCMU|PCMA|L16|telephone-event|CN)/([0-9]+)(?:/[1-8])?")


def _payload_types(types: Any) -> list[str]:
    if not isinstance(types, Mapping):
        raise TypeError(f"payload_types must be a dict such as {{96: 'L16/16000'}}, got {types!r}")
    entries = []
    for number, description in types.items():
        match = _FORMAT.fullmatch(description) if isinstance(description, str) else None
        if match is None or not 1000 <= int(match[1]) <= 384_000:
            raise ValueError(
                f"payload type {number} must be PCMU, PCMA, L16, CN or telephone-event, with a"
                f" rate from 1000 to 384000 as in 'L16/16000'; got {description!r}"
            )
        entries.append(f"{_arguments.integer('a payload type', number, 0, 127)} {description}")
    return sorted(entries)


class RtpAudioDataset(CaptureSource):
    """The G.711 and L16 audio of the RTP streams in captures, with or without SIP.

    An element is a dict of `ssrc`, `payload_type`, `sample_rate`, `start_ns`, `audio` (int16),
    `received` (false for a lost sample, which is 0), `dtmf`, and the addresses and ports.

    ```python
    for stream in tfe.RtpAudioDataset("call.pcap"):
        wave = tf.cast(stream["audio"], tf.float32) / 32768
    ```

    Args:
        filenames: As for `PcapDataset`. The files are one timeline, in the order given.
        batch_size: Elements in a batch, in which `audio` and `received` are ragged.
        chunk_ms: Yield chunks of this length, and not each stream whole.
        reorder_ms: How long a chunk waits for late packets.
        max_gap_ms: The most silence that one jump of the RTP timestamp inserts.
        idle_timeout: Seconds without a packet that end a stream. `None` means never.
        payload_types: The formats that no SDP describes, such as `{96: "L16/16000"}`.
        fields: Yield only these.
        filter: A tcpdump expression. It needs libpcap.
        tunnels: `"outer"` does not look into tunnels.
        max_streams: With so many open, a new stream ends the one that has been idle longest.
        per_file: End all streams with each file. tf.data service can then share the files out.
        max_wait_ms: On a stream, how long an element waits for its batch to fill.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. RTP streams are dealt in turn,
            and every shard reads all bytes.
        on_error: `"raise"` ends and delivers the open streams at damage, and raises
            `DataLossError`. `"skip"` reports it on standard error and goes on.
    """

    def __init__(
        self,
        filenames: Any,
        batch_size: int | None = None,
        *,
        chunk_ms: int | None = None,
        reorder_ms: int = 100,
        max_gap_ms: int = 60_000,
        idle_timeout: float | None = 60,
        payload_types: Mapping[int, str] | None = None,
        fields: Sequence[str] | None = None,
        filter: str | None = None,
        tunnels: str = "inner",
        max_streams: int = 100_000,
        per_file: bool = False,
        max_wait_ms: int | None = None,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
    ) -> None:
        options = SourceOptions.check(batch_size, drop_remainder, shard, on_error)
        chunk = 0
        if chunk_ms is not None:
            chunk = _arguments.integer("chunk_ms", chunk_ms, 1, _MAX_CHUNK_MS)
        attributes = {
            "chunk_ms": chunk,
            "reorder_ms": _arguments.integer("reorder_ms", reorder_ms, 0, MAX_MILLISECONDS),
            "max_gap_ms": _arguments.integer("max_gap_ms", max_gap_ms, 0, _MAX_GAP_MS),
            "idle_timeout_ns": nanoseconds("idle_timeout", idle_timeout),
            "payload_types": [] if payload_types is None else _payload_types(payload_types),
            "max_streams": _arguments.integer("max_streams", max_streams, 1),
            "per_file": _arguments.flag("per_file", per_file),
            **reading_attributes(options, filter, tunnels, max_wait_ms),
        }
        layouts = select(fields, _FIELDS)
        super().__init__(ops().tf_ext_rtp_audio_dataset, filenames, options, layouts, attributes)
