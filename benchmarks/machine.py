"""The processors and the memory of this process, on Linux."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import os
import platform
import re
from collections.abc import Callable, Iterator
from pathlib import Path

# The targets are stated for this many hardware threads.
THREADS = 2


def _confine(processors: list[int]) -> None:
    # A thread inherits the mask of the one that starts it.
    for thread in os.listdir("/proc/self/task"):
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), processors)


@contextlib.contextmanager
def confined_to(count: int) -> Iterator[None]:
    """Runs every thread of the process, old or new, on `count` hardware threads."""
    allowed = sorted(os.sched_getaffinity(0))
    _confine(allowed[:count])
    try:
        yield
    finally:
        _confine(allowed)


def _status_megabytes(key: str) -> float:
    kibibytes = re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return int(kibibytes) * 1024 / 1e6


def peak_memory(run: Callable[[], object]) -> float | None:
    """Returns the MB that a call adds to the resident set at its peak, if the system tells."""
    gc.collect()
    # Freed memory that the allocator has kept would be used again unseen.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    try:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    except OSError:
        return None
    before = _status_megabytes("VmRSS")
    run()
    return max(_status_megabytes("VmHWM") - before, 0)


def describe() -> str:
    """Names the hardware and the software."""
    import tensorflow as tf

    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} threads of {(models or [platform.machine()])[0]}, "
        f"{len(tf.config.list_physical_devices('GPU')) or 'no'} GPU, "
        f"Python {platform.python_version()}, TensorFlow {tf.__version__}"
    )
