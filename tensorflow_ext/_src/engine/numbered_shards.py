"""Notices gaps among files with names such as `train-00002-of-00004`."""

from __future__ import annotations

import fnmatch
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tensorflow_ext._src.base.core import native

_NUMBERED = re.compile(rb"(.*?)(?<!\d)(\d{1,9})([-_]of[-_](\d{1,6})(?!\d)[^/]*)", re.DOTALL)
_NAMED_IN_A_WARNING = 5


def warn_of_missing(
    names: Sequence[bytes], paths: Sequence[bytes], reporter: native.Reporter
) -> None:
    """Warns of each set of shards that `paths` hold only a part of.

    A shard counts as missing only if one of the patterns or directories in `names` would have
    taken it. So a list of files, or a pattern that picks some shards, gives no warning.
    """
    wanted = set(names) - set(paths)
    if not wanted:
        return
    sets: dict[tuple[bytes, bytes, int], list[bytes]] = defaultdict(list)
    for path in paths:
        if match := _NUMBERED.fullmatch(path):
            sets[match[1], match[3], int(match[4])].append(match[2])
    for (front, back, total), numbers in sets.items():
        absent = (front + number + back for number in _absent(numbers, total))
        missing = (path for path in absent if any(_takes(name, path) for name in wanted))
        if named := list(itertools.islice(missing, _NAMED_IN_A_WARNING)):
            more = sum(1 for _ in missing)
            listed = ", ".join(os.fsdecode(os.path.basename(path)) for path in named)
            reporter.warn(
                f"{os.fsdecode(os.path.dirname(front))}: {listed}"
                f"{f' and {more} more' if more else ''} {'is' if len(named) == 1 else 'are'}"
                f" missing, so only {len(set(numbers))} of {total} shards are read"
            )


def _absent(numbers: list[bytes], total: int) -> Iterator[bytes]:
    found = set(map(int, numbers))
    # Most writers count from 0, and some from 1.
    first = 1 if total in found and 0 not in found else 0
    width = min(map(len, numbers))
    return (b"%0*d" % (width, i) for i in range(first, first + total) if i not in found)


def _takes(name: bytes, path: bytes) -> bool:
    name = name.rstrip(b"/")
    return any(
        name == each or fnmatch.fnmatchcase(each, name) for each in (path, os.path.dirname(path))
    )
