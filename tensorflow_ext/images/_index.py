"""Lists the image files under some roots, and caches the list. The guide has the format.

The cache holds each directory's listing with a stamp. Opening costs one `stat` a directory, and
only one whose stamp has changed is listed again.
"""

from __future__ import annotations

import errno
import hashlib
import itertools
import json
import os
import struct
import time
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tensorflow_ext._src.base.local_files import replace_file, user_cache
from tensorflow_ext.errors import DamagedDataError, DataError

CACHE_MODES = ("writeonce", "overwrite", "nocache", "readonly")
_MAGIC = b"TFEXTIMG"
_VERSION = 1
_HEADER = struct.Struct("<8sIIQ")
_EXTENSIONS = (
    *(b".bmp", b".gif", b".jfif", b".jpe", b".jpeg", b".jpg", b".png", b".webp"),
    # These need Pillow, and some a plugin of it. Without that they are reported, not overlooked.
    *(b".avif", b".heic", b".heif", b".jp2", b".jxl", b".pbm", b".pgm", b".ppm", b".tif", b".tiff"),
)
# Some file systems keep times to two seconds, so a younger stamp can outlast a change.
_SETTLED_NS = 2 * 10**9


@dataclass(frozen=True)
class Listing:
    """What one directory holds. `images` has a NUL after each name."""

    images: bytes
    folders: list[str]
    stamp: list[int] | None = field(compare=False)


# By the number of the root and the path below it, parents first, and sorted.
Listings = dict[tuple[int, str], Listing]


def list_images(roots: Sequence[str], mode: str, path: Path | None) -> Listings:
    """Returns what the roots hold now, and reads or writes the cache as `mode` says."""
    if mode == "nocache":
        return _scan(roots, {})
    if path is None:
        key = hashlib.sha256(b"\0".join(map(os.fsencode, roots))).hexdigest()[:32]
        path = user_cache("images") / f"{key}.index"
    cached = _read_cache(path, mode)
    listings = _scan(roots, cached)
    if mode == "readonly":
        for number, below in (*listings, *cached):
            if listings.get((number, below)) != cached.get((number, below)):
                changed = os.path.join(roots[number], below) if number < len(roots) else "roots"
                raise DataError(f"{path} is stale: {changed} has changed, and cache='readonly'")
    elif listings != cached or any(listings[key].stamp != cached[key].stamp for key in cached):
        try:
            replace_file(path, *_encode(listings))
        except OSError as error:
            if mode == "overwrite":
                raise
            warnings.warn(f"the list of images is not cached: {error}", stacklevel=3)
    return listings


def _scan(roots: Sequence[str], cached: Listings) -> Listings:
    listings: Listings = {}

    def visit(number: int, below: str, ancestors: frozenset[tuple[int, int]]) -> None:
        path = os.path.join(roots[number], below)
        now, status = time.time_ns(), os.stat(path)
        if (identity := (status.st_dev, status.st_ino)) in ancestors:
            raise OSError(errno.ELOOP, "a link leads to a folder above it", path)
        stamp = [status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
        listing = cached.get((number, below))
        if listing is None or listing.stamp != stamp:
            listing = _list(path, stamp if now - status.st_ctime_ns > _SETTLED_NS else None)
        listings[number, below] = listing
        for folder in listing.folders:
            visit(number, os.path.join(below, folder), ancestors | {identity})

    for number in range(len(roots)):
        visit(number, "", frozenset())
    return listings


def _list(path: str, stamp: list[int] | None) -> Listing:
    images, folders = [], []
    with os.scandir(os.fsencode(path)) as entries:
        for entry in entries:
            name = entry.name
            if name.startswith(b".") or name == b"__MACOSX":
                continue
            if entry.is_dir():
                folders.append(os.fsdecode(name))
            elif name.lower().endswith(_EXTENSIONS):
                images.append(name)
    return Listing(b"\0".join([*sorted(images), b""]), sorted(folders), stamp)


def _encode(listings: Listings) -> tuple[bytes, bytes]:
    rows = [[*key, each.stamp, each.folders, len(each.images)] for key, each in listings.items()]
    table = json.dumps(rows).encode()
    body = b"".join([table, *(each.images for each in listings.values())])
    return _HEADER.pack(_MAGIC, _VERSION, zlib.crc32(body), len(table)), body


def _read_cache(path: Path, mode: str) -> Listings:
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        if mode == "readonly":
            raise FileNotFoundError(
                errno.ENOENT, "no cache for cache='readonly'", str(path)
            ) from None
        return {}
    if not _MAGIC.startswith(content[: len(_MAGIC)]):
        raise DataError(f"{path} is not a cache of images; choose another cache_path")
    try:
        return {} if mode == "overwrite" else _decode(path, content)
    except DamagedDataError:
        if mode == "readonly":
            raise
        return {}


def _decode(path: Path, content: bytes) -> Listings:
    damaged = DamagedDataError(f"{path}: the cache is damaged")
    if len(content) < _HEADER.size:
        raise damaged
    _, version, crc, table_size = _HEADER.unpack_from(content)
    if version > _VERSION:
        raise DataError(f"{path} has version {version}; upgrade, or pass cache='overwrite'")
    if zlib.crc32(memoryview(content)[_HEADER.size :]) != crc:
        raise damaged
    try:
        rows = json.loads(content[_HEADER.size : _HEADER.size + table_size])
    except ValueError:
        raise damaged from None
    starts = itertools.accumulate((row[-1] for row in rows), initial=_HEADER.size + table_size)
    return {
        (number, below): Listing(content[start : start + size], folders, stamp)
        for (number, below, stamp, folders, size), start in zip(rows, starts, strict=False)
    }
