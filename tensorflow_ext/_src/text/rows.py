"""Parses a table's rows that are strings already, on either side."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tensorflow_ext._src.engine.request import Arrangement, Request, given
from tensorflow_ext._src.numpy_side.assembly import assembler
from tensorflow_ext._src.text import text_checks
from tensorflow_ext._src.text.table import column_options
from tensorflow_ext.columns import Column


def parse_rows(
    rows: Any,
    columns: Mapping[str, Column],
    *,
    header: Sequence[str] | None = None,
    delimiter: str = ",",
    label: str | None = None,
    quote: str | None = '"',
    escape: str | None = None,
    strip: bool = False,
    decimal: str | None = None,
    thousands: str | None = None,
    missing: Iterable[str] = text_checks.MISSING,
    encoding: str | None = None,
    max_bytes: int = text_checks.MAX_DENSE_BYTES,
) -> Any:
    """Returns what `tfe.parse_rows` does for a list of strings or for one, as NumPy arrays."""
    request = request_of(locals())
    single = isinstance(rows, str | bytes)
    if getattr(rows, "ndim", 1) != 1 and not single:
        raise ValueError(f"rows must be a string or a vector, got shape {rows.shape}")
    strings = [text_checks.encoded("a row", row) for row in ([rows] if single else rows)]
    return assembler(request, [] if single else [None])(request.core.parse(strings, single))


def request_of(arguments: Mapping[str, Any]) -> Request:
    """Returns the request for the `locals()` of either side's `parse_rows`."""
    columns, header, encoding = arguments["columns"], arguments["header"], arguments["encoding"]
    options = given(arguments, but=["rows", "columns", "header", "label", "encoding", "name"])
    options["columns"] = column_options(columns, arguments["label"])
    if header is None:
        sources = [source for column in columns.values() for source in column.sources]
        if names := [source for source in sources if isinstance(source, bytes)]:
            raise ValueError(
                f"the column {names[0].decode()!r} needs header=, the list of a row's column names"
            )
    elif isinstance(header, str | bytes) or not isinstance(header, Iterable):
        raise TypeError(f"header must be the list of a row's column names, got {header!r}")
    if encoding not in (None, "bytes"):
        raise ValueError(f"encoding must be None for UTF-8, or 'bytes'; got {encoding!r}")
    if options["delimiter"] is None:
        raise TypeError("delimiter must be given, since a batch of rows is no basis for a guess")
    options |= {"names": [] if header is None else list(header), "check_utf8": encoding is None}
    return Request("table", options, Arrangement(label=arguments["label"], order=tuple(columns)))
