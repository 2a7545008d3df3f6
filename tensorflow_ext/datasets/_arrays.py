"""The datasets that are published as arrays, and are held in memory."""

from __future__ import annotations

import gzip
import math
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.sampling.data_source import DataSource
from tensorflow_ext.datasets._files import DatasetFiles
from tensorflow_ext.errors import DamagedDataError, DataError

_DIGITS = list("0123456789")
_CLOTHES = [
    *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
    *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
]


def _labelled(images: Any, labels: Any, classes: Sequence[str], path: Path) -> tuple[Any, Any]:
    if len(images) != len(labels) or not len(labels):
        raise DataError(f"{path}: {len(labels)} labels for {len(images)} images")
    if labels.max() >= len(classes):
        raise DataError(f"{path}: label {labels.max()}, but there are {len(classes)} classes")
    return images, labels.astype(np.int64)


def _joined(parts: Sequence[tuple[Any, Any]]) -> tuple[Any, ...]:
    return tuple(np.concatenate(arrays) for arrays in zip(*parts, strict=True))


def _read_idx(path: Path, rank: int) -> Any:
    """Two zero bytes, the type (8 is uint8), the rank, big-endian sizes, and then the values."""
    content = path.read_bytes()
    try:
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DamagedDataError(f"{path}: {error}") from None
    start = 4 + 4 * rank
    if content[:4] != bytes([0, 0, 8, rank]) or len(content) < start:
        raise DataError(f"{path} is not an IDX file of bytes with {rank} dimensions")
    shape = struct.unpack_from(f">{rank}I", content, 4)
    if len(content) - start != math.prod(shape):
        raise DamagedDataError(f"{path}: {len(content) - start} bytes for the shape {shape}")
    return np.frombuffer(content, np.uint8, offset=start).reshape(shape)


def _idx_source(files: DatasetFiles, classes: list[str]) -> DataSource:
    paths = [files.path(file) for file in files.listed]
    train, test = (
        _labelled(_read_idx(images, 3)[..., None], _read_idx(labels, 1), classes, labels)
        for images, labels in (paths[:2], paths[2:])
    )
    return DataSource(train, test=test, classes=classes)


def mnist(files: DatasetFiles) -> DataSource:
    """Handwritten digits, 28 x 28 x 1."""
    return _idx_source(files, _DIGITS)


def fashion_mnist(files: DatasetFiles) -> DataSource:
    """Clothes, 28 x 28 x 1."""
    return _idx_source(files, _CLOTHES)


def _read_cifar(path: Path, labels: int, chosen: int, classes: list[str]) -> tuple[Any, Any]:
    """A record is a byte for each label, and then the red, the green and the blue plane."""
    content, size = np.fromfile(path, np.uint8), labels + 3 * 32 * 32
    if len(content) % size:
        raise DamagedDataError(f"{path}: {len(content)} bytes are no whole records of {size}")
    records = content.reshape(-1, size)
    images = records[:, labels:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
    return _labelled(images, records[:, chosen], classes, path)


def cifar10(files: DatasetFiles) -> DataSource:
    """Objects of 10 kinds, 32 x 32 x 3."""
    folder = files.unpacked(files.listed[0])
    classes = (folder / "batches.meta.txt").read_text().split()
    names = [*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin"]
    *train, test = (_read_cifar(folder / name, 1, 0, classes) for name in names)
    return DataSource(_joined(train), test=test, classes=classes)


def cifar100(files: DatasetFiles, *, coarse: bool = False) -> DataSource:
    """Objects of 100 kinds, or of their 20 groups, 32 x 32 x 3."""
    kind, chosen = ("coarse", 0) if checks.flag("coarse", coarse) else ("fine", 1)
    folder = files.unpacked(files.listed[0])
    classes = (folder / f"{kind}_label_names.txt").read_text().split()
    train, test = (_read_cifar(folder / f"{n}.bin", 2, chosen, classes) for n in ("train", "test"))
    return DataSource(train, test=test, classes=classes)


def read_matlab(path: Path, names: Sequence[str], **options: Any) -> list[Any]:
    """Returns some variables of a .mat file."""
    import scipy.io

    with path.open("rb") as file:
        try:
            variables = scipy.io.loadmat(file, **options)
        except (scipy.io.matlab.MatReadError, IndexError, OSError, ValueError, zlib.error) as error:
            raise DamagedDataError(f"{path} is damaged, or no MATLAB file: {error}") from None
    if missing := [name for name in names if name not in variables]:
        raise DataError(f"{path} has no variable {missing[0]}")
    return [variables[name] for name in names]


def _read_svhn(path: Path) -> tuple[Any, Any]:
    """`X` is [height, width, channel, image], and `y` has 10 for the digit 0."""
    images, labels = read_matlab(path, ["X", "y"])
    if images.shape[:-1] != (32, 32, 3) or images.dtype != np.uint8:
        raise DataError(f"{path}: X is {images.dtype} {images.shape}, not uint8 (32, 32, 3, n)")
    if not np.isin(labels, range(1, 11)).all():
        raise DataError(f"{path}: y has labels outside 1 to 10")
    return _labelled(images.transpose(3, 0, 1, 2), labels.ravel() % 10, _DIGITS, path)


def svhn(files: DatasetFiles, *, extra: bool = False) -> DataSource:
    """Digits of house numbers, 32 x 32 x 3. `extra` appends the easier ones to `train`."""
    wanted = files.listed if checks.flag("extra", extra) else files.listed[:2]
    train, test, *more = (_read_svhn(files.path(file)) for file in wanted)
    return DataSource(_joined([train, *more]), test=test, classes=_DIGITS)
