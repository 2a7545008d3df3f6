"""Opus and H.264 from a capture, against PyAV decoding the same payloads from memory.

The audio is a minute of a hum at 24 kbit/s. The video is 640 x 360 and is converted to RGB on both
sides. The last row reads a call of ten minutes in chunks, with one of a minute as the peer.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np

import tensorflow_ext as tfe
from benchmarks.timing import Comparison, Contestant, drain

TITLE = "Calls"

_TYPES = {96: "opus/48000/2", 97: "H264/90000"}
_FRAGMENT = 1200


def _write(path: Path, payload_type: int, rate: int, frames: Iterable[list[bytes]]) -> None:
    """Writes the payloads of each frame, with `rate` frames a second."""
    ticks = int(_TYPES[payload_type].split("/")[1]) // rate
    sequence = 0
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101))
        for number, payloads in enumerate(frames):
            time = divmod(1_700_000_000 * 10**6 + number * 10**6 // rate, 10**6)
            for count, payload in enumerate(payloads, 1):
                size, second = 40 + len(payload), payload_type | 0x80 * (count == len(payloads))
                file.write(struct.pack("<IIII", *time, size, size))
                file.write(struct.pack(">BBHIBBHII", 0x45, 0, size, 0, 64, 17, 0, 1, 2))
                file.write(struct.pack(">HHHH", 5004, 6004, size - 20, 0))
                file.write(struct.pack(">BBHII", 0x80, second, sequence % 2**16, number * ticks, 1))
                file.write(payload)
                sequence += 1


def _opus(seconds: int) -> list[bytes]:
    time = np.arange(48000 * seconds) / 48000
    hum: Any = sum(np.sin(k * 900 * (time + np.sin(9 * time) / 90)) / k for k in range(1, 8))
    frame = av.AudioFrame.from_ndarray((6000 * hum[None]).astype(np.int16), "s16", "mono")
    encoder: Any = av.CodecContext.create("libopus", "w")
    encoder.sample_rate = frame.sample_rate = 48000
    encoder.layout, encoder.format, encoder.bit_rate = "mono", "s16", 24000
    return [bytes(packet) for packet in encoder.encode(frame)]


def _h264(count: int) -> list[bytes]:
    encoder: Any = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width, encoder.pix_fmt = 360, 640, "yuv420p"
    encoder.framerate, encoder.gop_size, encoder.thread_count = 30, 60, 1
    encoder.options = {"preset": "veryfast", "tune": "zerolatency"}
    texture = np.random.default_rng(0).integers(0, 255, (45, 80, 3), np.uint8)
    pictures = (np.roll(texture.repeat(8, 0).repeat(8, 1), 3 * i, 1) for i in range(count))
    frames = (av.VideoFrame.from_ndarray(picture, "rgb24") for picture in pictures)
    return [bytes(packet) for frame in frames for packet in encoder.encode(frame)]


def _fragments(frame: bytes) -> Iterator[bytes]:
    for unit in (each.rstrip(b"\0") for each in frame.split(b"\0\0\1")[1:]):
        if len(unit) <= _FRAGMENT:
            yield unit
            continue
        for at in range(1, len(unit), _FRAGMENT):
            flags = 0x80 * (at == 1) | 0x40 * (at + _FRAGMENT >= len(unit)) | unit[0] & 31
            yield bytes([unit[0] & 0xE0 | 28, flags]) + unit[at : at + _FRAGMENT]


def _pyav_audio(payloads: list[bytes]) -> Any:
    decoder: Any = av.CodecContext.create("libopus", "r")
    decoder.layout = "mono"
    frames = (frame for each in payloads for frame in decoder.decode(av.Packet(each)))
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def _pyav_video(frames: list[bytes]) -> Iterator[Any]:
    decoder: Any = av.CodecContext.create("h264", "r")
    for packet in [*map(av.Packet, frames), None]:
        yield from (frame.to_ndarray(format="rgb24") for frame in decoder.decode(packet))


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    seconds = max(int(60 * scale), 1)
    payloads = _opus(seconds)
    for times in (1, 10):
        _write(folder / f"opus{times}.pcap", 96, 50, ([payload] for payload in payloads * times))
    audio = tfe.numpy.RtpAudioDataset(folder / "opus1.pcap", payload_types=_TYPES)
    np.testing.assert_array_equal(next(iter(audio))["audio"], _pyav_audio(payloads))
    ours = Contestant(lambda: drain(audio), seconds)
    peer = Contestant(lambda: _pyav_audio(payloads), seconds)
    yield Comparison("Opus", "x real time", ours, "PyAV", peer, target=1)

    frames = _h264(max(int(600 * scale), 10))
    _write(folder / "h264.pcap", 97, 30, (list(_fragments(frame)) for frame in frames))
    video = tfe.numpy.RtpVideoDataset(folder / "h264.pcap", payload_types=_TYPES)
    for row, expected in zip(video, _pyav_video(frames), strict=True):
        assert np.array_equal(row["frame"], expected)
    ours = Contestant(lambda: drain(video), len(frames))
    peer = Contestant(lambda: drain(_pyav_video(frames)), len(frames))
    yield Comparison("H.264", "frames/s", ours, "PyAV", peer, target=1)

    def chunks(times: int) -> Contestant:
        path = folder / f"opus{times}.pcap"
        options: Any = {"chunk_ms": 1000, "per_call": True, "sample_rate": 16000}
        dataset = tfe.numpy.RtpAudioDataset(path, payload_types=_TYPES, **options)
        return Contestant(lambda: drain(dataset), times * seconds)

    name = "Opus in 16 kHz chunks, ten times as long"
    yield Comparison(
        name, "x real time", chunks(10), "a tenth of it", chunks(1), 10 / 11, extra_memory=32
    )
