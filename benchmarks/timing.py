"""What a subject module gives the benchmark program, and how that is timed.

A subject is any module of this package that defines `comparisons(folder, scale)`. That generator
writes its inputs into `folder`, with sizes multiplied by `scale`, checks that both sides give the
same output, and yields a `Comparison` for each row. A row is measured before the next is asked for.
The module's docstring is the text above its table in docs/speed.md, and its `TITLE` the heading.

A row calls each side about ten times, so a call should take between 0.05 and 0.5 seconds. A slow
peer can be given less input, since each side has its own `amount`.
"""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

# The texts given with --only.
selection: list[str] = []


@dataclass(frozen=True)
class Contestant:
    """Something to time, and how much work one call does, in the row's unit times seconds.

    If `run` returns a `Seconds`, that is taken in place of the clock.
    """

    run: Callable[[], object]
    amount: float


@dataclass(frozen=True)
class Seconds:
    """The time of a run that has timed itself."""

    value: float


@dataclass(frozen=True)
class Limit:
    """A part of the work that every reader must do. benchmarks/limits.py has the usual ones."""

    name: str
    contestant: Contestant


@dataclass(frozen=True)
class Comparison:
    """A workload. Whoever makes one has checked that both sides give the same output.

    Attributes:
        name: The row's label. With `peer_name` it is unique within its subject.
        unit: Of the rates, such as "MB/s".
        ours: Our side.
        peer_name: What it is compared with.
        peer: That side.
        target: The least ratio of our rate to the peer's. The chart has those above 1, and misses.
        limit: Timed in turn with both sides. Our rate is also given as a share of its rate.
        extra_memory: The most MB by which our peak memory may exceed the peer's.
        most_memory: The most MB that our peak memory may be.
    """

    name: str
    unit: str
    ours: Contestant
    peer_name: str
    peer: Contestant
    target: float | None = None
    limit: Limit | None = None
    extra_memory: float | None = None
    most_memory: float | None = None


def wanted(*names: str) -> bool:
    """Whether --only selects any of these rows. A subject may ask, to save making their input."""
    return not selection or any(
        text.lower() in name.lower() for text in selection for name in names
    )


def drain(items: Iterable[Any]) -> None:
    """Makes a whole pass, as an epoch does: from `iter()` until the iterator is dropped."""
    for _ in items:
        pass


def timed(work: Callable[[], object]) -> Seconds:
    """Times a part of a run, which can then tidy up at no cost."""
    start = time.perf_counter()
    work()
    return Seconds(time.perf_counter() - start)


def _rate(contestant: Contestant) -> float:
    start = time.perf_counter()
    spent = contestant.run()
    seconds = spent.value if isinstance(spent, Seconds) else time.perf_counter() - start
    return contestant.amount / seconds


def alternate(contestants: Sequence[Contestant], runs: int, warm_up: int = 1) -> list[float]:
    """Returns the median rate of each, over `runs` rounds after those to warm up."""
    rounds = [[_rate(each) for each in contestants] for _ in range(warm_up + runs)]
    return [statistics.median(rates) for rates in zip(*rounds[warm_up:], strict=True)]


def median_rates(comparison: Comparison, runs: int) -> tuple[float, float]:
    """Returns our rate and the peer's."""
    ours, peer = alternate([comparison.ours, comparison.peer], runs)
    return ours, peer
