"""What a job pays before it is under way.

For a cold cache, `posix_fadvise` drops the files from memory before each pass. The peer reads the
same cold files into a small buffer. A virtual disk may have a cache of its own.

The next rows start a new Python, and end at its first batch of small records. Their peer imports
TensorFlow and takes one batch of a `TFRecordDataset`, unparsed.

The last rows open a dataset of 64 records with 5,000 keys, and read it as one batch. Their peer is
`parse_example`. Nearly all the time of both tf.data sides goes into tracing a function with an
argument or a result for each key.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

import tensorflow_ext as tfe
from benchmarks import limits
from benchmarks.records import large_samples, small_samples
from benchmarks.timing import Comparison, Contestant, Seconds, drain, timed, wanted
from benchmarks.traffic import write_capture

TITLE = "Cold starts"
_SIDES = {"tf.data": "tfe", "NumPy": "tfe.numpy"}


def _cold(name: str, dataset: Any, files: list[Path]) -> Comparison:
    def from_disk(work: Callable[[], object]) -> Seconds:
        for path in files:
            with path.open("rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return timed(work)

    size = sum(path.stat().st_size for path in files) / 1e6
    ours = Contestant(partial(from_disk, partial(drain, dataset)), size)
    peer = Contestant(partial(from_disk, limits.reading(files, size).contestant.run), size)
    return Comparison(name, "MB/s", ours, "read(), cold", peer)


def _new_process(code: str, path: Path) -> Contestant:
    command = [sys.executable, "-c", f"import os, sys; {code}; os._exit(0)", str(path)]
    return Contestant(partial(subprocess.run, command, check=True, capture_output=True), 60)


def _first_batches(name: str, path: Path) -> Iterator[Comparison]:
    (part,) = path.glob("*.tfrecord")
    stock = "import tensorflow as tf; next(iter(tf.data.TFRecordDataset(sys.argv[1]).batch(256)))"
    for side, module in _SIDES.items():
        code = f"import tensorflow_ext as tfe; next(iter({module}.RecordDataset(sys.argv[1], 256)))"
        ours = _new_process(code, path)
        yield Comparison(f"{name}, {side}", "a minute", ours, "stock", _new_process(stock, part))


def _many_keys(name: str, path: Path, count: int) -> Iterator[Comparison]:
    keys = [f"key{i}" for i in range(count)]
    tfe.write_records(path, ({key: row + i for i, key in enumerate(keys)} for row in range(64)))
    files = list(map(str, path.glob("*.tfrecord")))
    layout = dict.fromkeys(keys, tf.io.FixedLenFeature([], tf.int64))

    def stock() -> Any:
        batches = tf.data.TFRecordDataset(files).batch(64)
        return list(batches.map(partial(tf.io.parse_example, features=layout)))

    def ours(source: Any) -> Any:
        return list(source(path, 64))

    (expected,) = stock()
    for side, source in zip(_SIDES, (tfe.RecordDataset, tfe.numpy.RecordDataset), strict=True):
        (found,) = ours(source)
        assert all(np.array_equal(found[key], expected[key]) for key in keys)
        sides = Contestant(partial(ours, source), 60), Contestant(stock, 60)
        yield Comparison(f"{name}, {side}", "a minute", sides[0], "stock", sides[1])


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    if wanted(name := "packets decoded, cold cache"):
        write_capture(path := folder / "cold.pcap", int(500_000 * scale))
        yield _cold(name, tfe.PcapDataset(path, 4096, fields=["src_ip", "dst_port"]), [path])
    if wanted(name := "large records, shuffled, cold cache"):
        tfe.write_records(path := folder / "large", large_samples(int(320 * scale)), progress=False)
        yield _cold(name, tfe.RecordDataset(path, 16, shuffle=True), [*path.glob("*.tfrecord")])
    name = "from import to the first batch"
    if wanted(*(f"{name}, {side}" for side in _SIDES)):
        tfe.write_records(path := folder / "small", small_samples(1000), progress=False)
        yield from _first_batches(name, path)
    if wanted(*(f"5,000 keys, {side}" for side in _SIDES)):
        yield from _many_keys("5,000 keys", folder / "wide", max(int(5000 * scale), 1))
