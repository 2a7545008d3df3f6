"""The datasets that are published as text, a sentence a line."""

from __future__ import annotations

import inspect
from typing import Any

from tensorflow_ext.datasets._files import DatasetFiles
from tensorflow_ext.errors import DataError
from tensorflow_ext.text import TextSource


def _check(options: dict[str, Any]) -> None:
    """Refuses a misspelt option before anything is downloaded."""
    inspect.signature(TextSource).bind(None, None, None, **options)


def penn_tree_bank(files: DatasetFiles, **options: Any) -> TextSource:
    """Newspaper text, in which the rare words are `<unk>` already."""
    _check(options)
    return TextSource(*map(files.path, files.listed), **options)


def billion_words(files: DatasetFiles, **options: Any) -> TextSource:
    """News. The first held-out shard is the benchmark's test set, and the others are `valid`."""
    _check(options)
    folder = files.unpacked(files.listed[0])
    train = sorted(folder.glob("training-monolingual.tokenized.shuffled/news.en-*"))
    held_out = sorted(folder.glob("heldout-monolingual.tokenized.shuffled/news.en.heldout-*"))
    if not train or not held_out or "-00000-" not in held_out[0].name:
        raise DataError(f"{folder} lacks the training shards or the first held-out shard")
    benchmark: dict[str, Any] = {"min_count": 3, "verbatim": True}
    return TextSource(train, held_out[1:] or None, held_out[0], **benchmark | options)
