"""Finds, downloads and unpacks the files of one dataset."""

from __future__ import annotations

import errno
import os
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path

from tensorflow_ext._src.base.local_files import user_cache
from tensorflow_ext.datasets import _archives, _catalogue
from tensorflow_ext.datasets._archives import Members
from tensorflow_ext.datasets._catalogue import File
from tensorflow_ext.errors import DamagedDataError


class DatasetFiles:
    """`listed` has the files in the catalogue's order. None is fetched before it is asked for."""

    def __init__(
        self,
        name: str,
        data_dir: str | os.PathLike[str] | None,
        *,
        download: bool,
        mirror: str | None,
        progress: bool,
    ) -> None:
        self.listed = _catalogue.FILES[name]
        self._name, self._download, self._mirror, self._progress = name, download, mirror, progress
        root = user_cache("datasets") if data_dir is None else Path(data_dir).expanduser()
        holds_all = all(_find(root, file) or file.optional for file in self.listed)
        self.folder = root if holds_all and not (root / name).is_dir() else root / name

    def is_unpacked(self, file: File) -> bool:
        """Whether what the file unpacks to is there."""
        return file.unpacked is not None and (self.folder / file.unpacked).exists()

    def path(self, file: File) -> Path:
        """Returns where the file is, or what it was unpacked to."""
        found = _find(self.folder, file)
        if found is None:
            return self._fetch(file)
        if found.name == file.name and file.hashes and not _has_known_hash(found, file):
            warnings.warn(
                f"{found} is not the published file of {self._name}: its hash differs. It is used"
                " all the same; delete it to get the published one.",
                stacklevel=1,
            )
        return found

    def unpacked(self, file: File, arrange: Callable[[Members], Members] | None = None) -> Path:
        """Returns the folder of an archive's content."""
        target = self.folder / str(file.unpacked)
        if not target.exists():
            _archives.unpack(self.path(file), target, arrange)
        return target

    def require(self, *files: File) -> None:
        """Raises now if one of the files can never be had, rather than after hours of work."""
        for file in files:
            if _find(self.folder, file) is None:
                self._url_to_fetch(file)

    def _url(self, file: File) -> str | None:
        address = self._mirror or file.address
        return address and f"{address.rstrip('/')}/{file.name}"

    def _url_to_fetch(self, file: File) -> str:
        url = self._url(file)
        if url is None:
            raise self._missing(file, "it is given out only after registration at image-net.org")
        if not self._download:
            raise self._missing(file, "download=False")
        return url

    def _fetch(self, file: File) -> Path:
        url = self._url_to_fetch(file)
        import pooch
        import requests

        known_hash = file.hashes[0] if file.hashes else None
        downloader = pooch.HTTPDownloader(progressbar=self._progress, chunk_size=1 << 18)
        try:
            path = Path(pooch.retrieve(url, known_hash, file.name, self.folder, None, downloader))
        except requests.RequestException as error:
            raise self._missing(file, f"the download failed ({error})") from None
        except ValueError as error:
            raise DamagedDataError(f"{url} is not the published file: {error}") from None
        if path.suffix == ".zip" and not zipfile.is_zipfile(path):
            # Without a hash, a page that says the file is gone would be kept for good.
            path.unlink()
            raise self._missing(file, f"{url} is not a zip file")
        return path

    def _missing(self, needed: File, reason: str) -> FileNotFoundError:
        # Without an address, optional files are listed too: one errand should get them all.
        lines = [
            f"\n  {file.name}"
            + (f" from {url}" if (url := self._url(file)) else "")
            + (f" (or unpacked, as {file.unpacked})" if file.unpacked else "")
            for file in self.listed
            if _find(self.folder, file) is None
            and (file == needed or not file.optional or file.address is None)
        ]
        return FileNotFoundError(
            errno.ENOENT,
            f"{self._name} needs {needed.name}, and {reason}."
            f" Put these files in {self.folder}:{''.join(lines)}"
            "\nA copy from elsewhere will do, and mirror= names another address to fetch from.",
        )


def _find(folder: Path, file: File) -> Path | None:
    paths = (folder / name for name in (file.name, file.unpacked) if name)
    return next((path for path in paths if path.exists()), None)


def _has_known_hash(path: Path, file: File) -> bool:
    import pooch

    algorithm, _, _ = file.hashes[0].rpartition(":")
    digest = pooch.file_hash(str(path), algorithm or "sha256")
    return any(known.rpartition(":")[2] == digest for known in file.hashes)
