"""How a record directory changes so that no crash leaves it half right.

Writers work in the hidden folder `.unfinished`, which holds for each part:

    NAME.lock     locked while its writer lives; left behind if it did not finish
    NAME.json     its receipt: a manifest of the files that it finished
    NAME.append   if the part is meant to be added to the dataset, and not to replace it
    NAME-TOKEN-NUMBER.tfrecord, and their indexes

Sealing moves the files out and then replaces the manifest, which is the one moment at which the
dataset changes. The random token keeps new names from colliding with the old data, which is
deleted only afterwards. Each step can be repeated after a crash.
"""

from __future__ import annotations

import contextlib
import errno
import fcntl
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.record import manifest
from tensorflow_ext._src.record.manifest import Manifest
from tensorflow_ext.errors import DamagedDataError, DataError

PART_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)
# Only files with such names are ever deleted.
_OUR_FILE = re.compile(
    r"\.*(?P<part>\w.*)-[0-9a-f]{12}-\d{5,}\.tfrecord(\.index)?(\.\d+\.partial)?"
)
_SOLE_PART = "part"


class Claim:
    """The right to write one part of a directory."""

    def __init__(self, folder: Path, part: str | None, overwrite: bool, append: bool) -> None:
        self._folder = folder
        self._append = append
        self._staging = folder / manifest.STAGING
        self._sole = part is None
        self._part = part or _SOLE_PART
        # Not from `random`, which users seed.
        self._token = os.urandom(6).hex()
        self._lock_path = self._staging / f"{self._part}.lock"
        self._receipt_path = self._staging / f"{self._part}.json"
        folder.mkdir(parents=True, exist_ok=True)
        _sync(folder.parent)
        with _exclusive(folder):
            self._check_free(overwrite)
            self._staging.mkdir(exist_ok=True)
            self._lock = self._lock_path.open("w")
            _try_lock(self._lock.fileno())
            marker = self._lock_path.with_suffix(".append")
            if append and not self._sole:
                marker.touch()
            else:
                marker.unlink(missing_ok=True)
            _sync(self._staging)
            _sync(folder)
            self._remove_unfinished_files()

    def _check_free(self, overwrite: bool) -> None:
        sealed = _sealed(self._folder)
        rivals = {
            path.stem: path.suffix
            for path in (*self._staging.glob("*.lock"), *_receipts(self._folder, sealed))
            if self._sole or path.stem == self._part
        }
        for part in (*rivals, _SOLE_PART):
            if _is_locked(self._staging / f"{part}.lock"):
                raise FileExistsError(
                    errno.EEXIST, f"{self._folder}: part {part!r} is being written"
                )
        remedy = "pass overwrite=True"
        if sealed is not None and not self._append:
            taken, remedy = "a dataset is there", "pass overwrite=True or append=True"
        elif finished := [part for part, suffix in rivals.items() if suffix == ".json"]:
            taken = f"part {finished[0]!r} is there, waiting for merge_records"
            if self._append:
                remedy = f"call that, or delete {self._staging / finished[0]}.json"
        elif sealed is not None:
            taken = ""
        else:
            # Beside a staging folder, files named like ours are what a crash left.
            crashed = self._staging.exists()
            others = [
                path.name
                for path in self._folder.glob("[!.]*.tfrecord*")
                if not (crashed and _OUR_FILE.fullmatch(path.name))
            ]
            taken = f"{others[0]} is there" if others else ""
            if self._append:
                remedy = "only a directory with a manifest takes an append"
        if taken and not overwrite:
            raise FileExistsError(errno.EEXIST, f"{self._folder}: {taken}; {remedy}")
        if self._sole:
            for part in rivals.keys() - {self._part}:
                # A marker in its place, so that the rest cannot be merged as if it were all.
                (self._staging / f"{part}.lock").touch()

    def _remove_unfinished_files(self) -> None:
        receipt = manifest.read(str(self._receipt_path))
        _remove_files(self._staging, keep=receipt, part=self._part)

    def file_path(self, number: int) -> Path:
        """Returns where to write a file of this part."""
        return self._staging / f"{self._part}-{self._token}-{number:05}.tfrecord"

    def finish(self, receipt: Manifest) -> None:
        """Declares the part complete. If it is the only one, seals the dataset."""
        with _exclusive(self._folder), contextlib.closing(self._lock):
            if self._sole:
                stored = _sealed(self._folder) if self._append else None
                if stored is not None and not receipt.num_records:
                    _clean_up(self._folder, stored)
                else:
                    _seal(self._folder, _extended(stored, [("the new samples", receipt)]))
                return
            _write_atomically(self._receipt_path, receipt.encode())
            self._remove_unfinished_files()
            self._lock_path.unlink()
            _sync(self._staging)

    def abandon(self) -> None:
        """Frees the space that the part took. The marker stays, unless old data does."""
        with (
            contextlib.suppress(OSError, DataError),
            contextlib.closing(self._lock),
            _exclusive(self._folder),
        ):
            self._remove_unfinished_files()
            sealed = _sealed(self._folder)
            if self._sole and sealed is not None and not _receipts(self._folder, sealed):
                _remove_files(self._folder, keep=sealed)
                shutil.rmtree(self._staging)


def merge(folder: Path, expected: Sequence[str] | None, append: bool) -> Manifest:
    """Seals the finished parts of a directory as its dataset, or adds them to it."""
    staging = folder / manifest.STAGING
    with _exclusive(folder):
        sealed = _sealed(folder)
        for lock in sorted(staging.glob("*.lock")):
            failed = f"did not finish; run it again, or delete {lock} to go on without it"
            state = "is still at work" if _is_locked(lock) else failed
            raise DamagedDataError(
                f"{folder}: the dataset is unfinished: the writer of part {lock.stem!r} {state}"
            )
        paths = sorted(_receipts(folder, sealed), key=lambda path: _natural_order(path.stem))
        if not paths and sealed is not None:
            _clean_up(folder, sealed)
            return sealed
        found = [path.stem for path in paths]
        if not paths or (expected is not None and set(found) != set(expected)):
            wanted = "some parts" if expected is None else f"the parts {list(expected)}"
            raise DamagedDataError(
                f"{folder}: the dataset is unfinished: expected {wanted}, found {found}"
            )
        receipts = [(f"part {path.stem!r}", _read_receipt(path)) for path in paths]
        if sealed and not append and any(path.with_suffix(".append").exists() for path in paths):
            raise ValueError(
                f"{folder}: parts were written with append=True, and this would replace the"
                " dataset by them; pass append=True"
            )
        merged = _extended(sealed if append else None, receipts)
        _seal(folder, merged)
        return merged


def _extended(stored: Manifest | None, receipts: list[tuple[str, Manifest]]) -> Manifest:
    return manifest.joined(([("the dataset", stored)] if stored else []) + receipts)


def _seal(folder: Path, merged: Manifest) -> None:
    staging = folder / manifest.STAGING
    for part in merged.files:
        for name in _stored_names(part.name):
            with contextlib.suppress(FileNotFoundError):  # Moved by an attempt that crashed.
                (staging / name).rename(folder / name)
        if native.file_size(os.fsencode(folder / part.name)) != part.bytes:
            raise DamagedDataError(f"{folder}: {part.name} is missing or has changed its size")
    _sync(folder)
    _write_atomically(folder / manifest.NAME, merged.encode(), via=staging)
    _clean_up(folder, merged)


def _clean_up(folder: Path, sealed: Manifest) -> None:
    _remove_files(folder, keep=sealed)
    # Last: while it is there, readers refuse the files that the manifest does not list.
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(folder / manifest.STAGING)
    _sync(folder)


def _sealed(folder: Path) -> Manifest | None:
    path = folder / manifest.NAME
    sealed = manifest.read(str(path))
    if sealed is None and path.exists():
        raise FileExistsError(errno.EEXIST, f"{path} belongs to another program")
    return sealed


def _read_receipt(path: Path) -> Manifest:
    receipt = manifest.read(str(path))
    if receipt is None:
        raise DamagedDataError(f"{path}: the receipt is damaged")
    return receipt


def _receipts(folder: Path, sealed: Manifest | None) -> list[Path]:
    """Returns the receipts that wait to be merged. Those that a crash left after sealing go."""
    published = set(sealed.files if sealed else ())
    waiting = []
    for path in (folder / manifest.STAGING).glob("*.json"):
        if published.intersection(_read_receipt(path).files):
            path.unlink()
        else:
            waiting.append(path)
    return waiting


def _stored_names(name: str) -> tuple[str, str]:
    return name, native.index_path_beside(os.fsencode(name))


def _remove_files(folder: Path, keep: Manifest | None, part: str | None = None) -> None:
    kept = {name for file in (keep.files if keep else ()) for name in _stored_names(file.name)}
    for path in folder.iterdir():
        match = _OUR_FILE.fullmatch(path.name)
        if match and path.name not in kept and part in (None, match["part"]):
            path.unlink()


def _natural_order(name: str) -> list[int | str]:
    return [int(text) if i % 2 else text for i, text in enumerate(re.split(r"(\d+)", name))]


def _write_atomically(path: Path, content: bytes, via: Path | None = None) -> None:
    partial = (via or path.parent) / f".{path.name}.partial"
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
    _sync(path.parent)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _sync(folder: Path) -> None:
    try:
        with _opened(folder) as descriptor:
            os.fsync(descriptor)
    except OSError as error:
        # Some file systems cannot sync a directory, and a parent may not be ours to read.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EACCES):
            raise


def _try_lock(descriptor: int, mode: int = fcntl.LOCK_EX | fcntl.LOCK_NB) -> bool:
    """Returns False if someone else holds the lock. Where there are no locks, nobody does."""
    try:
        fcntl.flock(descriptor, mode)
    except BlockingIOError:
        return False
    except OSError as error:
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EBADF):
            raise
    return True


def _is_locked(path: Path) -> bool:
    try:
        with _opened(path) as descriptor:
            return not _try_lock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False


@contextlib.contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    """Lets one process at a time begin, finish or merge."""
    with _opened(folder) as descriptor:
        _try_lock(descriptor, fcntl.LOCK_EX)
        yield
