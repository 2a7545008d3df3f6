"""Records of 20 KB come from a web server on loopback, shuffled in blocks, in batches of 64.

Our side waits 30 ms for each reply, and the peer is the same epoch from the same server without the
delay. The server is a Python process, and shares the cores with the reader. The data is 500 MB, and
an epoch's peak memory must stay within `shuffle_bytes`, which is 268 MB by default.
"""

from __future__ import annotations

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import tensorflow_ext as tfe
from benchmarks.timing import Comparison, Contestant, drain, wanted

TITLE = "Remote files"

_NAME = "shuffled records, 30 ms a request"
_RECORD_BYTES = 20_000
_SHUFFLE_BYTES = 2**28
# The first part of a request's path is its delay in milliseconds.
_SERVER = """
import http.server, pathlib, sys, time

class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        _, delay, *name = self.path.split("/")
        time.sleep(int(delay) / 1000)
        path = pathlib.Path(sys.argv[1], *name)
        size = path.stat().st_size if path.is_file() else 0
        first, last = map(int, self.headers.get("Range", f"bytes=0-{size or 1}")[6:].split("-"))
        count = min(last + 1, size) - first
        self.send_response_only(404 if not size else 206 if "Range" in self.headers else 200)
        self.send_header("Content-Length", count)
        self.end_headers()
        if self.command == "GET" and count:
            with path.open("rb") as file:
                self.connection.sendfile(file, first, count)

    do_HEAD = do_GET

http.server.ThreadingHTTPServer.request_queue_size = 256
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
"""


@contextlib.contextmanager
def _serving(folder: Path) -> Iterator[str]:
    with subprocess.Popen(
        [sys.executable, "-c", _SERVER, folder], stdout=subprocess.PIPE
    ) as server:
        try:
            assert server.stdout is not None
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.terminate()


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields a shuffled epoch with and without latency."""
    if not wanted(_NAME):
        return
    count = max(int(25_000 * scale), 100)
    random = np.random.default_rng(0)
    samples = (
        {"i": i, "x": random.integers(0, 256, _RECORD_BYTES, np.uint8)} for i in range(count)
    )
    tfe.write_records(folder / "remote", samples, max_file_bytes=2**27, overwrite=True)
    with _serving(folder) as address:
        far, near = (
            tfe.RecordDataset(
                f"{address}/{delay}/remote", 64, shuffle=True, shuffle_bytes=_SHUFFLE_BYTES
            )
            for delay in (30, 0)
        )
        orders = [np.concatenate([batch["i"] for batch in each]).tolist() for each in (far, near)]
        assert orders[0] == orders[1]
        assert sorted(orders[0]) == list(range(count))
        megabytes = count * _RECORD_BYTES / 1e6
        yield Comparison(
            _NAME,
            "MB/s",
            Contestant(partial(drain, far), megabytes),
            "no delay",
            Contestant(partial(drain, near), megabytes),
            target=0.7,
            most_memory=_SHUFFLE_BYTES / 1e6,
        )
