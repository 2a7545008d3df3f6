"""Parquet files, Arrow files and tables in memory as the input of `TableDataset`.

pyarrow is imported only once such input is met. python/arrow_decoder.cc calls `open_file` and
`open_stream`.
"""

from __future__ import annotations

import atexit
import os
import sys
import uuid
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.remote import stores
from tensorflow_ext.errors import DataError

if TYPE_CHECKING:
    from tensorflow_ext._src.text.arrow_columns import Selection
    from tensorflow_ext._src.text.arrow_tables import Table

# Reads `(offset, size)` of a file, and the file's size.
FileReader = tuple[Callable[[int, int], bytes], int]

# What messages and checkpoints have in place of a file's name.
STREAM_NAME = b"<table>"

_tokens: weakref.WeakValueDictionary[str, StreamToken] = weakref.WeakValueDictionary()
# A graph holds only a token's text, and nothing says when the last graph is gone.
_tokens_in_graphs: list[StreamToken] = []
# Several datasets may be made of one stream, as inferring columns does.
_readings: weakref.WeakKeyDictionary[Any, OnlyReading] = weakref.WeakKeyDictionary()

atexit.register(native.await_arrow_readers)


@dataclass
class OnlyReading:
    """The state of a stream that cannot be read again."""

    schema: Any = None
    # From when it is opened.
    batches: Any = None
    is_used_up: bool = False
    process: int = field(default_factory=os.getpid)


class StreamToken(str):
    """The option that stands for a table in memory, or a function that returns one, and keeps it.

    Attributes:
        only_reading: None unless the table is known to be readable only once.
        had_rows: Whether any pass has found rows.
    """

    table: Any
    only_reading: OnlyReading | None = None
    had_rows = False

    def __new__(cls, table: Any) -> StreamToken:
        """Returns a new token, by which `open_stream` finds the table while the token lives."""
        token = super().__new__(cls, uuid.uuid4().hex)
        token.table = table
        if hasattr(table, "read_next_batch") or hasattr(table, "__next__"):
            token.only_reading = OnlyReading()
            if type(table).__weakrefoffset__:
                token.only_reading = _readings.setdefault(table, token.only_reading)
        _tokens[str.__str__(token)] = token
        tf = sys.modules.get("tensorflow")
        if tf is not None and not tf.executing_eagerly():
            _tokens_in_graphs.append(token)
        return token

    def __reduce__(self) -> tuple[Any, ...]:
        return StreamToken, (self.table,)


def is_stream(filenames: Any) -> bool:
    """Returns whether the argument is a table or a function that returns one, and not names."""
    if hasattr(filenames, "__arrow_c_stream__"):
        # A single column exports a stream too, and here it is a list of names.
        return type(filenames).__name__ not in ("Series", "ChunkedArray")
    return callable(filenames) and not isinstance(filenames, os.PathLike)


def _require_pyarrow() -> None:
    try:
        import pyarrow  # noqa: F401
    except ModuleNotFoundError:
        raise ImportError(
            "Parquet and Arrow input needs pyarrow. Run: pip install 'tensorflow-ext[arrow]'"
        ) from None


def open_file(
    path: str, reader: FileReader, partitions: Mapping[str, str], sources: Sequence[str | int]
) -> Table:
    """Returns the table of those columns in a Parquet or Arrow file."""
    _require_pyarrow()
    from tensorflow_ext._src.text import arrow_tables

    return arrow_tables.open_file(path, reader, partitions, sources)


def open_stream(token: str, sources: Sequence[str | int]) -> Table:
    """Returns the table of those columns in what a token stands for."""
    found = _tokens.get(token)
    if found is None:
        raise DataError(
            "the table was in the memory of the process that made the dataset; for a SavedModel or"
            " tf.data service, write it to Parquet"
        )
    _require_pyarrow()
    from tensorflow_ext._src.text.arrow_streams import StreamTable

    return StreamTable(found, sources)


def _first_table(first: StreamToken | bytes, sources: Sequence[str | int]) -> Table | None:
    if isinstance(first, StreamToken):
        return open_stream(first, sources)
    facts = native.arrow_file_facts(first)
    return None if facts is None else open_file(os.fsdecode(first), *facts, sources)


def vector_lengths(
    first: StreamToken | bytes, columns: Sequence[Mapping[str, Any]]
) -> list[list[int]] | None:
    """Returns the core's option of that name for a dataset's first file, or None if all are 0.

    A `Number` of a list column is a vector, whose length must be known before the first batch.
    """
    listed: Any = [spec["source"] if spec["kind"] == "number" else [] for spec in columns]
    sources = [each if isinstance(each, list) else [each] for each in listed]
    flat = [os.fsdecode(s) if isinstance(s, bytes) else s for each in sources for s in each]
    try:
        table = _first_table(first, flat)
        lengths = table.list_lengths() if table is not None and flat else []
    except DataError:
        return None  # Reading meets the fault again, and there `on_error` applies.
    rest = iter(lengths)
    return [[next(rest) for _ in each] for each in sources] if any(lengths) else None


def column_names(filenames: Any, options: Mapping[str, Any] | None = None) -> list[str] | None:
    """Returns the columns of a table or its first file, or None if that is a text file.

    The fields of a struct are named `"a.b"`, and the columns of partition folders come last.
    Columns that no spec reads, such as lists of lists, are left out.
    """
    selection = _first_selection(filenames, options or {})
    return None if selection is None else selection.names()


def list_columns(filenames: Any, options: Mapping[str, Any] | None = None) -> dict[str, str]:
    """Returns `Selection.lists` of a table or its first file. A text file has none."""
    selection = _first_selection(filenames, options or {})
    return {} if selection is None else selection.lists()


def _first_selection(filenames: Any, options: Mapping[str, Any]) -> Selection | None:
    if is_stream(filenames):
        return _selection_of(StreamToken(filenames))
    paths = checks.static_paths(filenames)
    if paths is None:
        raise TypeError("filenames must be known now, and not only at run time")
    core = native.Dataset({"source": "table", "columns": [{"kind": "text", "source": 0}]})
    with stores.opening(paths, *map(options.get, stores.ARGUMENTS)) as (_, public):
        return _selection_of(core.resolve(public, native.Reporter())[0])


def _selection_of(first: StreamToken | bytes) -> Selection | None:
    try:
        table = _first_table(first, [])
        return None if table is None else table.first_rows()[0]
    except DataError as error:
        name = os.fsdecode(STREAM_NAME if isinstance(first, StreamToken) else first)
        raise type(error)(f"{name}: {error}") from None
