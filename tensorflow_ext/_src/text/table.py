"""Delimited text files as a dataset."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Mapping
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.engine.request import Arrangement, Request, Source, given
from tensorflow_ext._src.text import text_checks
from tensorflow_ext.columns import Column

# Where iconv's name is not Python's with hyphens and in capitals. UTF-8 needs no decoding.
_ICONV_NAMES = {
    "utf-8": "",
    "utf-8-sig": "",
    "utf-16-le": "UTF-16LE",
    "utf-16-be": "UTF-16BE",
    "utf-32-le": "UTF-32LE",
    "utf-32-be": "UTF-32BE",
    "mac-roman": "MACINTOSH",
    "iso2022_jp": "ISO-2022-JP",
}


class TableArguments(Source):
    """The rows of CSV and TSV files, plain or compressed with gzip or zstd, as a dict of tensors.

    ```python
    columns = {"click": tfe.columns.Number("click"), "site": tfe.columns.Hashed("site", 1000)}
    for batch in tfe.TableDataset("logs/*.csv", columns, 4096):
        ...
    ```

    Args:
        filenames: A path, pattern, directory or URL, a list of them, or a string tensor.
        columns: Maps the name of each output to a spec from `tfe.columns`.
        batch_size: Rows in a batch. `None` gives single rows.
        delimiter: One ASCII character, or `"whitespace"` for any run of spaces and tabs. `None`
            detects comma, tab, semicolon or bar in each file.
        header: Whether each file has one. `None` means yes if a source is a name.
        label: Yield `(the other outputs, this one)`, as `model.fit` takes them.
        skip_lines: Lines to pass at the top of each file. Titles above a named header need none.
        quote: The character around a cell that holds delimiters or line ends, or `None`.
        escape: The character, such as a backslash, that makes the one after it plain text.
        comment: A mark such as `"#"`. A line that starts with it is left out, and so is the rest
            of a line in which it stands between blanks, outside quotes.
        row_names: Whether each row starts with a cell that the header does not name, which is
            passed over. `None` means yes if they are quoted and differ, as R writes them.
        strip: Whether spaces around a text cell are padding. `None` means yes if one follows
            every delimiter. Around numbers they always are.
        blank_rows: `"keep"` or `"skip"` a row whose cells are all empty. `None` skips it if a
            column needs a value, and otherwise decides with a warning.
        decimal: `"."` or `","`. `None` is a point.
        thousands: The mark between groups of digits, if there is one.
        missing: Words that count as an empty cell, in any letter case. `Text` and `Hashed` keep
            them.
        encoding: A codec's name, or `"bytes"` to take cells as they are. `None` reads UTF-8,
            UTF-16 and UTF-32.
        max_bytes: A larger dense output is an error.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Rows are dealt in turn: every
            shard reads all bytes, and parses only its own rows.
        on_error: `"raise"` delivers the rows before a bad one and raises. `"skip"` reports it on
            standard error and goes on.
        max_errors: With `"skip"`, raise at the fault after so many in one iteration.
    """

    def __init__(
        self,
        filenames: Any,
        columns: Mapping[str, Column],
        batch_size: int | None = None,
        *,
        delimiter: str | None = None,
        header: bool | None = None,
        label: str | None = None,
        skip_lines: int = 0,
        quote: str | None = '"',
        escape: str | None = None,
        comment: str | None = None,
        row_names: bool | None = None,
        strip: bool | None = None,
        blank_rows: str | None = None,
        decimal: str | None = None,
        thousands: str | None = None,
        missing: Iterable[str] = ("NA", "N/A", "NULL", "\\N"),
        encoding: str | None = None,
        max_bytes: int = text_checks.MAX_DENSE_BYTES,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
        max_errors: int | None = None,
    ) -> None:
        options = given(locals(), but=["label"])
        options["columns"] = _column_options(columns, label)
        options |= {"encoding": _iconv_name(encoding), "check_utf8": encoding != "bytes"}
        arrangement = Arrangement(label=label, order=tuple(columns))
        self._open(Request("table", options, arrangement).of_files(filenames))


def _column_options(columns: Any, label: Any) -> list[dict[str, Any]]:
    """Returns the specs in the order in which tf.data lists the tensors of an element."""
    if not isinstance(columns, Mapping) or not all(
        isinstance(name, str) and isinstance(column, Column) for name, column in columns.items()
    ):
        raise TypeError(f"columns must map names to specs from tfe.columns, got {columns!r}")
    if label is not None and columns.keys() == {checks.choice("label", label, columns)}:
        raise ValueError("columns holds only the label")
    names = sorted(columns, key=lambda name: (name == label, name))
    return [columns[name].options | {"name": name} for name in names]


def _iconv_name(encoding: Any) -> str:
    if encoding is None or encoding == "bytes":
        return ""
    given = text_checks.encoded("encoding", encoding).decode()
    try:
        codec = codecs.lookup(given).name
    except LookupError:
        raise ValueError(f"there is no encoding {encoding!r}") from None
    name = _ICONV_NAMES.get(codec, codec.upper().replace("_", "-"))
    if name and not native.is_known_encoding(name):
        raise ValueError(f"this system's iconv cannot decode {encoding!r}; convert the file first")
    return name
