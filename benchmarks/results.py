"""Measuring one row, and the JSON file that holds the rows of a run."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from benchmarks import machine
from benchmarks.timing import Comparison, alternate

VERSION = 1
DEFAULT_FOLDER = Path(__file__).parent.parent / "dist" / "speed"


@dataclass
class Row:
    """The figures of a `Comparison`. Rates are in `unit`, and memory is in MB."""

    name: str
    unit: str
    rate: float
    peer_name: str
    peer_rate: float
    target: float | None = None
    limit_name: str | None = None
    limit_rate: float | None = None
    one_thread_rate: float | None = None
    memory: float | None = None
    peer_memory: float | None = None
    extra_memory: float | None = None
    most_memory: float | None = None

    @property
    def ratio(self) -> float:
        """How many times as fast as the peer we are."""
        return self.rate / self.peer_rate

    @property
    def too_slow(self) -> bool:
        """Whether the ratio is below its target."""
        return self.target is not None and self.ratio < self.target

    @property
    def too_large(self) -> bool:
        """Whether the memory is more than is allowed, by itself or beside the peer's."""
        if self.memory is not None and self.most_memory is not None:
            return self.memory > self.most_memory
        if self.memory is None or self.peer_memory is None or self.extra_memory is None:
            return False
        return self.memory > self.peer_memory + self.extra_memory


def measure(comparison: Comparison, runs: int, quick: bool) -> Row:
    """Times a workload. `quick` leaves out the one-thread rate and the memory."""
    ours, limit = comparison.ours, comparison.limit
    rates = alternate([ours, comparison.peer, *([limit.contestant] if limit else [])], runs)
    row = Row(
        comparison.name,
        comparison.unit,
        rates[0],
        comparison.peer_name,
        rates[1],
        comparison.target,
    )
    if limit:
        row.limit_name, row.limit_rate = limit.name, rates[2]
    if quick:
        return row
    with machine.confined_to(1):
        [row.one_thread_rate] = alternate([ours], min(runs, 3), warm_up=0)
    row.memory, row.most_memory = machine.peak_memory(ours.run), comparison.most_memory
    if comparison.extra_memory is not None:
        row.peer_memory = machine.peak_memory(comparison.peer.run)
        row.extra_memory = comparison.extra_memory
    return row


@dataclass
class Table:
    """The rows of one subject."""

    title: str
    description: str
    rows: list[Row] = field(default_factory=list)

    def put(self, row: Row) -> None:
        """Adds a row, in place of an earlier measurement of it."""
        for i, old in enumerate(self.rows):
            if (old.name, old.peer_name) == (row.name, row.peer_name):
                self.rows[i] = row
                return
        self.rows.append(row)


@dataclass
class Results:
    """A run: where and how it was made, and a table for each subject."""

    machine: str
    runs: int
    scale: float
    tables: dict[str, Table] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        """Writes JSON."""
        stored: dict[str, Any] = {"version": VERSION} | asdict(self)
        for subject, table in self.tables.items():
            for row, fields in zip(table.rows, stored["tables"][subject]["rows"], strict=True):
                fields["ratio"] = row.ratio
        path.write_text(json.dumps(stored, indent=2) + "\n")

    @classmethod
    def load(cls, path: Path) -> Results:
        """Reads what `save` wrote."""
        stored = json.loads(path.read_text())
        if stored.pop("version", None) != VERSION:
            raise ValueError(f"{path} does not hold benchmark results of version {VERSION}")
        for subject, table in stored["tables"].items():
            rows = [Row(**{k: v for k, v in r.items() if k != "ratio"}) for r in table.pop("rows")]
            stored["tables"][subject] = Table(**table, rows=rows)
        return cls(**stored)
