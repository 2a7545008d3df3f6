"""Measures each workload beside a peer, and writes the figures as JSON, Markdown and a chart."""

from __future__ import annotations

import argparse
import importlib
import inspect
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from benchmarks import chart, machine, report, timing
from benchmarks.results import DEFAULT_FOLDER, Results, Row, Table, measure

_ALIASES = {"text": "sparse_text"}
# Subjects that are not named here follow these, and scaling comes last.
_ORDER = ["packets", "flows", "calls", "sparse_text", "clicks", "tables", "table_blocks", "records"]


def find_subjects() -> list[str]:
    """Returns the modules that define `comparisons`, without importing them and their peers."""
    sources = Path(__file__).parent.glob("*.py")
    names = {path.stem for path in sources if "\ndef comparisons(" in path.read_text()}
    rest = sorted(names - set(_ORDER), key=lambda name: (name == "scaling", name))
    return [name for name in _ORDER if name in names] + rest


def _parse_arguments() -> argparse.Namespace:
    known = find_subjects()
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("subjects", nargs="*", help=f"any of {', '.join(known)} (default: all)")
    add("--only", action="append", default=[], metavar="TEXT", help="rows with TEXT in their name")
    add("--quick", action="store_true", help="leave out the one-thread rate and the memory")
    add("--runs", type=int, default=5, help="timed runs of each side (default: 5)")
    add("--scale", type=float, default=1.0, help="multiplies the input sizes")
    add("--output", type=Path, default=DEFAULT_FOLDER, help="a folder (default: dist/speed)")
    add("--merge", action="store_true", help="keep that folder's rows, unless measured again")
    options = parser.parse_args()
    options.subjects = [_ALIASES.get(name, name) for name in options.subjects] or known
    if unknown := set(options.subjects) - set(known):
        parser.error(f"unknown subject: {', '.join(sorted(unknown))}")
    if options.runs < 1 or not options.scale > 0:
        parser.error("--runs and --scale must be positive")
    return options


def _measure_subject(subject: str, options: argparse.Namespace, results: Results) -> Iterator[Row]:
    module = importlib.import_module(f"benchmarks.{subject}")
    title = getattr(module, "TITLE", subject.replace("_", " ").capitalize())
    earlier = results.tables[subject].rows if subject in results.tables else []
    table = Table(title, inspect.getdoc(module) or "", earlier)
    with tempfile.TemporaryDirectory() as folder:
        for comparison in module.comparisons(Path(folder), options.scale):
            if timing.wanted(comparison.name):
                row = measure(comparison, options.runs, options.quick)
                table.put(row)
                results.tables[subject] = table
                yield row


def _run(options: argparse.Namespace) -> int:
    stored = options.output / "speed.json"
    options.output.mkdir(parents=True, exist_ok=True)
    results = Results(machine.describe(), options.runs, options.scale)
    if options.merge and stored.exists():
        results.tables = Results.load(stored).tables
    print(results.machine, report.terminal_line(report.HEADINGS), sep="\n", flush=True)
    rows, failed = [], False
    for subject in options.subjects:
        start = time.monotonic()
        try:
            for row in _measure_subject(subject, options, results):
                print(report.terminal_line(report.cells(row)), flush=True)
                rows.append(row)
                results.save(stored)
        except Exception:  # The other subjects are still worth their minutes.
            traceback.print_exc()
            failed = True
        print(f"({subject} took {time.monotonic() - start:.0f} s)", flush=True)
    if not rows:
        print("No workload was measured.", file=sys.stderr)
        return 1
    (options.output / "speed.md").write_text(report.markdown(results))
    chart.draw(results, options.output / "speed.svg")
    print(f"Wrote speed.json, speed.md and speed.svg into {options.output}")
    return int(failed or any(row.too_slow or row.too_large for row in rows))


def main() -> int:
    """Returns 1 if a target is missed or a subject fails."""
    options = _parse_arguments()
    timing.selection[:] = options.only
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    # Before TensorFlow is imported, so that it sizes its pools to match.
    with machine.confined_to(machine.THREADS):
        return _run(options)


if __name__ == "__main__":
    sys.exit(main())
