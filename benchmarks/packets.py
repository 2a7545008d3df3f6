"""Reading a capture of 64, 576 and 1500 byte packets, in the ratio 7:4:1."""

from __future__ import annotations

import gzip
import itertools
import shutil
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dpkt
import numpy as np
import pcapy
from scapy.utils import RawPcapReader

import tensorflow_ext as tfe
from benchmarks.timing import Comparison, Contestant, drain

BATCH = 4096
UNIT = "M packets/s"


def write_capture(path: Path, count: int) -> None:
    """Writes packets that are half random bytes and half zeros, so that they compress somewhat."""
    random = np.random.default_rng(0)
    noise = random.bytes(1 << 20)
    sizes = random.choice([64, 576, 1500], count, p=np.array([7, 4, 1]) / 12).tolist()
    starts = random.integers(0, len(noise) - 1500, count).tolist()
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1))
        for i, (size, start) in enumerate(zip(sizes, starts, strict=True)):
            seconds, microseconds = divmod(1_700_000_000_000_000 + 37 * i, 10**6)
            file.write(struct.pack("<IIII", seconds, microseconds, size, size))
            file.write(noise[start : start + size // 2].ljust(size, b"\0"))


def _check_against_libpcap(ours: Path, plain: Path) -> None:
    packets = itertools.chain.from_iterable(
        zip(times.numpy(), data.numpy(), strict=True)
        for times, data in tfe.PcapDataset(ours, BATCH)
    )
    reader = pcapy.open_offline(str(plain))
    for time, data in packets:
        header, expected = reader.next()
        seconds, microseconds = header.getts()
        assert (time, data) == (seconds + microseconds / 1e6, expected)
    assert reader.next()[0] is None


def _ours(path: Path, count: int, **options: Any) -> Contestant:
    return Contestant(lambda: drain(tfe.PcapDataset(path, BATCH, **options)), count / 1e6)


def _libpcap(path: Path, count: int) -> Contestant:
    # The callback does nothing, which is the peer's best case.
    return Contestant(
        lambda: pcapy.open_offline(str(path)).loop(-1, lambda header, data: None), count / 1e6
    )


def _read_with_dpkt(path: Path, compressed: bool = False) -> None:
    with gzip.open(path) if compressed else path.open("rb") as file:
        drain(dpkt.pcap.Reader(file))


def _read_with_scapy(path: Path) -> None:
    with RawPcapReader(str(path)) as reader:
        drain(reader)


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    count = int(1_000_000 * scale)
    path = folder / "large.pcap"
    write_capture(path, count)
    _check_against_libpcap(path, path)
    ours, libpcap = _ours(path, count), _libpcap(path, count)
    yield Comparison("packets as (timestamp, data)", UNIT, ours, "pcapy-ng", libpcap, target=2)
    ragged = _ours(path, count, fields=["timestamp_ns", "bytes"])
    yield Comparison("packets as timestamp_ns and bytes", UNIT, ragged, "pcapy-ng", libpcap)

    few = count // 10
    small, packed = folder / "small.pcap", folder / "small.pcap.gz"
    write_capture(small, few)
    with small.open("rb") as source, gzip.open(packed, "wb", compresslevel=6) as target:
        shutil.copyfileobj(source, target)
    _check_against_libpcap(packed, small)
    scapy = Contestant(lambda: _read_with_scapy(small), few / 1e6)
    yield Comparison("packets as (timestamp, data)", UNIT, ours, "scapy's RawPcapReader", scapy)
    plain = Contestant(lambda: _read_with_dpkt(small), few / 1e6)
    yield Comparison("packets as (timestamp, data)", UNIT, ours, "dpkt", plain)
    unpacking = Contestant(lambda: _read_with_dpkt(packed, True), few / 1e6)
    yield Comparison("packets from gzip", UNIT, _ours(packed, few), "dpkt over gzip", unpacking)
