"""What `tfe.numpy` and the writers raise. tf.data sources and ops raise `tf.errors`."""

from __future__ import annotations

import errno
import os


class DataError(ValueError):
    """A file is intact but cannot be used: of another kind, say, or of a newer version."""


class DamagedDataError(DataError):
    """A file is damaged or cut, or a dataset is unfinished."""


class NoFilesError(FileNotFoundError, ValueError):
    """A name matches no file, which also makes it a bad argument."""


def os_error(number: int, message: str) -> OSError:
    """Returns the subclass of OSError for an errno."""
    return NoFilesError(number, message) if number == errno.ENOENT else OSError(number, message)


def describe(error: BaseException) -> str:
    """Returns an exception's message without Python's "[Errno 2]"."""
    if isinstance(error, OSError) and error.strerror:
        name = "" if error.filename is None else f"{os.fsdecode(error.filename)}: "
        return name + error.strerror
    return str(error)
