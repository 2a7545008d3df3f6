"""Writes the captures for the rows about packets and flows."""

from __future__ import annotations

import struct
from pathlib import Path

import numpy as np

HEADER_BYTES = 54


def write_capture(path: Path, count: int, flows: int = 10_000) -> None:
    """Writes TCP packets of 64, 576 and 1500 bytes (7:4:1), in flows that all overlap.

    Half of each payload is random and half is zeros, so that the file compresses somewhat.
    """
    random = np.random.default_rng(0)
    noise = random.bytes(1 << 20)
    columns = (
        random.choice([64, 576, 1500], count, p=np.array([7, 4, 1]) / 12),
        random.integers(0, len(noise) - 1500, count),
        random.integers(0, flows, count),
        random.integers(0, 2, count),
        random.choice([0x10, 0x18, 0x11], count, p=[0.6, 0.39, 0.01]),
    )
    headers = struct.Struct(">12xHBBHIBBHIIHHIIBBHI")
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1))
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for i, (size, start, flow, is_reply, flags) in enumerate(rows):
            seconds, microseconds = divmod(1_700_000_000_000_000 + 37 * i, 10**6)
            ends = [(0x0A000001 + flow, 1024 + flow % 60_000), (0xC6336400 + flow % 200, 443)]
            (source, source_port), (target, target_port) = ends[::-1] if is_reply else ends
            ip = (0x0800, 0x45, 0, size - 14, 0x4000, 64, 6, 0, source, target)
            tcp = (source_port, target_port, i, i, 0x50, flags, 512, 0)
            payload = size - HEADER_BYTES
            file.write(struct.pack("<IIII", seconds, microseconds, size, size))
            file.write(headers.pack(*ip, *tcp))
            file.write(noise[start : start + payload // 2].ljust(payload, b"\0"))
