"""The chart of the ratios that have a target."""

from __future__ import annotations

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.results import Results

_MET, _MISSED = "#2b6cb0", "#c9822b"


def draw(results: Results, path: Path) -> None:
    """Draws a bar for each row whose target is above 1 or missed, or else for every row."""
    rows = [row for table in results.tables.values() for row in table.rows]
    rows = [row for row in rows if (row.target or 0) > 1 or row.too_slow] or rows
    figure = Figure(figsize=(9, 1.2 + 0.3 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for place, row in enumerate(rows):
        axes.barh(place, row.ratio - 1, 0.7, left=1, color=_MISSED if row.too_slow else _MET)
        axes.annotate(
            f"{row.ratio:.{0 if row.ratio >= 20 else 1}f}x {row.peer_name}",
            (max(row.ratio, row.target or 1), place),
            xytext=(6, 0),
            textcoords="offset points",
            va="center",
            fontsize=9,
        )
        if row.target:
            axes.vlines(row.target, place - 0.45, place + 0.45, color="black")
    ends = [1.0, *(row.ratio for row in rows), *(row.target or 1 for row in rows)]
    ticks = [tick for tick in (1, 3, 10, 30, 100, 300) if tick < 5 * max(ends)]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.set_xlim(min(ends), 5 * max(ends))
    axes.minorticks_off()
    axes.set_yticks(range(len(rows)), [row.name for row in rows], fontsize=9)
    axes.invert_yaxis()
    axes.set_xlabel("Speed as a multiple of the peer's. A black line marks the target.")
    axes.spines[["top", "right"]].set_visible(False)
    # The same figures give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "speed", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
