"""Makes up a SIP call with Opus and H.264, so that the examples run without any data."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np
from sample_captures import Packet, write_udp

SECONDS, FRAME_RATE = 4, 10
HOSTS = 0xC0000201, 0xC0000202


def _sip(side: int) -> Packet:
    lines = ["SIP/2.0 200 OK" if side else "INVITE sip:callee@example.net SIP/2.0"]
    lines += ["From: <sip:caller@example.com>;tag=1", "To: <sip:callee@example.net>"]
    lines += ["Call-ID: 1@example.com", "CSeq: 1 INVITE", "", f"c=IN IP4 192.0.2.{side + 1}"]
    lines += ["m=audio 5004 RTP/AVP 96", "a=rtpmap:96 opus/48000/2"]
    lines += ["m=video 5006 RTP/AVP 97", "a=rtpmap:97 H264/90000", ""]
    return side / 10 - 1, (HOSTS[side], 5060), (HOSTS[1 - side], 5060), "\r\n".join(lines).encode()


def _speech(side: int) -> Iterator[Packet]:
    """The sides take turns of a second, and hum at different pitches."""
    seconds = np.arange(48000 * SECONDS) / 48000
    phase = 2 * np.pi * (140 + 90 * side) * (seconds + np.sin(9 * seconds) / 90)
    hum = sum(np.sin(k * phase) / k for k in range(1, 12)) * (seconds // 1 % 2 == side)
    frame = av.AudioFrame.from_ndarray((6000 * hum[None]).astype(np.int16), "s16", "mono")
    encoder: Any = av.CodecContext.create("libopus", "w")
    encoder.sample_rate = frame.sample_rate = 48000
    encoder.layout, encoder.format, encoder.bit_rate = "mono", "s16", 24000
    for i, packet in enumerate(encoder.encode(frame)):
        header = struct.pack(">BBHII", 0x80, 96, i, 960 * i, side)
        yield i / 50, (HOSTS[side], 5004), (HOSTS[1 - side], 5004), header + bytes(packet)


def _video() -> Iterator[Packet]:
    """The caller shows a square that moves to the right. Each H.264 unit fits a packet."""
    encoder: Any = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width, encoder.pix_fmt = 120, 160, "yuv420p"
    encoder.framerate, encoder.options = FRAME_RATE, {"tune": "zerolatency"}
    sequence = 0
    for i in range(SECONDS * FRAME_RATE):
        pixels = np.zeros((120, 160, 3), np.uint8)
        pixels[40:80, 3 * i : 3 * i + 40] = 255, 160, 0
        (packet,) = encoder.encode(av.VideoFrame.from_ndarray(pixels, "rgb24"))
        units = [unit.rstrip(b"\0") for unit in bytes(packet).split(b"\0\0\1")[1:]]
        for number, unit in enumerate(units, 1):
            second = 97 | 0x80 * (number == len(units))
            header = struct.pack(">BBHII", 0x80, second, sequence, 90000 // FRAME_RATE * i, 2)
            yield i / FRAME_RATE, (HOSTS[0], 5006), (HOSTS[1], 5006), header + unit
            sequence += 1


def write_video_call(path: Path) -> None:
    """Writes four seconds of a call."""
    write_udp(path, [_sip(0), _sip(1), *_speech(0), *_speech(1), *_video()])
