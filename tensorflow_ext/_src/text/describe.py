"""Finds out what a table holds, and which specs read it."""

from __future__ import annotations

import collections
import math
import re
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tensorflow_ext import columns
from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.base.progress import progress_bar
from tensorflow_ext._src.engine.request import Request
from tensorflow_ext._src.numpy_side.source import NumpySource, cores
from tensorflow_ext._src.remote import stores
from tensorflow_ext._src.text import arrow_input, text_checks
from tensorflow_ext._src.text.summary import ColumnSummary, TableSummary
from tensorflow_ext._src.text.table import TableArguments
from tensorflow_ext.errors import DataError

_CELLS_IN_BATCH = 2**18
# What the core puts between the items of an Arrow list.
_ITEM_END = "\x1f"
# Enough to keep some words of each column.
_SAMPLE_MEMORY = 2**22
# Text that is probably meant as something else, and what to do about it.
_LOOKALIKES = {
    r"\d{1,2}[-/. ](\d{1,2}|[A-Za-z]{3,9})[-/. ](\d{4}|\d\d(?![\d.]))( .*)?": (
        "dates; read it with a Timestamp and its format="
    ),
    r"[-+]?\d+([.,' ]\d+)*": "numbers or lists; see decimal=, thousands= and lists=",
}


class _Reader(TableArguments, NumpySource):
    """`tfe.numpy.TableDataset`, without the import of every other source."""


class _Cells(columns.Column):
    """Any column as ragged bytes, so that no Python object is made for a cell."""

    kind = "cells"


def describe_table(
    filenames: Any,
    *,
    limit: int | None = None,
    lists: Mapping[str, str] | None = None,
    memory: int = 2**29,
    progress: bool | None = None,
    **options: Any,
) -> TableSummary:
    """Reads a table once, in bounded memory, and returns a `ColumnSummary` for each column's name.

    A column that has no name of its own is called `column_3`, by its position.

    Args:
        filenames: Whatever `TableDataset` reads. The first file says which columns there are.
        limit: Read only so many rows.
        lists: Maps a column whose cells are lists, such as `red,blue`, to their delimiter, so that
            its items are counted. Lists in brackets, and those of Parquet, need no entry.
        memory: The bytes for counting words, which the columns share equally.
        progress: Whether to show a progress bar. `None` means on a terminal only.
        **options: Arguments of `TableDataset`, such as `delimiter`, `on_error` or `subset`.
            `header=None` means yes, unless the first row holds numbers.
    """
    return survey(filenames, limit, lists, checks.integer("memory", memory), progress, options)[0]


def infer_columns(
    filenames: Any,
    *,
    limit: int | None = 100_000,
    lists: Mapping[str, str] | None = None,
    **options: Any,
) -> dict[str, columns.Column]:
    """Returns a spec for each column of a table, as a dict whose `repr` can be pasted and edited.

    It judges by the first `limit` rows. A later cell that does not fit is an error that gives the
    spec that would. The arguments are those of `describe_table`.
    """
    if arrow_input.is_stream(filenames) and arrow_input.StreamToken(filenames).only_reading:
        raise ValueError(
            "inferring the columns would use up a stream that can be read only once;"
            " give a function that returns a new one, or give the columns"
        )
    summary, _ = survey(filenames, limit, lists, _SAMPLE_MEMORY, None, options)
    specs = {name: _spec(column, (lists or {}).get(name, ",")) for name, column in summary.items()}
    for name, items in arrow_input.list_columns(filenames, options).items():
        if items == "floats":
            specs[name] = columns.Number(name, default=math.nan if summary[name].missing else None)
        elif items == "pairs" and not summary[name]._facts["has_pairs"]:
            specs[name] = columns.Text(name)  # The map's values are no weights.
    for name, spec in specs.items():
        spec.options["inferred"] = True
        if isinstance(spec, columns.Text):
            _warn_of_lookalike(name, summary[name])
    return specs


def _warn_of_lookalike(name: str, column: ColumnSummary) -> None:
    words = [word.strip() for word in column._most_frequent(1, 100)]
    marked = [word for word in words if not word.lstrip("+-").isdigit()]
    for pattern, advice in _LOOKALIKES.items():
        if marked and all(re.fullmatch(pattern, word) for word in marked):
            warnings.warn(
                f"column {name!r} is read as text, but cells such as {marked[0]!r} look like"
                f" {advice}",
                stacklevel=3,
            )
            return


def survey(
    filenames: Any,
    limit: int | None,
    lists: Mapping[str, str] | None,
    memory: int,
    progress: bool | None,
    options: dict[str, Any],
) -> tuple[TableSummary, _Reader]:
    """Returns the summary, and the dataset that was read for it."""
    most = checks.INT64_MAX if limit is None else checks.integer("limit", limit, 1)
    for name in ("columns", "batch_size", "label", "group_by", "epochs", "drop_remainder"):
        if name in options:
            raise TypeError(f"{name}= does not apply to describing a table")
    probe = _Reader(filenames, {"any": _Cells(0)}, **options)._request
    sources: Mapping[str, str | int]
    if (names := arrow_input.column_names(filenames, options)) is None:
        with stores.using(stores.named(probe.options.get("store", ""))):
            sources, header = _sources(probe, options.get("header"))
        options = options | {"header": header}
    else:
        sources = {name: name for name in names}
    if not sources:
        raise DataError("the table has no column that a spec can read")
    typed = arrow_input.list_columns(filenames, options)
    delimiters = {
        checks.choice("a key of lists", name, sources): text_checks.delimiter(
            "lists", mark
        ).decode()
        for name, mark in (lists or {}).items()
    }
    delimiters |= dict.fromkeys(typed, _ITEM_END)
    share = -(-memory // len(sources))
    surveys = {
        name: native.ColumnSurvey(
            probe.options, delimiters.get(name), typed.get(name, "pairs") == "pairs", share
        )
        for name in sources
    }
    specs = {name: _Cells(source) for name, source in sources.items()}
    batch_size = min(most, max(_CELLS_IN_BATCH // len(specs), 256))
    reader = _Reader(filenames, specs, batch_size, **options)
    done = 0
    with (
        progress_bar(progress, "table", limit, " rows") as advance,
        ThreadPoolExecutor(cores()) as pool,
    ):
        for batch in reader:
            rows = min(len(next(iter(batch.values())).row_splits) - 1, most - done)
            tasks = [
                pool.submit(surveys[name].add, cells.values, cells.row_splits[: rows + 1])
                for name, cells in batch.items()
            ]
            for task in tasks:
                task.result()
            done += rows
            advance(done)
            if done == most:
                break
    summary = TableSummary({name: ColumnSummary(sources[name], surveys[name]) for name in sources})
    return summary, reader


def _sources(request: Request, header: bool | None) -> tuple[dict[str, str | int], bool]:
    """Returns each column's name and source, and whether the files have a header."""
    found: list[bytes] = []
    for path in request.paths or ():
        if found := native.table_names(request.options, path):
            break
    if not found:
        raise DataError("the table is empty: it has not even a header")
    try:
        names = [name.decode().strip(" \t") for name in found]
    except UnicodeDecodeError:
        if header is not False and request.options["check_utf8"]:
            raise DataError("the table's first row is not UTF-8; give its encoding=") from None
        names = [""] * len(found)
    header = _is_header(names) if header is None else header
    uses = collections.Counter(names)
    sources: dict[str, str | int] = {}
    for position, name in enumerate(names):
        if header and name and uses[name] == 1:
            sources[name] = name
        else:
            name = f"column_{position}"
            while name in uses:
                name += "_"
            sources[name] = position
    return sources, header


def _is_header(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    numbers = [cell for cell in filled if re.fullmatch(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?", cell)]
    # pandas numbers columns that have no names.
    if filled == [str(i) for i in range(len(filled))] and len(filled) > 1:
        return True
    if numbers == filled:
        return False
    if all(re.fullmatch(r"(19|20)\d\d", number) for number in numbers):  # A column for each year.
        return True
    raise DataError(
        f"the table's first row has numbers such as {numbers[0]} among its words; say whether it"
        " names the columns with header=True or False"
    )


def _spec(column: ColumnSummary, delimiter: str) -> columns.Column:
    source, has_gaps = column.source, column.missing > 0
    if column.is_list:
        has_integers = column._facts["has_integer_items"]
        has_pairs = has_integers or column._facts["has_pairs"]
        return columns.Keys(
            source,
            key="int" if has_integers else "hash",
            delimiter=delimiter,
            kv_delim=":" if has_pairs and delimiter != ":" else None,
        )
    if column.kind == "bool":
        return columns.Bool(source, False if has_gaps else None)
    if column.kind == "timestamp":
        return columns.Timestamp(source, default=0 if has_gaps else None)
    if column.kind == "int" and not has_gaps:
        return columns.Number(source, "int64" if column.max <= checks.INT64_MAX else "uint64")
    largest = 0 if column.kind == "text" else max(-column.min, column.max)
    # A gap needs NaN, and no float holds a 64-bit id.
    if column.kind == "text" or (column.kind == "int" and largest > 2**53):
        return columns.Text(source)
    dtype = "float32" if column.kind == "float" and largest <= 2**24 else "float64"
    return columns.Number(source, dtype, math.nan if has_gaps else None)
