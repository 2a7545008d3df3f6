"""Makes up captures, so that the examples run without any data."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np

# An IPv4 address as a number, and a port.
Endpoint = tuple[int, int]
Packet = tuple[float, Endpoint, Endpoint, bytes]

# Mean bytes up and down, the share of packets that go up, and mean seconds between packets.
TRAFFIC = {
    "browsing": (250, 800, 0.4, 0.04),
    "video": (120, 1100, 0.25, 0.015),
    "voice": (200, 200, 0.5, 0.02),
}


def write_udp(path: Path, packets: Iterable[Packet]) -> None:
    """Writes UDP payloads, each with its seconds, sender and receiver, in order of time."""
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101))
        for seconds, sender, receiver, payload in sorted(packets):
            size = 28 + len(payload)
            whole, micro = divmod(round((1_700_000_000 + seconds) * 1e6), 10**6)
            file.write(struct.pack("<IIII", whole, micro, size, size))
            file.write(
                struct.pack(">BBHIBBHII", 0x45, 0, size, 0, 64, 17, 0, sender[0], receiver[0])
            )
            file.write(struct.pack(">HHHH", sender[1], receiver[1], size - 20, 0) + payload)


def write_traffic(path: Path, kind: str, flows: int, random: np.random.Generator) -> None:
    """Writes flows of one kind in TRAFFIC, which differ only in sizes and timing."""
    up_size, down_size, up_share, gap = TRAFFIC[kind]
    packets: list[Packet] = []
    for flow in range(flows):
        client, server = (0x0A000001 + flow, 40000), (0xC6336401, 443)
        times = random.uniform(0, 60) + np.cumsum(random.exponential(gap, random.integers(6, 30)))
        for i, time in enumerate(times.tolist()):
            up = i == 0 or random.random() < up_share
            size = min(int(random.gamma(4, (up_size if up else down_size) / 4)), 1400)
            packets.append((time, client if up else server, server if up else client, bytes(size)))
    write_udp(path, packets)


def write_call(path: Path, random: np.random.Generator) -> None:
    """Writes four seconds of a rising tone as RTP, with jitter, loss and two key presses."""
    seconds = np.arange(32000) / 8000
    wave = 0.5 * np.sin(2 * np.pi * (300 * seconds + 350 * seconds**2))
    # The continuous form of the mu-law curve is close enough to G.711's segments.
    levels = np.round(127 * np.log1p(255 * np.abs(wave)) / np.log(256))
    codes = (255 - levels - 128 * (wave < 0)).astype(np.uint8).tobytes()
    parts = [(at, 0, codes[at : at + 160]) for at in range(0, len(codes), 160)]
    parts += [(at, 101, struct.pack(">BBH", key, 0x8A, 800)) for at, key in ((8000, 4), (16000, 2))]
    packets: list[Packet] = [
        (
            at / 8000 + random.uniform(0, 0.05),
            (0xC0000201, 5004),
            (0xC0000202, 6004),
            struct.pack(">BBHII", 0x80, kind, sequence, at, 0xC0FFEE) + payload,
        )
        for sequence, (at, kind, payload) in enumerate(sorted(parts))
        if kind != 0 or sequence % 45 != 44
    ]
    write_udp(path, packets)
