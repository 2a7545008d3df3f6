"""The audio of calls in captures as a dataset."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tensorflow_ext._src.capture.media import media_request
from tensorflow_ext._src.engine.request import Source, given


class RtpAudioArguments(Source):
    """The audio of the RTP streams or whole calls in captures, with or without SIP.

    G.711 and L16 are always decoded. G.722, Opus, G.729, GSM, iLBC, G.726, AMR and AMR-WB need
    FFmpeg, which the extra `media` brings.

    An element is a dict of `ssrc`, `payload_type`, `sample_rate`, `start_ns`, `audio` (int16),
    `received` (false for a lost sample, which is 0), `dtmf`, and the addresses and ports.
    `fields` may also name `call_id`, `from_uri`, `to_uri`, `codec`, `side`, `packets`,
    `lost_packets` and `jitter_ms`.

    ```python
    for stream in tfe.RtpAudioDataset("call.pcap"):
        wave = tf.cast(stream["audio"], tf.float32) / 32768
    ```

    Args:
        filenames: As for `PcapDataset`. The files are one timeline, in the order given.
        batch_size: Elements in a batch, in which `audio` and `received` are ragged.
        chunk_ms: Yield chunks of this length, and not each stream whole.
        sample_rate: Resample all audio to this rate. It needs FFmpeg.
        per_call: Yield calls, whose `audio` and `received` are `[samples, 2]`, the caller first.
        srtp_keys: Master keys and salts in base64, for SRTP whose SDP is not in the capture.
        reorder_ms: How long a chunk waits for late packets.
        max_gap_ms: The most silence that one jump of the RTP timestamp inserts.
        idle_timeout: Seconds without a packet that end a stream. `None` means never.
        payload_types: The formats that no SDP describes, such as `{96: "L16/16000"}`.
        fields: Yield only these.
        filter: A tcpdump expression. It needs libpcap.
        tunnels: `"outer"` does not look into tunnels.
        max_streams: With so many open, a new stream ends the one that has been idle longest.
        per_file: End all streams with each file. tf.data service can then share the files out.
        merge: Read all files as one capture in the order of time, as `mergecap` does.
        max_wait_ms: On a stream, how long an element waits for its batch to fill.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Streams or calls are dealt in
            turn, and every shard reads all bytes.
        on_error: `"raise"` ends and delivers the open streams at damage, and raises
            `DataLossError`. `"skip"` reports it on standard error and goes on.
        max_errors: With `"skip"`, raise at the fault after so many in one iteration.
        storage_options: For fsspec's client of a URL: its keys or endpoint, say.
        cache_dir: A local directory that keeps what was fetched from URLs.
    """

    def __init__(
        self,
        filenames: Any,
        batch_size: int | None = None,
        *,
        chunk_ms: int | None = None,
        sample_rate: int | None = None,
        per_call: bool = False,
        srtp_keys: Sequence[str] | None = None,
        reorder_ms: int = 100,
        max_gap_ms: int = 60_000,
        idle_timeout: float | None = 60,
        payload_types: Mapping[int, str] | None = None,
        fields: Sequence[str] | None = None,
        filter: str | None = None,
        tunnels: str = "inner",
        max_streams: int = 100_000,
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
        self._open(media_request("audio", filenames, given(locals())))
