"""Prints each workload's speed as a ratio to a peer in the same run."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

from benchmarks import packets, records, scaling, sparse_text
from benchmarks.timing import median_rates

SUBJECTS = {"packets": packets, "text": sparse_text, "records": records, "scaling": scaling}


def main() -> int:
    """Returns 1 if a ratio is below its target."""
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("subjects", nargs="*", help=f"any of {', '.join(SUBJECTS)} (default: all)")
    parser.add_argument("--runs", type=int, default=7, help="timed runs of each side (default: 7)")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the input sizes")
    options = parser.parse_args()
    if unknown := set(options.subjects) - SUBJECTS.keys():
        parser.error(f"unknown subject: {', '.join(sorted(unknown))}")
    missed = False
    print(f"{'workload':40}{'unit':13}{'ours':>9}{'peer':>9}{'ratio':>9}  {'target':12}peer")
    for subject in options.subjects or SUBJECTS:
        with tempfile.TemporaryDirectory() as folder:
            for each in SUBJECTS[subject].comparisons(Path(folder), options.scale):
                ours, peer = median_rates(each, options.runs)
                verdict = ""
                if each.target is not None:
                    met = ours / peer >= each.target
                    verdict = f"{each.target:g}x {'met' if met else 'MISSED'}"
                    missed |= not met
                print(
                    f"{each.name:40}{each.unit:13}{ours:9.2f}{peer:9.2f}{ours / peer:8.2f}x"
                    f"  {verdict:12}{each.peer_name}",
                    flush=True,
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
