"""Tries a request again after a failure that may pass."""

from __future__ import annotations

import errno
import itertools
import random
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from tensorflow_ext._src.remote.secrets import scrubbed

Answer = TypeVar("Answer")

# Seconds before each new attempt, at most. They add up to half a minute.
PAUSES = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 8.0, 16.0)
# Not `random`'s own generator, which users seed.
_JITTER = random.SystemRandom()


def attempted(request: Callable[[], Answer], url: str, options: Mapping[str, Any]) -> Answer:
    """Returns what `request` does, or raises an OSError that names `url` and no secret."""
    for attempt in itertools.count():
        try:
            return request()
        except MemoryError:
            raise
        except Exception as error:
            number, cause = _diagnosis(error)
        if number != errno.EIO or attempt == len(PAUSES):
            break
        time.sleep(PAUSES[attempt] * _JITTER.uniform(0.5, 1))
    tries = f" (tried {attempt + 1} times)" if attempt else ""
    # Outside the handler, so that the library's error is not chained to ours.
    raise OSError(number, f"{url}: {scrubbed(cause, options)}{tries}")


def _diagnosis(error: BaseException) -> tuple[int, str]:
    """Returns an errno, which is EIO if the failure may pass, and the cause in words."""
    if type(error) is FileNotFoundError and str(error).startswith(("http://", "https://")):
        # Whatever goes wrong over HTTP, fsspec says that the file is missing.
        error = error.__cause__ or error
    status = getattr(error, "status", None)
    if isinstance(error, FileNotFoundError) or status in (404, 410):
        return errno.ENOENT, "no such file"
    if isinstance(status, int):
        if status in (401, 403):
            return errno.EACCES, f"access is denied, with HTTP status {status}"
        is_final = 400 <= status < 500 and status not in (408, 425, 429)
        return errno.EINVAL if is_final else errno.EIO, f"HTTP status {status}"
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, PermissionError) or "Credentials" in type(error).__name__:
        return errno.EACCES, cause
    is_mistake = isinstance(error, ValueError | TypeError | NotImplementedError)
    return errno.EINVAL if is_mistake else errno.EIO, cause
