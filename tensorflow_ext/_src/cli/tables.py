"""`tensorflow-ext inspect` for tables."""

from __future__ import annotations

import argparse
import math
import re
from collections.abc import Iterator
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native

_NAMED_LIKE_TABLE = re.compile(
    rb".*\.(csv|tsv|parquet|pq|arrows?|feather|ipc)(\.(gz|zst|xz|bz2|lz4))?", re.IGNORECASE
)
_TEXT_FLAGS = ("delimiter", "quote", "escape", "comment", "decimal", "thousands", "encoding")
_FLAGS = (*_TEXT_FLAGS, "header", "row_names", "skip_lines", "missing", "limit")


def add_flags(command: argparse.ArgumentParser) -> None:
    """Adds the arguments of `describe_table`."""
    group = command.add_argument_group("tables", "Any of these makes each path a table.")
    group.add_argument("--table", action="store_true", help="whatever the files are named")
    group.add_argument("--limit", type=int, metavar="ROWS", help="read only so many rows")
    for name in ("header", "row-names"):
        group.add_argument(f"--{name}", action=argparse.BooleanOptionalAction)
    for name in _TEXT_FLAGS:
        group.add_argument(f"--{name}", type=lambda text: text.replace("\\t", "\t"), metavar="TEXT")
    group.add_argument("--skip-lines", type=int, metavar="LINES")
    group.add_argument("--missing", action="append", metavar="WORD", help="may be repeated")


def table_options(path: str, flags: argparse.Namespace) -> dict[str, Any] | None:
    """Returns the arguments for `summarize_table`, or None if the path is no table."""
    options = {name: value for name in _FLAGS if (value := getattr(flags, name)) is not None}
    return options if options or flags.table or is_table(path) else None


def is_table(path: Any) -> bool:
    """Returns whether all the files that a path stands for are named like tables."""
    column = {"kind": "text", "source": 0}
    try:
        files = native.Dataset({"source": "table", "columns": [column]}).resolve(
            [checks.absolute_path(path)], native.Reporter()
        )
        return all(map(_NAMED_LIKE_TABLE.fullmatch, files)) and not native.is_capture(files[0])
    except (OSError, ValueError):  # It will be reported when the path is read as something else.
        return False


def summarize_table(path: str, limit: int | None = None, **options: Any) -> dict[str, Any]:
    """Reads all files of a path as one table, and returns a dict that is ready for JSON."""
    from tensorflow_ext._src.text import describe  # It imports NumPy.

    summary, reader = describe.survey(
        path, limit, None, 2**28, None, options | {"on_error": "skip"}
    )
    first, skipped = next(iter(summary.values())), reader.report().skipped
    sizes = [native.file_size(file) or 0 for file in reader._request.paths or ()]
    return {
        "path": path,
        "format": "table",
        "file_count": len(sizes),
        "file_bytes": sum(sizes),
        "rows": first.count + first.missing,
        "columns": {name: _for_json(column.as_dict()) for name, column in summary.items()},
        "damage": [f"{path}: bad rows or files were passed over: {skipped:,}"] if skipped else [],
    }


def _for_json(facts: dict[str, Any]) -> dict[str, Any]:
    """JSON has no NaN and no infinity."""
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in facts.items()
    }


def table_lines(report: dict[str, Any]) -> Iterator[str]:
    """Yields a line for each column."""
    from tensorflow_ext._src.text.summary import lines_of

    return lines_of(report["columns"])
