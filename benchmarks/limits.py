"""Rates that a reader cannot beat, measured in the same run as the reader."""

from __future__ import annotations

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.machine import THREADS
from benchmarks.timing import Contestant, Limit, Seconds, timed

_CHUNK = 256 << 10


def reading(paths: Path | Iterable[Path], amount: float) -> Limit:
    """`read()` of cached files into a small reused buffer, with the chunks dealt to two threads.

    `amount` is what the files hold, as in our side's `Contestant`.
    """
    files = [paths] if isinstance(paths, Path) else list(paths)

    def read_share(thread: int) -> None:
        buffers = [bytearray(_CHUNK)]
        for path in files:
            with path.open("rb", buffering=0) as file:
                for offset in range(thread * _CHUNK, path.stat().st_size, THREADS * _CHUNK):
                    os.preadv(file.fileno(), buffers, offset)

    def run() -> None:
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(read_share, range(THREADS)))

    return Limit("read()", Contestant(run, amount))


def copying(size: int, amount: float) -> Limit:
    """One copy of `size` bytes between reused buffers, for input that is already in memory."""
    source, target = np.ones(size, np.uint8), np.ones(size, np.uint8)
    return Limit("memcpy", Contestant(lambda: np.copyto(target, source), amount))


def writing(path: Path, size: int, amount: float) -> Limit:
    """`write()` of `size` bytes into a new file, and `fsync()`."""
    chunk = memoryview(np.random.default_rng(0).bytes(_CHUNK))

    def write() -> None:
        with path.open("wb") as file:
            for offset in range(0, size, _CHUNK):
                file.write(chunk[: size - offset])
            file.flush()
            os.fsync(file.fileno())

    def run() -> Seconds:
        seconds = timed(write)
        path.unlink()
        return seconds

    return Limit("write()", Contestant(run, amount))
