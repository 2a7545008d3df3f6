"""Gives SIGINT its usual meaning while an op waits for a stream.

Python runs a signal's handler only once the op has returned, so the kernel gives up its wait with
an error. The handler would then run while TensorFlow builds that error, which loses whatever the
handler raises.
"""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf


class _Postponed(list[Any]):
    """A handler that notes its calls."""

    def __call__(self, *arguments: Any) -> None:
        self.append(arguments)


def interrupt_ends_wait() -> bool:
    """Whether the kernel should give up. Under a handler that returns, a plain loop would fail."""
    handler = signal.getsignal(signal.SIGINT)
    return handler is signal.default_int_handler or isinstance(handler, _Postponed)


@contextlib.contextmanager
def _handler_postponed() -> Iterator[None]:
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    calls = _Postponed()
    signal.signal(signal.SIGINT, calls)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        for arguments in calls:
            handler(*arguments)


def patiently(get_next: Callable[[], Any]) -> Any:
    """Returns the next element. After SIGINT it runs the handler, and if that returns waits on."""
    while True:
        with _handler_postponed():
            try:
                return get_next()
            except tf.errors.CancelledError as error:
                if "SIGINT ended the wait" not in error.message:
                    raise
