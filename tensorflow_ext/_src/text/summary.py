"""What `describe_table` returns."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native

_MOMENTS = ("min", "max", "mean", "variance")


class ColumnSummary:
    """The facts about one column of a table.

    Attributes:
        source: What a spec takes to read it: its name, or else its position.
        kind: `"int"`, `"float"`, `"bool"`, `"timestamp"` or `"text"`.
        count: The cells that have a value.
        missing: The others: empty, NaN, or a word in `missing=`.
        min: The least value, or `None` for text. A timestamp counts seconds since 1970.
        max: The greatest, likewise.
        mean: The mean, likewise.
        variance: The sample variance, with n - 1 as in pandas, likewise.
        is_list: Whether the cells are lists. The kind is then `"text"`, and the words are items.
        approximate: Whether the distinct words did not fit the memory, so that rare ones are lost.
        count_error: By how much a word's count may then be too low.
    """

    def __init__(self, source: str | int, survey: native.ColumnSurvey) -> None:
        self._survey, self._facts = survey, survey.summary()
        self.source = source
        self.kind: str = self._facts["kind"]
        self.count: int = self._facts["count"]
        self.missing: int = self._facts["missing"]
        self.min, self.max = self._limit("min"), self._limit("max")
        self.mean: float | None = self._facts.get("mean")
        self.variance: float | None = self._facts.get("variance")
        self.is_list: bool = self._facts["is_list"]
        self.count_error: int = self._facts["count_error"]
        self.approximate = self.count_error > 0

    def _limit(self, name: str) -> Any:
        value = self._facts.get(name)
        if not isinstance(value, str):
            return value
        return bool(int(value)) if self.kind == "bool" else int(value)

    def counts(self, min_count: int = 1, max_size: int | None = None) -> dict[str, int]:
        """Returns how often each word occurs, by falling count, and then in the order of bytes.

        Missing cells are no words. It warns if the counts are `approximate`.
        """
        words = self._most_frequent(min_count, max_size)
        if self.approximate:
            warnings.warn(
                f"the counts of column {self.source!r} are approximate: each may be too low by up"
                f" to {self.count_error}, so rare words are lost; give describe_table more memory=",
                stacklevel=2,
            )
        return words

    def vocabulary(self, min_count: int = 1, max_size: int | None = None) -> list[str]:
        """Returns the words of `counts`, as `Category` and `Keys` take them."""
        return list(self.counts(min_count, max_size))

    def _most_frequent(self, min_count: int, max_size: int | None) -> dict[str, int]:
        words = self._survey.most_frequent(
            checks.integer("min_count", min_count),
            checks.INT64_MAX if max_size is None else checks.integer("max_size", max_size),
        )
        return {word.decode(errors="surrogateescape"): count for word, count in words}

    def as_dict(self) -> dict[str, Any]:
        """Returns the attributes, and the three `most_frequent` words with their counts."""
        facts = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return facts | {"most_frequent": self._most_frequent(1, 3)}

    def __repr__(self) -> str:
        return f"<{' '.join(cells_of(self.as_dict()))}>"


class TableSummary(dict[str, ColumnSummary]):
    """Maps each column's name to its `ColumnSummary`, and prints as a table."""

    def __repr__(self) -> str:
        return "\n".join(lines_of({name: column.as_dict() for name, column in self.items()}))


def printable(text: str) -> str:
    """Returns a file's text so that it cannot steer a terminal."""
    return text if text.isprintable() else repr(text)


def lines_of(columns: dict[str, dict[str, Any]]) -> Iterator[str]:
    """Yields a line for each `ColumnSummary.as_dict()`, with their parts aligned."""
    rows = [[printable(name), *cells_of(facts)] for name, facts in columns.items()]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def cells_of(facts: dict[str, Any]) -> list[str]:
    """Returns a column's kind, counts and values in words."""
    kind = "list" if facts["is_list"] else facts["kind"]
    if facts["kind"] == "text":
        at_least = "≥" if facts["approximate"] else ""
        values = ", ".join(
            f"{word[:30]!r}{'…' * (len(word) > 30)} ({at_least}{count:,})"
            for word, count in facts["most_frequent"].items()
        )
        values += " [counts are approximate]" * facts["approximate"]
    elif kind == "timestamp":
        values = f"{_time(facts['min'])} to {_time(facts['max'])} UTC"
    elif kind == "bool":
        values = f"{facts['mean']:.1%} true"
    else:
        least, most, mean, variance = (_number(facts[name]) for name in _MOMENTS)
        values = f"{least} to {most}, mean {mean}, variance {variance}"
    return [kind, f"{facts['count']:,} values", f"{facts['missing']:,} missing", values]


def _number(value: float | None) -> str:
    return (
        "not finite"
        if value is None
        else f"{value:.6g}"
        if isinstance(value, float)
        else str(value)
    )


def _time(seconds: int) -> str:
    return str(np.datetime64(seconds, "s")).replace("T", " ")
