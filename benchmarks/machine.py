"""The processors and the memory of this process, on Linux."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import os
import platform
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

# The targets are stated for this many hardware threads.
THREADS = 2

_LIBC = ctypes.CDLL(None)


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


class _HeapFacts(ctypes.Structure):
    """glibc's `struct mallinfo2`."""

    _fields_ = (("numbers", ctypes.c_size_t * 10),)


def _heap_megabytes() -> float:
    """Returns what malloc has handed out, or 0 without glibc 2.33."""
    mallinfo2 = getattr(_LIBC, "mallinfo2", None)
    if mallinfo2 is None:
        return 0
    mallinfo2.restype = _HeapFacts
    numbers = mallinfo2().numbers
    mapped, in_arenas = numbers[4], numbers[7]
    return int(mapped + in_arenas) / 1e6


def peak_memory(run: Callable[[], object]) -> float | None:
    """Returns the MB that a call adds at its peak, or None if the system does not tell.

    That is the growth of the resident set, or of the heap in use if that is more: malloc keeps some
    freed memory resident, and its reuse would go unseen.
    """
    gc.collect()
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)
    try:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    except OSError:
        return None
    resident, heap, ended = _status_megabytes("VmRSS"), [_heap_megabytes()], threading.Event()

    def watch_heap() -> None:
        while not ended.wait(0.002):
            heap.append(_heap_megabytes())

    watcher = threading.Thread(target=watch_heap)
    watcher.start()
    try:
        run()
    finally:
        ended.set()
        watcher.join()
    return max(_status_megabytes("VmHWM") - resident, max(heap) - heap[0])


def describe() -> str:
    """Names the hardware and the software."""
    import tensorflow as tf

    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} threads of {(models or [platform.machine()])[0]}, "
        f"{len(tf.config.list_physical_devices('GPU')) or 'no'} GPU, "
        f"Python {platform.python_version()}, TensorFlow {tf.__version__}"
    )
