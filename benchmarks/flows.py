"""500,000 TCP packets in 10,000 flows become statistics and the first 10 packets of each.

NFStream runs with `statistical_analysis`, `splt_analysis=10` and no dissection, and chooses its own
number of processes. The row of hello fields adds all four to 20,000 connections of 10 packets, half
of them TLS and half QUIC, with each hello in two packets. The row of open flows has a packet for
each of a million, so its peak memory is what they cost.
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
from benchmarks.timing import Comparison, Contestant, Seconds, drain, wanted
from benchmarks.traffic import write_capture, write_hellos, write_syns

TITLE = "Flows"
UNIT = "M packets/s"
HELLOS = "flows with the hello fields"
OPEN_FLOWS = "a million open flows"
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


def _reading(path: Path, packets: int, batch: int = 4096, **options: Any) -> Contestant:
    dataset = tfe.FlowDataset(path, batch, **options)
    return Contestant(lambda: drain(dataset), packets / 1e6)


def _column(path: Path, name: str, **options: Any) -> Any:
    batches = tfe.numpy.FlowDataset(path, 4096, fields=[name], **options)
    return np.concatenate([batch[name] for batch in batches])


def _hellos(path: Path, connections: int) -> Comparison:
    count = write_hellos(path, connections)
    names = sorted(_column(path, "server_name"))
    assert names == sorted(b"host%d.example" % i for i in range(connections))
    named = _reading(path, count, fields=[*CHECKED, "server_name", "alpn", "ja3", "ja4"])
    return Comparison(HELLOS, UNIT, named, "without them", _reading(path, count, fields=CHECKED))


def _open_flows(path: Path, count: int) -> Comparison:
    write_syns(path, count)
    reasons = _column(path, "end_reason")
    assert reasons.tolist() == [tfe.FlowEnd.END_OF_INPUT] * count
    few = _reading(path, count, max_flows=1000)
    return Comparison(OPEN_FLOWS, UNIT, _reading(path, count), "1,000 open", few)


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    count = int(500_000 * scale)
    path = folder / "flows.pcap"
    write_capture(path, count, max(count // 50, 1))
    (whole,) = tfe.FlowDataset(path, count, fields=CHECKED)
    ours = sorted(zip(*(whole[name].numpy().tolist() for name in CHECKED), strict=True))
    np.testing.assert_allclose(ours, sorted(_nfstream(path)[1]), rtol=1e-9)

    def flows(batch: int) -> Contestant:
        return _reading(path, count, batch, first_packets=10)

    peer = Contestant(lambda: Seconds(_nfstream(path)[0]), count / 1e6)
    limit = limits.reading(path, count / 1e6)
    yield Comparison("flows", UNIT, flows(4096), "NFStream", peer, target=50, limit=limit)
    yield Comparison("flows, batches of 32", UNIT, flows(32), "NFStream", peer, target=1)

    cic = {"profile": "cicflowmeter"}
    for ours_name, name in (("PSH Flag Count", "psh_packets"), ("FIN Flag Count", "fin_packets")):
        assert _column(path, ours_name, **cic).sum() == _column(path, f"bidirectional_{name}").sum()
    profiled = _reading(path, count, profile="cicflowmeter")
    yield Comparison("flows, CICFlowMeter's columns", UNIT, profiled, "NFStream", peer, target=30)
    if wanted(HELLOS):
        yield _hellos(folder / "hellos.pcap", max(int(20_000 * scale), 2))
    if wanted(OPEN_FLOWS):
        yield _open_flows(folder / "syns.pcap", int(1_000_000 * scale))
