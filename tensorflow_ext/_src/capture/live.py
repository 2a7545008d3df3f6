"""Live capture: a thread copies an interface's packets into a FIFO that the kernels read."""

from __future__ import annotations

import contextlib
import errno
import os
import select
import sys
import tempfile
import threading
import time
from collections.abc import Iterator

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.capture.device import Device

_STEP_SECONDS = 0.02
_RECORDS_AT_ONCE = 256
# How long a reader gets, at the end, to take what has been captured.
_GRACE_SECONDS = 1.0


def _warn(message: str) -> None:
    print(f"tensorflow-ext: {message}", file=sys.stderr, flush=True)


def _wait(target: Device | int, event: int) -> None:
    poller = select.poll()
    poller.register(target, event)
    poller.poll(_STEP_SECONDS * 1000)


class LiveCapture(os.PathLike[str]):
    """What `sniff` gives: the `filenames` of one capture source.

    Attributes:
        dropped: Packets that the kernel had no room for, because they were not read in time.
    """

    def __init__(self, device: Device, path: str, count: int | None) -> None:
        self.dropped = 0
        self._device = device
        self._path = path
        self._left = checks.INT64_MAX if count is None else count
        self._stopped_at: float | None = None
        self._is_taken = False
        self._error: Exception | None = None
        self._next_report = 0.0
        os.mkfifo(path, 0o600)
        self._thread = threading.Thread(target=self._run, name="tfe.sniff", daemon=True)
        self._thread.start()

    def __fspath__(self) -> str:
        if self._is_taken or self._stopped_at is not None:
            raise ValueError("a live capture is read by one dataset, once, inside its `with` block")
        return self._path

    def stop(self) -> None:
        """Ends the capture, from any thread. The dataset delivers what it has, and ends."""
        if self._stopped_at is None:
            self._stopped_at = time.time()

    def _finish(self) -> None:
        self.stop()
        self._thread.join()
        if self._error is not None:
            raise self._error

    def _run(self) -> None:
        try:
            pipe = self._connect()
            if pipe is not None:
                with contextlib.ExitStack() as stack:
                    stack.callback(os.close, pipe)
                    self._copy(pipe)
        except BrokenPipeError:
            pass  # The iterator is gone.
        except Exception as error:
            self._error = error
        finally:
            # Whoever has opened the FIFO by now sees its end, and nobody can open it later.
            last_writer = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
            os.unlink(self._path)
            os.close(last_writer)

    def _connect(self) -> int | None:
        while True:
            was_stopped = self._stopped_at is not None
            try:
                pipe = os.open(self._path, os.O_WRONLY | os.O_NONBLOCK)
            except OSError as error:
                if error.errno != errno.ENXIO:  # No reader yet.
                    raise
            else:
                self._is_taken = True
                return pipe
            if was_stopped:
                return None
            time.sleep(_STEP_SECONDS / 4)

    def _has_been_stopped_for(self, seconds: float) -> bool:
        return self._stopped_at is not None and time.time() - self._stopped_at > seconds

    def _copy(self, pipe: int) -> None:
        fits = self._write(pipe, self._device.file_header())
        while fits and self._left > 0:
            # The kernel hands packets over a few milliseconds late.
            is_last = self._has_been_stopped_for(_STEP_SECONDS)
            records = self._device.records(min(self._left, _RECORDS_AT_ONCE))
            self._left -= len(records)
            fits = self._write(pipe, b"".join(records))
            if time.monotonic() >= self._next_report:
                self._report_drops()
            if len(records) < _RECORDS_AT_ONCE:
                if is_last:
                    break
                _wait(self._device, select.POLLIN)
        if self._left > 0:
            self._report_drops()

    def _write(self, pipe: int, data: bytes) -> bool:
        rest = memoryview(data)
        while rest:
            if self._has_been_stopped_for(_GRACE_SECONDS):
                _warn("sniff has ended with captured packets that the dataset did not take")
                return False
            try:
                rest = rest[os.write(pipe, rest) :]
            except BlockingIOError:
                _wait(pipe, select.POLLOUT)
        return True

    def _report_drops(self) -> None:
        before, self.dropped = self.dropped, self._device.dropped()
        self._next_report = time.monotonic() + 1
        if self.dropped > before:
            _warn(f"sniff has lost {self.dropped} packets, which came faster than they were read")


@contextlib.contextmanager
def sniff(
    interface: str,
    *,
    filter: str | None = None,
    count: int | None = None,
    promiscuous: bool = False,
) -> Iterator[LiveCapture]:
    """Captures on a network interface, for any capture source to read as its `filenames`.

    It needs scapy (the extra `live`), libpcap, and root or CAP_NET_RAW. The capture runs from the
    start of the `with` block. At its end, or at `stop()`, the dataset ends too.

    ```python
    with tfe.sniff("eth0", filter="udp") as live:
        for chunk in tfe.RtpAudioDataset(live, chunk_ms=20):
            ...
    ```

    Args:
        interface: Its name, or `"any"`.
        filter: A tcpdump expression, which runs in the operating system's kernel.
        count: End after so many packets.
        promiscuous: Also take frames that are addressed to other hosts, as on a mirror port.
    """
    if not isinstance(interface, str) or not isinstance(filter, str | None):
        raise TypeError(f"interface and filter must be strings, got {interface!r} and {filter!r}")
    limit = None if count is None else checks.integer("count", count, 1)
    device = Device(interface, filter, checks.flag("promiscuous", promiscuous))
    with contextlib.closing(device), tempfile.TemporaryDirectory(prefix="tfe-sniff-") as folder:
        capture = LiveCapture(device, os.path.join(folder, "live"), limit)
        try:
            yield capture
        finally:
            capture._finish()
