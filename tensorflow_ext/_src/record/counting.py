"""Looks at record files when a dataset is made: how many records, and how they can be shuffled."""

from __future__ import annotations

import contextvars
import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.record.record_files import RecordFile
from tensorflow_ext.errors import DataError

Fact = TypeVar("Fact")
# A file, and the index that the user named for it or b"".
Indexed = tuple[RecordFile, bytes]


def for_each(
    look: Callable[[RecordFile, bytes], Fact], files: Sequence[Indexed], *, remote: bool
) -> list[Fact]:
    """Returns what `look` says of each file. Remote files are looked at side by side."""
    if not remote:
        return [look(*each) for each in files]
    pool = ThreadPoolExecutor(32)
    try:
        # The context says which store is meant.
        tasks = [functools.partial(look, *each) for each in files]
        futures = [pool.submit(contextvars.copy_context().run, task) for task in tasks]
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


def blocks(files: Sequence[Indexed], *, remote: bool, needs_positions: str) -> str | None:
    """Returns the core's option `blocks` for a shuffle: None to permute single records.

    Every worker must come to the same answer, so an index in the user's cache does not count.
    `needs_positions` names what rules blocks out, if anything does.
    """
    if remote and not needs_positions and not all(for_each(_has_own_index, files, remote=True)):
        return "files"
    problem = next(filter(None, for_each(_why_not_seekable, files, remote=remote)), None)
    if problem and needs_positions:
        raise DataError(f"{problem}, or shuffle without {needs_positions}")
    return "files" if problem else "runs" if remote and not needs_positions else None


def _has_own_index(file: RecordFile, index: bytes) -> bool:
    return bool(index) or native.exists(
        os.fsencode(native.index_path_beside(os.fsencode(file.path)))
    )


def _why_not_seekable(file: RecordFile, _: bytes) -> str | None:
    try:
        native.check_seekable(os.fsencode(file.path))
    except FileNotFoundError:  # Reading reports it.
        return None
    except DataError as error:
        return str(error)
    return None


def count(
    file: RecordFile, index: bytes, reporter: native.Reporter, *, needed: bool
) -> tuple[int, bool]:
    """Returns a file's number of records or -1, and whether to announce it as the length.

    A file that is known to be damaged has no length, because Keras would stop at it and so never
    meet the error.
    """
    path = os.fsencode(file.path)
    size = native.file_size(path)
    if file.records is not None and (file.has_manifest or file.is_listed):
        return file.records, size is not None and file.size in (None, size)
    if needed or file.records is not None:
        # The recipe's count is tied to no file size, so it is checked by counting.
        counted, intact = native.count_records(path, index, reporter)
        listed = counted if file.records is None else file.records
        return listed, intact and listed == counted
    indexed, _ = native.find_index(path, index)
    return -1 if indexed is None else indexed, True
