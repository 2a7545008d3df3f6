"""Ten times the records against the same work on one time. A ratio of 1 is linear growth."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path

import tensorflow_ext as tfe
from benchmarks.records import small_samples
from benchmarks.timing import Comparison, Contestant, drain


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    samples = list(small_samples(1000))
    few = int(40_000 * scale)

    def writing(count: int) -> Contestant:
        def run() -> None:
            stream = itertools.islice(itertools.cycle(samples), count)
            tfe.write_records(folder / str(count), stream, overwrite=True, progress=False)

        return Contestant(run, count / 1e3)

    def reading(count: int, shuffle: bool) -> Contestant:
        dataset = tfe.RecordDataset(folder / str(count), 256, shuffle=shuffle)
        assert dataset.num_records == count
        return Contestant(lambda: drain(dataset), count / 1e3)

    unit, peer = "k records/s", "ours, on a tenth"
    yield Comparison("10x records: writing", unit, writing(10 * few), peer, writing(few))
    for name, shuffle in (("reading", False), ("reading shuffled", True)):
        ten_times, once = reading(10 * few, shuffle), reading(few, shuffle)
        yield Comparison(f"10x records: {name}", unit, ten_times, peer, once)
