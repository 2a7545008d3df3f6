"""Times two ways of doing the same work, alternately."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Contestant:
    """Something to time, and how much work one call does."""

    run: Callable[[], object]
    amount: float


@dataclass(frozen=True)
class Comparison:
    """A workload. Whoever makes one has checked that both sides give the same output."""

    name: str
    unit: str
    ours: Contestant
    peer_name: str
    peer: Contestant
    target: float | None = None


def drain(items: Iterable[Any]) -> object:
    """Takes every element, and returns the spent iterator.

    Destroying a tf.data iterator waits for the autotuner to wake, up to as long as the run took.
    Returning it moves that wait out of the timing, for either side.
    """
    iterator = iter(items)
    for _ in iterator:
        pass
    return iterator


def median_rates(comparison: Comparison, runs: int) -> tuple[float, float]:
    """Returns our rate and the peer's, each the median of `runs` after one run to warm up."""
    rates: tuple[list[float], list[float]] = ([], [])
    for _ in range(runs + 1):
        for contestant, own in zip((comparison.ours, comparison.peer), rates, strict=True):
            start = time.perf_counter()
            spent = contestant.run()
            own.append(contestant.amount / (time.perf_counter() - start))
            del spent
    return statistics.median(rates[0][1:]), statistics.median(rates[1][1:])
