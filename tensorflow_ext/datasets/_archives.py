"""Unpacks tar and zip files: regular files only, and none outside the target."""

from __future__ import annotations

import gzip
import shutil
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from tensorflow_ext._src.base.local_files import building_in
from tensorflow_ext._src.base.progress import progress_bar
from tensorflow_ext.errors import DamagedDataError, DataError

Members = Iterator[tuple[PurePosixPath, IO[bytes]]]


def tar_members(file: IO[bytes]) -> Members:
    """Yields each file of a tar, plain or compressed. Its content lasts until the next."""
    with tarfile.open(fileobj=file) as tar:
        for member in tar:
            if member.isfile() and (content := tar.extractfile(member)) is not None:
                yield PurePosixPath(member.name), content
            elif not member.isdir():
                warnings.warn(
                    f"{member.name} is not unpacked: it is a link or a device", stacklevel=1
                )
        # tarfile takes a cut or damaged header for the end, and stops short of gzip's CRC.
        tar.fileobj.seek(tar.offset)
        if tar.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError(f"no end mark at byte {tar.offset}")
        while tar.fileobj.read(1 << 20):
            pass


def _zip_members(file: IO[bytes]) -> Members:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                with archive.open(member) as content:
                    yield PurePosixPath(member.filename), content


def unpack(archive: Path, target: Path, arrange: Callable[[Members], Members] | None) -> None:
    """Makes the folder `target` in one step. `arrange` may rename the members or open them up."""
    partial = target.with_name(f".{target.name}.partial")
    with building_in(target.parent):
        if target.exists():  # Another process was first.
            return
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        try:
            _extract(archive, partial, target.name, arrange)
            partial.rename(target)
        except (
            EOFError,
            gzip.BadGzipFile,
            tarfile.TarError,
            zipfile.BadZipFile,
            zlib.error,
        ) as bad:
            raise DamagedDataError(f"{archive} is damaged; delete or replace it: {bad}") from None
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _extract(
    archive: Path, folder: Path, top: str, arrange: Callable[[Members], Members] | None
) -> None:
    size = archive.stat().st_size
    with archive.open("rb") as file, progress_bar(None, archive.name, size, "B") as advance:
        members = _zip_members(file) if archive.suffix == ".zip" else tar_members(file)
        for name, content in arrange(members) if arrange else members:
            if name.is_absolute() or ".." in name.parts:
                raise DataError(f"{archive} is not unpacked: {name} would lie outside its folder")
            path = folder / (name.relative_to(top) if name.parts[:-1][:1] == (top,) else name)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as copy:
                shutil.copyfileobj(content, copy)
            advance(file.tell())
