"""Keeps what was fetched in `cache_dir`. docs/formats.md has the layout."""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
import threading
import warnings
from collections.abc import Callable
from pathlib import Path

from tensorflow_ext._src.base.local_files import replace_file

PIECE = 2**20


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]


class CachedFile:
    """One version of a remote file, of which any pieces may be on the disk."""

    def __init__(self, cache_dir: str, url: str, version: str, size: int) -> None:
        self._folder = Path(cache_dir, "remote1", _digest(url), _digest(version))
        self._size = size
        # So that two threads that want parts of one piece fetch it once.
        self._locks: dict[int, threading.Lock] = {}

    def read(self, offset: int, size: int, fetch: Callable[[int, int], bytes]) -> bytes:
        """Returns a range. `fetch(start, end)` is asked for the pieces that are not there."""
        end = offset + size
        numbers = range(offset // PIECE, (end - 1) // PIECE + 1)
        with contextlib.ExitStack() as held:
            parts = {}
            for number in numbers:
                held.enter_context(self._locks.setdefault(number, threading.Lock()))
                parts[number] = self._stored(number, offset, end)
            while missing := [number for number in numbers if parts[number] is None]:
                run = [number for i, number in enumerate(missing) if number == missing[0] + i]
                for number, piece in self._fetched(run, fetch).items():
                    parts[number] = piece[max(offset - number * PIECE, 0) : end - number * PIECE]
        return b"".join(parts[number] or b"" for number in numbers)

    def _stored(self, number: int, offset: int, end: int) -> bytes | None:
        start = number * PIECE
        with contextlib.suppress(OSError), (self._folder / str(number)).open("rb", 0) as file:
            if os.fstat(file.fileno()).st_size == min(PIECE, self._size - start):
                first, last = max(offset, start), min(end, start + PIECE)
                content = os.pread(file.fileno(), last - first, first - start)
                return content if len(content) == last - first else None
        return None

    def _fetched(self, run: list[int], fetch: Callable[[int, int], bytes]) -> dict[int, bytes]:
        start = run[0] * PIECE
        content = fetch(start, min((run[-1] + 1) * PIECE, self._size))
        first = 0 if len(content) == self._size else run[0]
        pieces = {
            first + at // PIECE: content[at : at + PIECE] for at in range(0, len(content), PIECE)
        }
        try:
            if not self._folder.exists():
                for outdated in set(self._folder.parent.glob("*")) - {self._folder}:
                    shutil.rmtree(outdated, ignore_errors=True)
            for number, piece in pieces.items():
                replace_file(self._folder / str(number), piece)
        except OSError as error:
            cache_dir = self._folder.parents[2]
            warnings.warn(f"{cache_dir}: cannot add to the cache: {error.strerror}", stacklevel=1)
        return pieces
