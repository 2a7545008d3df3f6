"""The video of calls in captures as a dataset."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tensorflow_ext._src.capture.media import media_request
from tensorflow_ext._src.engine.request import Source, given


class RtpVideoArguments(Source):
    """The H.264 and VP8 frames of the RTP streams in captures, in display order.

    An element is a dict of `frame` (uint8 `[height, width, 3]`, RGB), `timestamp_ns`, `keyframe`,
    `complete` (false from a loss to the next keyframe), `ssrc`, `payload_type`, and the addresses
    and ports. `fields` may also name `call_id`, `from_uri`, `to_uri`, `codec` and `side`. Decoding
    needs FFmpeg, which the extra `media` brings.

    ```python
    for batch in tfe.RtpVideoDataset("call.pcap", 32, size=(224, 224), fps=5):
        images = tf.boolean_mask(batch["frame"], batch["complete"])
    ```

    Args:
        filenames: As for `PcapDataset`. The files are one timeline, in the order given.
        batch_size: Frames in a batch. It needs `size`.
        size: Scale every frame to `(height, width)`.
        fps: Keep at most so many frames a second of each stream.
        decode: `False` yields `data` in place of `frame`, in the order of decoding: Annex B, or a
            VP8 frame.
        payload_types: The formats that no SDP describes, such as `{96: "H264/90000"}`.
        srtp_keys: Master keys and salts in base64, for SRTP whose SDP is not in the capture.
        reorder_ms: How long a missing packet is waited for.
        max_gap_ms: After a larger jump of the RTP timestamp, the capture's clock gives the time.
        idle_timeout: Seconds without a packet that end a stream. `None` means never.
        fields: Yield only these.
        filter: A tcpdump expression. It needs libpcap.
        tunnels: `"outer"` does not look into tunnels.
        max_streams: With so many RTP streams of any kind open, a new one ends the one that has been
            idle longest. Each stream of video has a decoder.
        per_file: End all streams with each file. tf.data service can then share the files out.
        merge: Read all files as one capture in the order of time, as `mergecap` does.
        max_wait_ms: On a stream, how long an element waits for its batch to fill.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Streams of video are dealt in
            turn, and every shard reads all bytes.
        on_error: `"raise"` ends and delivers the open streams at damage to the file, and raises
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
        size: tuple[int, int] | None = None,
        fps: float | None = None,
        decode: bool = True,
        payload_types: Mapping[int, str] | None = None,
        srtp_keys: Sequence[str] | None = None,
        reorder_ms: int = 100,
        max_gap_ms: int = 60_000,
        idle_timeout: float | None = 60,
        fields: Sequence[str] | None = None,
        filter: str | None = None,
        tunnels: str = "inner",
        max_streams: int = 1000,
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
        self._open(media_request("video", filenames, given(locals())))
