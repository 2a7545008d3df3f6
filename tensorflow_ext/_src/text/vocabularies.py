"""Turns the argument `vocabulary` into the words that travel in a spec's options."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterable
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native


def words_of(vocabulary: Any) -> list[bytes]:
    """Returns a sequence's words, or a file's lines, in UTF-8."""
    if isinstance(vocabulary, str | bytes | os.PathLike):
        return _lines(checks.absolute_path(vocabulary))
    if isinstance(vocabulary, set | frozenset):
        raise TypeError("vocabulary must be a list, since a set has no order")
    words = checks.static_value(vocabulary)
    if not isinstance(words, Iterable):
        raise TypeError(f"vocabulary must be a list of words or a file's name, got {vocabulary!r}")
    return [_encoded(word) for word in words]


def _encoded(word: Any) -> bytes:
    if isinstance(word, str):
        return word.encode(errors="surrogateescape")
    if isinstance(word, bytes):
        return bytes(word)
    if isinstance(word, numbers.Integral) and not isinstance(word, bool):
        return b"%d" % int(word)
    raise TypeError(f"vocabulary must hold strings or integers, got {word!r}")


def _lines(path: bytes) -> list[bytes]:
    content = native.read_file(path)
    try:
        # With UTF-16 and no mark, every word would silently be unknown.
        content.replace(b"\0", b"\xff").decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"{os.fsdecode(path)}: line {line} is not UTF-8; convert the file, or pass its words"
        ) from None
    return content.removeprefix(b"\xef\xbb\xbf").splitlines()
