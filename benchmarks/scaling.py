"""Each source on ten times the input, with itself on one time as the peer.

A ratio of 1 is linear growth, and 0.909 means eleven times as long. Peak memory may grow by 32 MB
at most, since the number of batches in flight depends on timing. The capture holds one-way G.711
calls of two seconds, 50 at a time.
"""

from __future__ import annotations

import itertools
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

import tensorflow_ext as tfe
from benchmarks.records import large_samples, small_samples
from benchmarks.timing import Comparison, Contestant, drain, wanted
from benchmarks.traffic import CALLS, PACKETS_A_CALL, write_calls

TITLE = "Ten times the input"

_LINES = 1000

# An input is made of equal blocks. This writes that many of them.
Write = Callable[[Path, int], object]


def _lines(pattern: str, pairs: int) -> Write:
    """Each line is a label, and then `pattern` filled with rising ids and with values."""

    def write(path: Path, blocks: int) -> None:
        random = np.random.default_rng(0)
        ids = random.integers(1, 1000, (_LINES, pairs)).cumsum(1)
        values = random.random(ids.shape)
        rows = ("".join(map(pattern.format, *row)) for row in zip(ids, values, strict=True))
        block = "".join(f"{i % 2}{row}\n" for i, row in enumerate(rows)).encode()
        with path.open("wb") as file:
            file.writelines(itertools.repeat(block, blocks))

    return write


def _records(samples: Callable[[int], Iterator[Any]], count: int) -> Write:
    block = list(samples(count))

    def write(path: Path, blocks: int) -> None:
        stream = itertools.chain.from_iterable(itertools.repeat(block, blocks))
        tfe.write_records(path, stream, overwrite=True, progress=False)

    return write


def _table(path: Path) -> Any:
    columns = {
        "label": tfe.columns.Number(0),
        "ids": tfe.columns.Hashed(list(range(1, 41, 2)), 10**6),
        "values": tfe.columns.Number(list(range(2, 41, 2))),
    }
    return tfe.TableDataset(path, columns, 4096)


def _size(path: Path) -> float:
    files = path.glob("*.tfrecord") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files) / 1e6


def _row(name: str, ten_times: Contestant, once: Contestant) -> Comparison:
    return Comparison(name, "MB/s", ten_times, "a tenth of it", once, 10 / 11, extra_memory=32)


def _reading(path: Path, source: Callable[[Path], Any], rows: int) -> Contestant:
    dataset = source(path)
    found = sum(tf.nest.flatten(batch)[0].shape[0] for batch in dataset)
    assert found == rows, f"{path.name}: {found} rows, not {rows}"
    return Contestant(partial(drain, dataset), _size(path))


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""

    def rows(
        write: Write, blocks: int, sources: dict[str, tuple[Callable[[Path], Any], int]]
    ) -> Iterator[Comparison]:
        """`sources` gives each row's dataset, and its number of elements in a block."""
        if not wanted(*sources):
            return
        once = max(int(blocks * scale), 1)
        with tempfile.TemporaryDirectory(dir=folder) as inputs:
            sizes = {Path(inputs, str(size)): size for size in (10 * once, once)}
            for path, size in sizes.items():
                write(path, size)
            for name, (source, each) in sources.items():
                if wanted(name):
                    yield _row(name, *(_reading(p, source, n * each) for p, n in sizes.items()))

    yield from rows(
        write_calls,
        40,
        {
            "PcapDataset": (lambda p: tfe.PcapDataset(p, 4096), CALLS * PACKETS_A_CALL),
            "FlowDataset": (lambda p: tfe.FlowDataset(p, 256, idle_timeout=10), CALLS),
        },
    )
    audio = {"RtpAudioDataset": (lambda p: tfe.RtpAudioDataset(p, 16, idle_timeout=1), CALLS)}
    yield from rows(write_calls, 10, audio)
    yield from rows(_lines(",{:x},{:.6f}", 20), 60, {"TableDataset": (_table, _LINES)})
    libsvm = {"LibsvmDataset": (lambda p: tfe.LibsvmDataset(p, 10**6, 4096), _LINES)}
    yield from rows(_lines(" {}:{:.6f}", 20), 60, libsvm)
    write_small = _records(small_samples, 1000)
    yield from rows(
        write_small,
        40,
        {
            "RecordDataset": (lambda p: tfe.RecordDataset(p, 256), 1000),
            "RecordDataset, shuffled": (lambda p: tfe.RecordDataset(p, 256, shuffle=True), 1000),
        },
    )
    large = {"RecordDataset, large records": (lambda p: tfe.RecordDataset(p, 16), 16)}
    yield from rows(_records(large_samples, 16), 10, large)

    def writing(blocks: int) -> Contestant:
        path = folder / f"written{blocks}"
        write_small(path, blocks)
        return Contestant(partial(write_small, path, blocks), _size(path))

    if wanted("write_records"):
        blocks = max(int(12 * scale), 1)
        yield _row("write_records", writing(10 * blocks), writing(blocks))
