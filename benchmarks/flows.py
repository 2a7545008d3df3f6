"""500,000 TCP packets in 10,000 flows become statistics and the first 10 packets of each.

NFStream runs with `statistical_analysis`, `splt_analysis=10` and no dissection, and chooses its own
number of processes.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import tensorflow_ext as tfe
from benchmarks import limits
from benchmarks.timing import Comparison, Contestant, Seconds, drain
from benchmarks.traffic import write_capture

TITLE = "Flows"
UNIT = "M packets/s"
CHECKED = [
    "src_port",
    "dst_port",
    "src2dst_bytes",
    "dst2src_psh_packets",
    "bidirectional_stddev_ps",
]

# NFStream forks, which a process with TensorFlow's threads must not. Its start-up is not timed.
NFSTREAM = """
import json, sys, time
from nfstream import NFStreamer
start = time.perf_counter()
flows = list(NFStreamer(sys.argv[1], statistical_analysis=True, splt_analysis=10, n_dissections=0))
seconds = time.perf_counter() - start
print(json.dumps([seconds, [[getattr(flow, name) for name in sys.argv[2:]] for flow in flows]]))
"""


def _nfstream(path: Path) -> Any:
    command = [sys.executable, "-c", NFSTREAM, str(path), *CHECKED]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    count = int(500_000 * scale)
    path = folder / "flows.pcap"
    write_capture(path, count, max(count // 50, 1))
    (whole,) = tfe.FlowDataset(path, count, fields=CHECKED)
    ours = sorted(zip(*(whole[name].numpy().tolist() for name in CHECKED), strict=True))
    np.testing.assert_allclose(ours, sorted(_nfstream(path)[1]), rtol=1e-9)

    def flows(batch: int) -> Contestant:
        dataset = tfe.FlowDataset(path, batch, first_packets=10)
        return Contestant(lambda: drain(dataset), count / 1e6)

    peer = Contestant(lambda: Seconds(_nfstream(path)[0]), count / 1e6)
    limit = limits.reading(path, count / 1e6)
    yield Comparison("flows", UNIT, flows(4096), "NFStream", peer, target=25, limit=limit)
    yield Comparison("flows, batches of 32", UNIT, flows(32), "NFStream", peer, target=1)
