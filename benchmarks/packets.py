"""A million TCP packets of 64, 576 and 1500 bytes (7:4:1), in batches of 4096.

The peer is libpcap's loop, through pcapy-ng, with a callback that does nothing. It does not decode;
"decoded" is addresses, ports, protocol and flags. The G.711 streams are calls of two seconds, and
come with all their default fields. Training takes batches of 256. "In a graph", another tf.data
stage takes the batches in place of a Python loop. tensorflow-io is measured if `TFE_TFIO_PYTHON`
names a Python that has it.
"""

from __future__ import annotations

import audioop
import gzip
import itertools
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dpkt
import numpy as np
import pcapy
import tensorflow as tf
from scapy.utils import RawPcapReader

import tensorflow_ext as tfe
from benchmarks import limits
from benchmarks.timing import Comparison, Contestant, Limit, Seconds, drain, wanted
from benchmarks.traffic import write_calls, write_capture
from benchmarks.training import training_comparison

TITLE = "Packets"
BATCH = 4096
PACKED = ["timestamp_ns", "bytes"]
DECODED = ["src_ip", "dst_ip", "src_port", "dst_port", "protocol", "tcp_flags"]
UNIT = "M packets/s"
SMALL_ARRAYS = "packets decoded, batches of 32, through tfe.numpy"
AUDIO = "50 G.711 streams, chunk_ms=20, batches of 256"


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


def _check_bytes(path: Path) -> None:
    strings = tfe.PcapDataset(path, BATCH)
    for (times, data), packed in zip(
        strings, tfe.PcapDataset(path, BATCH, fields=PACKED), strict=True
    ):
        assert packed["bytes"].values.numpy().tobytes() == b"".join(data.numpy())
        assert packed["bytes"].row_lengths().numpy().tolist() == list(map(len, data.numpy()))
        np.testing.assert_allclose(packed["timestamp_ns"].numpy() / 1e9, times, rtol=1e-15)


def _check_against_dpkt(path: Path) -> None:
    batch = next(tfe.PcapDataset(path, BATCH, fields=DECODED).as_numpy_iterator())
    with path.open("rb") as file:
        for i, (_, frame) in enumerate(itertools.islice(dpkt.pcap.Reader(file), BATCH)):
            ip = dpkt.ethernet.Ethernet(frame).data
            found = [batch[name][i] for name in DECODED]
            assert [bytes(each[12:]) for each in found[:2]] == [ip.src, ip.dst]
            assert found[2:] == [ip.data.sport, ip.data.dport, ip.p, ip.data.flags]


def _ours(path: Path, count: int, batch: int = BATCH, **options: Any) -> Contestant:
    dataset = tfe.PcapDataset(path, batch, **options)
    return Contestant(lambda: drain(dataset), count / 1e6)


def _in_graph(dataset: tf.data.Dataset, count: int) -> Contestant:
    settings = tf.data.Options()
    settings.autotune.enabled = False
    whole = dataset.with_options(settings).skip(count)  # It takes every batch, and keeps none.
    return Contestant(lambda: drain(whole), count / 1e6)


def _empty_loop(batches: int, amount: float) -> Limit:
    numbers = tf.data.Dataset.range(batches)
    return Limit("a loop over Dataset.range", Contestant(lambda: drain(numbers), amount))


def _libpcap(path: Path, count: int) -> Contestant:
    # The callback does nothing, which is the peer's best case.
    return Contestant(
        lambda: pcapy.open_offline(str(path)).loop(-1, lambda header, data: None), count / 1e6
    )


def _small_arrays(path: Path, count: int) -> Comparison:
    dataset = tfe.numpy.PcapDataset(path, 32, fields=DECODED)
    batches, (expected,) = list(dataset), tfe.PcapDataset(path, count, fields=DECODED)
    for name in DECODED:
        assert np.array_equal(np.concatenate([batch[name] for batch in batches]), expected[name])
    ours = Contestant(lambda: drain(dataset), count / 1e6)
    return Comparison(SMALL_ARRAYS, UNIT, ours, "pcapy-ng", _libpcap(path, count), 2)


def _audio(path: Path, rounds: int) -> Comparison:
    count = write_calls(path, rounds)
    dataset = tfe.RtpAudioDataset(path, 256, chunk_ms=20)
    found = np.concatenate([batch["audio"].values for batch in dataset])
    expected = np.frombuffer(audioop.ulaw2lin(bytes(range(160)), 2), np.int16)
    assert np.array_equal(found, np.tile(expected, count))
    ours = Contestant(lambda: drain(dataset), count / 1e6)
    limit = limits.reading(path, count / 1e6)
    return Comparison(AUDIO, UNIT, ours, "pcapy-ng", _libpcap(path, count), 0.7, limit)


def _read_with_dpkt(path: Path, compressed: bool = False) -> None:
    with gzip.open(path) if compressed else path.open("rb") as file:
        drain(dpkt.pcap.Reader(file))


def _read_with_scapy(path: Path) -> None:
    with RawPcapReader(str(path)) as reader:
        drain(reader)


# It needs TensorFlow 2.16, so it runs in the Python that TFE_TFIO_PYTHON names, and times itself.
TENSORFLOW_IO = """
import sys, time
import tensorflow_io as tfio
for _ in range(2):  # Its datasets can be read only once.
    packets = tfio.IODataset.from_pcap(sys.argv[1], capacity=4096).batch(4096)
    start = time.perf_counter()
    iterator = iter(packets)
    count = sum(len(data) for _, data in iterator)
    seconds = time.perf_counter() - start
    assert count == int(sys.argv[2])
print(seconds)
"""


def _tensorflow_io(python: str, path: Path, count: int) -> Contestant:
    command = [python, "-c", TENSORFLOW_IO, str(path), str(count)]
    return Contestant(
        lambda: Seconds(float(subprocess.run(command, capture_output=True, check=True).stdout)),
        count / 1e6,
    )


def _training(path: Path, count: int) -> Comparison:
    """The model gets 64 bytes from the IP header on, and learns the PSH flag."""

    def example(front: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return tf.cast(front, tf.float32) / 255, tf.cast(front[:, 33] // 8 % 2, tf.float32)

    def frames() -> Iterator[list[bytes]]:
        reader = pcapy.open_offline(str(path))
        for _ in range(count // 256):
            yield [reader.next()[1] for _ in range(256)]

    def decode(data: tf.Tensor) -> tf.Tensor:
        return tf.io.decode_raw(data, tf.uint8, fixed_length=78)[:, 14:]

    ours = tfe.PcapDataset(path, 256, fields=["data"], drop_remainder=True)
    ours = ours.map(lambda packets: example(tfe.packet_bytes(packets["data"], length=64)[0]))
    stock = tf.data.Dataset.from_generator(frames, output_signature=tf.TensorSpec([256], tf.string))
    stock = stock.map(lambda data: example(decode(data))).prefetch(2)
    np.testing.assert_equal(next(ours.as_numpy_iterator()), next(stock.as_numpy_iterator()))
    return training_comparison(
        "training on packets", ours, stock, peer_name="pcapy-ng in a generator"
    )


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    count = int(1_000_000 * scale)
    few = count // 10
    path, small, packed = folder / "large.pcap", folder / "small.pcap", folder / "small.pcap.gz"
    write_capture(path, count)
    write_capture(small, few)
    _check_against_libpcap(path, path)
    _check_bytes(path)
    _check_against_dpkt(path)
    libpcap, limit = _libpcap(path, count), limits.reading(path, count / 1e6)
    forms = [
        ("packets as (timestamp, data)", None, 6),
        ("packets as timestamp_ns and bytes", PACKED, 8),
        ("packets decoded", DECODED, 10),
    ]
    for name, fields, target in forms:
        ours = _ours(path, count, fields=fields)
        yield Comparison(name, UNIT, ours, "pcapy-ng", libpcap, target, limit)
    if wanted(SMALL_ARRAYS):
        yield _small_arrays(path, count)
    if wanted(AUDIO):
        yield _audio(folder / "calls.pcap", max(int(60 * scale), 1))
    libpcap, limit = _libpcap(small, few), _empty_loop(few // 32, few / 1e6)
    for name, fields, _ in forms:
        ours = _ours(small, few, 32, fields=fields)
        yield Comparison(f"{name}, batches of 32", UNIT, ours, "pcapy-ng", libpcap, 1, limit)
        ours = _in_graph(tfe.PcapDataset(small, 32, fields=fields), few)
        yield Comparison(f"{name}, batches of 32 in a graph", UNIT, ours, "pcapy-ng", libpcap, 1)

    name, ours = forms[0][0], _ours(path, count)
    scapy = Contestant(lambda: _read_with_scapy(small), few / 1e6)
    yield Comparison(name, UNIT, ours, "scapy's RawPcapReader", scapy)
    yield Comparison(
        name, UNIT, ours, "dpkt", Contestant(lambda: _read_with_dpkt(small), few / 1e6)
    )
    if python := os.environ.get("TFE_TFIO_PYTHON"):
        yield Comparison(name, UNIT, ours, "tensorflow-io", _tensorflow_io(python, small, few))
    if wanted("packets from gzip"):
        with small.open("rb") as source, gzip.open(packed, "wb", compresslevel=6) as output:
            shutil.copyfileobj(source, output)
        _check_against_libpcap(packed, small)
        unpacking = Contestant(lambda: _read_with_dpkt(packed, True), few / 1e6)
        yield Comparison("packets from gzip", UNIT, _ours(packed, few), "dpkt over gzip", unpacking)
    if wanted("training on packets"):
        yield _training(small, few)
