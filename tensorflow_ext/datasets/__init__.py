"""Well-known datasets, read from the files in which they are published."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.sampling.data_source import DataSource
from tensorflow_ext.datasets import _arrays, _corpora, _pictures
from tensorflow_ext.datasets._files import DatasetFiles

__all__ = ["NAMES", "load"]

_LOADERS: dict[str, Callable[..., DataSource]] = {
    "mnist": _arrays.mnist,
    "fashion_mnist": _arrays.fashion_mnist,
    "not_mnist": _pictures.not_mnist,
    "cifar10": _arrays.cifar10,
    "cifar100": _arrays.cifar100,
    "svhn": _arrays.svhn,
    "face_detection": _pictures.face_detection,
    "imagenet": _pictures.imagenet,
    "penn_tree_bank": _corpora.penn_tree_bank,
    "billion_words": _corpora.billion_words,
}
NAMES = tuple(_LOADERS)


def load(
    name: str,
    data_dir: str | os.PathLike[str] | None = None,
    *,
    download: bool = True,
    mirror: str | None = None,
    progress: bool = True,
    **options: Any,
) -> DataSource:
    """Returns a dataset's published splits, as single examples.

    Images are uint8 `[height, width, channels]` with an int64 label. Texts are `TextSource`s.

    Args:
        name: One of `NAMES`.
        data_dir: The files are in its subfolder `name`, or else all in `data_dir` itself. By
            default it is in the user's cache.
        download: Fetch missing files. If false, or if that fails, the error says what to put where.
        mirror: The URL of a folder to fetch them from instead. Hashes are checked all the same.
        progress: Show a bar for each download.
        **options: `coarse` for `cifar100`, `extra` for `svhn`, the keywords of `ImageSource` for
            `imagenet`, and those of `TextSource` for the texts.
    """
    loader = _LOADERS[checks.choice("name", name, NAMES)]
    files = DatasetFiles(
        name,
        data_dir,
        download=checks.flag("download", download),
        mirror=mirror,
        progress=checks.flag("progress", progress),
    )
    return loader(files, **options)
