"""Tables in memory and query results, through `__arrow_c_stream__`."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from tensorflow_ext._src.text.arrow_columns import Selection
from tensorflow_ext._src.text.arrow_input import StreamToken
from tensorflow_ext._src.text.arrow_tables import Table
from tensorflow_ext.errors import DataError


class StreamTable(Table):
    """An object with `__arrow_c_stream__`, or a function that returns one for each pass."""

    def __init__(self, token: StreamToken, sources: Sequence[str | int]) -> None:
        self._token, self._sources = token, sources
        self.parts = [(0, 0)]

    def _open(self) -> tuple[Any, Iterator[Any]]:
        table = self._token.table
        if not hasattr(table, "__arrow_c_stream__"):
            table = table()
        if not hasattr(table, "__arrow_c_stream__"):
            raise TypeError(
                f"the function returned a {type(table).__name__}, which has no"
                " __arrow_c_stream__; return a table, a data frame or a record batch reader"
            )
        reader = pa.RecordBatchReader.from_stream(table)
        return reader.schema, iter(reader)

    def _read(self, *, uses_up: bool) -> tuple[Selection, Iterator[Any]]:
        only = self._token.only_reading
        if only is None:
            schema, batches = self._open()
            return Selection(schema, {}, self._sources), batches
        if only.is_used_up or only.process != os.getpid():
            raise _used_up()
        if only.batches is None:
            only.schema, only.batches = self._open()
        selection = Selection(only.schema, {}, self._sources)
        only.is_used_up = uses_up
        batches, only.batches = (only.batches, None) if uses_up else itertools.tee(only.batches)
        return selection, batches

    def first_rows(self) -> tuple[Selection, Iterator[Any]]:
        """Opens the stream, and keeps what is read of one that cannot be read again."""
        selection, batches = self._read(uses_up=False)
        return selection, map(selection.pick, batches)

    def batches(self, part: int, batch_bytes: int) -> Iterator[Any]:
        """Yields all rows, in the stream's own batches."""
        selection, batches = self._read(uses_up=True)
        has_rows = False
        for batch in batches:
            if batch.num_rows > 0:
                has_rows = self._token.had_rows = True
                yield selection.pick(batch)
        if self._token.had_rows and not has_rows:
            raise _used_up()


def _used_up() -> DataError:
    return DataError(
        "the stream can be read only once, by one process; give a function that returns a new one"
    )
