"""Text for language models: a sentence a line, with white space between the words."""

from __future__ import annotations

import array
import codecs
import collections
import contextlib
import errno
import glob
import gzip
import io
import itertools
import os
import unicodedata
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_ext import samplers
from tensorflow_ext._src.base import checks
from tensorflow_ext._src.sampling import token_ids
from tensorflow_ext._src.sampling.data_source import SPLITS, DataSource
from tensorflow_ext._src.sampling.examples import host_tensor
from tensorflow_ext._src.sampling.token_ids import END_ID, PAD_ID, START_ID, UNKNOWN_ID
from tensorflow_ext.errors import DamagedDataError, DataError, NoFilesError

__all__ = ["END_ID", "PAD_ID", "START_ID", "UNKNOWN_ID", "TextSource"]

_MARKERS = ("", "<unk>", "<S>", "</S>")
# A marker that stands in the text is an unknown word, so that it cannot cut a sentence.
_RESERVED = dict.fromkeys((b"<unk>", b"<UNK>", b"<S>", b"</S>"), UNKNOWN_ID)
_CHUNK = 1 << 22


class TextSource(DataSource):
    r"""One to three texts as word ids, with a vocabulary that is fitted on `train`.

    >>> source = TextSource("to be or\nnot to be\n", test="to see\n")
    >>> source.decode(source.ids("test"))
    'to <unk> </S>'

    An example is a sentence, as `(start and words, words and end)`.

    Args:
        train: A path, a pattern or a list of them, plain or gzip. A string with a line break is
            the text itself.
        valid: The same, for validation.
        test: The same, for testing.
        min_count: A word that `train` has less often is unknown.
        max_size: The most entries in the vocabulary, the four markers included.
        context_size: Make the examples `samplers.context_windows` of this size instead.
        encoding: The files' encoding. By default UTF-8, or what a byte order mark says.
        verbatim: Split only at ASCII white space, and do not bring words to Unicode's form NFC.

    Attributes:
        vocabulary: The word of each id: padding, unknown, start, end, then by falling count.
        counts: How often `train` has each id.
    """

    def __init__(
        self,
        train: Any,
        valid: Any = None,
        test: Any = None,
        *,
        min_count: int = 1,
        max_size: int | None = None,
        context_size: int | None = None,
        encoding: str | None = None,
        verbatim: bool = False,
    ) -> None:
        self._verbatim = checks.flag("verbatim", verbatim)
        min_count = checks.integer("min_count", min_count, 1)
        if max_size is not None:
            max_size = checks.integer("max_size", max_size, len(_MARKERS))
        if context_size is not None:
            checks.integer("context_size", context_size, 1)
        if train is None:
            raise ValueError("train is needed, because the vocabulary is fitted on it")
        texts = {
            split: _resolve(split, text)
            for split, text in zip(SPLITS, (train, valid, test), strict=True)
            if text is not None
        }
        self._ids = {}
        for split, parts in texts.items():
            lines = (line for part in parts for line in _lines(part, encoding, verbatim))
            ids = self._fit(lines, min_count, max_size) if split == "train" else self._encode(lines)
            if not len(ids):
                raise DataError(f"the {split} text has no words")
            self._ids[split] = host_tensor(ids)
        super().__init__(
            **{
                split: token_ids.sentence_examples(ids, START_ID, END_ID)[0]
                if context_size is None
                else samplers.context_windows(ids, context_size)
                for split, ids in self._ids.items()
            }
        )

    def _fit(self, lines: Iterator[bytes], min_count: int, max_size: int | None) -> Any:
        """Reads `train` once: words are numbered as they appear, and renumbered by count."""
        seen = collections.defaultdict(itertools.count(len(_MARKERS)).__next__, _RESERVED)
        ids = _numbered(lines, seen.__getitem__)
        words = list(seen)[len(_RESERVED) :]
        counts = np.zeros(len(_MARKERS) + len(words), np.int64)
        # In chunks, because NumPy would copy all ids to 64 bits.
        chunks = [ids[start : start + _CHUNK] for start in range(0, len(ids), _CHUNK)]
        for chunk in chunks:
            counts += np.bincount(chunk, minlength=len(counts))
        ranked = sorted(
            (-count, word)
            for count, word in zip(counts[len(_MARKERS) :].tolist(), words, strict=True)
        )
        kept = [word for count, word in ranked if -count >= min_count]
        kept = kept[: None if max_size is None else max_size - len(_MARKERS)]
        self._id_of = dict(zip(kept, itertools.count(len(_MARKERS))))
        self.vocabulary = [*_MARKERS, *(word.decode() for word in kept)]
        final = np.array([*range(len(_MARKERS)), *map(self._lookup, words)], np.int32)
        for chunk in chunks:
            chunk[:] = final[chunk]
        self.counts = np.bincount(final, counts, len(self.vocabulary)).astype(np.int64)
        return ids

    def _lookup(self, word: bytes) -> int:
        return self._id_of.get(word, UNKNOWN_ID)

    def _encode(self, lines: Iterator[bytes]) -> Any:
        return _numbered(lines, self._lookup)

    def ids(self, split: str = "train") -> tf.Tensor:
        """Returns a whole split as an int32 vector, in which `END_ID` closes each sentence."""
        return self._ids[checks.choice("split", split, self._ids)]

    def encode(self, text: str) -> Any:
        """Returns the ids of a text, with `END_ID` after each line."""
        return self._encode(_lines(io.StringIO(text, newline=None), None, self._verbatim))

    def decode(self, ids: Any) -> str:
        """Returns the words of a vector of ids, without the padding."""
        last = len(self.vocabulary) - 1
        checked = (checks.integer("an id", each, 0, last) for each in np.ravel(ids))
        return " ".join(self.vocabulary[each] for each in checked if each != PAD_ID)


def _numbered(lines: Iterator[bytes], number: Any) -> Any:
    ids = array.array("i")
    for line in lines:
        if words := line.split():
            ids.extend(map(number, words))
            ids.append(END_ID)
    return np.frombuffer(ids, np.int32)


def _resolve(split: str, text: Any) -> list[str | io.StringIO]:
    """Returns the files of a split, and streams for its strings."""
    if isinstance(text, list | tuple):
        return [part for each in text for part in _resolve(split, each)]
    if isinstance(text, str) and ("\n" in text or "\r" in text):
        return [io.StringIO(text, newline=None)]
    if not isinstance(text, str | os.PathLike):
        raise TypeError(f"{split} must be a path, a text or a list of them, got {text!r}")
    path = os.path.expanduser(text)
    if found := [path] if os.path.exists(path) else sorted(glob.glob(path)):
        return list(found)
    raise NoFilesError(
        errno.ENOENT, f"{path!r} matches no file; if it is the text itself, end it with a newline"
    )


@contextlib.contextmanager
def _opened(path: str, encoding: str | None) -> Iterator[io.TextIOBase]:
    with open(path, "rb") as stored:
        file: Any = gzip.GzipFile(fileobj=stored) if stored.peek(2)[:2] == b"\x1f\x8b" else stored
        head = file.peek(4)
        if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
            encoding = "utf-32"
        elif head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        elif head.startswith(codecs.BOM_UTF8):
            encoding = "utf-8"
        # A bad byte is let through, and fails when its line is encoded and so has a number.
        yield io.TextIOWrapper(file, encoding or "utf-8", errors="surrogateescape")


def _lines(part: str | io.StringIO, encoding: str | None, verbatim: bool) -> Iterator[bytes]:
    """Yields UTF-8, which splits at ASCII white space only."""
    name = part if isinstance(part, str) else "the text"
    done = 0
    try:
        with _opened(part, encoding) if isinstance(part, str) else part as file:
            for line in file:
                if "\0" in line:
                    raise UnicodeError
                line = line.lstrip("\ufeff")
                if not (verbatim or line.isascii()):
                    line = " ".join(unicodedata.normalize("NFC", line).split())
                yield line.encode()
                done += 1
    except UnicodeError:
        raise DataError(
            f"{name}: line {done + 1} is not {encoding or 'UTF-8'} text; pass the file's encoding="
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DamagedDataError(f"{name}: damaged after line {done}: {error}") from None
