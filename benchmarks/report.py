"""Puts the figures of a run into docs/speed.md, and its chart into docs/speed.svg."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.chart import draw
from benchmarks.results import DEFAULT_FOLDER, Results, Row

BEGIN, END = "<!-- Written by benchmarks/report.py. -->", "<!-- End of the figures. -->"

# Heading, and width on a terminal. A negative width aligns to the left.
_COLUMNS = (
    ("Workload", -50),
    ("Unit", -11),
    ("1 thread", 8),
    ("2 threads", 9),
    ("Peer", -24),
    ("Its rate", 8),
    ("Ratio", 7),
    ("Target", 12),
    ("Share of limit", -20),
    ("Peak MB", 7),
)
HEADINGS = [heading for heading, _ in _COLUMNS]


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def cells(row: Row) -> list[str]:
    """Returns the text under each of `HEADINGS`."""
    target = share = memory = ""
    if row.target is not None:
        target = f"{row.target:.3g}x {'MISSED' if row.too_slow else 'met'}"
    if row.limit_rate is not None:
        share = f"{_figure(100 * row.rate / row.limit_rate)}% of {row.limit_name}"
    if row.memory is not None:
        memory = f"{row.memory:.0f}"
    if row.peer_memory is not None:
        memory += f" against {row.peer_memory:.0f}{', GROWS' if row.too_large else ''}"
    if row.most_memory is not None:
        memory += f" of {row.most_memory:.0f}{', TOO MUCH' if row.too_large else ''}"
    ours = [row.name, row.unit, _figure(row.one_thread_rate), _figure(row.rate)]
    peer = [row.peer_name, _figure(row.peer_rate)]
    return [*ours, *peer, f"{_figure(row.ratio)}x", target, share, memory]


def terminal_line(texts: Sequence[str]) -> str:
    """Aligns the cells of a row."""
    return "  ".join(
        text.ljust(-width) if width < 0 else text.rjust(width)
        for text, (_, width) in zip(texts, _COLUMNS, strict=True)
    ).rstrip()


def markdown(results: Results) -> str:
    """Returns the machine, and a section for each subject."""
    scale = "" if results.scale == 1 else f"\nInput sizes were multiplied by {results.scale:g}."
    lines = [f"Machine: {results.machine}.", f"Medians of {results.runs} runs.{scale}"]
    rule = ["---" if width < 0 else "--:" for _, width in _COLUMNS]
    for table in results.tables.values():
        lines += ["", f"## {table.title}", "", table.description, ""]
        lines += [f"| {' | '.join(row)} |" for row in (HEADINGS, rule, *map(cells, table.rows))]
    return "\n".join(lines) + "\n"


def publish(results: Results, docs: Path) -> None:
    """Rewrites the marked part of speed.md in `docs`, and the chart beside it."""
    page = docs / "speed.md"
    before, _, rest = page.read_text().partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise ValueError(f"{page} lacks the lines {BEGIN} and {END}")
    page.write_text(f"{before}{BEGIN}\n\n{markdown(results)}\n{END}{after}")
    draw(results, docs / "speed.svg")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    parser.add_argument("json", nargs="?", type=Path, default=DEFAULT_FOLDER / "speed.json")
    publish(Results.load(parser.parse_args().json), Path(__file__).parent.parent / "docs")
