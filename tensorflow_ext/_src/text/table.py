"""Tables as a dataset: delimited text, Parquet and Arrow."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Mapping
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.engine.request import Arrangement, Request, Source, given
from tensorflow_ext._src.remote import stores
from tensorflow_ext._src.text import arrow_input, text_checks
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

# The arguments that say how the files are written.
_OF_THE_FILES = (
    *stores.ARGUMENTS,
    "delimiter",
    "header",
    "skip_lines",
    "quote",
    "escape",
    "comment",
    "row_names",
    "strip",
    "blank_rows",
    "decimal",
    "thousands",
    "missing",
    "encoding",
    "on_error",
    "max_errors",
)


class TableArguments(Source):
    """The rows of CSV, TSV, Parquet and Arrow files, or of a data frame, as a dict of tensors.

    Text may be compressed. All else needs the extra `arrow`.

    ```python
    columns = {"click": tfe.columns.Number("click"), "site": tfe.columns.Hashed("site", 1000)}
    for batch in tfe.TableDataset("logs/*.csv", columns, 4096):
        ...
    ```

    Args:
        filenames: A path, pattern, directory or URL, a list of them, or a string tensor. Or any
            object with `__arrow_c_stream__`, or a function that returns one for each pass.
        columns: Maps the name of each output to a spec from `tfe.columns`. `None` reads every
            column, with the specs of `tfe.infer_columns`.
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
        shuffle: Read each epoch in another order. Blocks from all files are permuted, and their
            rows are mixed within `shuffle_bytes` of memory.
        seed: With the epoch's number, fixes the order.
        epochs: How many epochs one iteration reads; `None` is endless. Batches do not span them.
        first_epoch: The number of the first epoch. Each new iteration continues the count.
        shuffle_bytes: How much memory the parsed rows that are mixed may take.
        subset: `(start, end)` within 0 and 1. `(0, 0.8)` and `(0.8, 1)` share no row and miss
            none, whatever the shuffle, shards and batch size.
        subset_by: A column of the table, whose equal values fall into the same subset. `None`
            draws each row, or each group, by itself.
        group_by: A column of the table. `batch_size` then counts its runs of equal values, which
            stay whole, and the output `group_splits` says where they start and end.
        drop_remainder: Leave out an epoch's last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`.
        shard_by: `"row"` deals rows in turn, so every shard reads all bytes. `"block"` deals byte
            ranges, row groups or compressed files, so a shard reads only its share. A shuffle
            always does.
        on_error: `"raise"` delivers the rows before a bad one and raises. `"skip"` reports it on
            standard error and goes on.
        max_errors: With `"skip"`, raise at the fault after so many in one iteration.
        storage_options: For fsspec's client of a URL: its keys or endpoint, say.
        cache_dir: A local directory that keeps what was fetched from URLs.
    """

    def __init__(
        self,
        filenames: Any,
        columns: Mapping[str, Column] | None = None,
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
        missing: Iterable[str] = text_checks.MISSING,
        encoding: str | None = None,
        max_bytes: int = text_checks.MAX_DENSE_BYTES,
        shuffle: bool = False,
        seed: int = 0,
        epochs: int | None = 1,
        first_epoch: int = 0,
        shuffle_bytes: int = 2**28,
        subset: tuple[float, float] | None = None,
        subset_by: str | int | None = None,
        group_by: str | int | None = None,
        drop_remainder: bool = False,
        shard: Any = None,
        shard_by: str = "row",
        on_error: str = "raise",
        max_errors: int | None = None,
        storage_options: dict[str, Any] | None = None,
        cache_dir: Any = None,
    ) -> None:
        options = given(locals(), but=["label"])
        if columns is None:
            from tensorflow_ext._src.text.describe import infer_columns  # It builds on this class.

            columns = infer_columns(filenames, **{name: options[name] for name in _OF_THE_FILES})
        options["columns"] = column_options(columns, label)
        options |= {"encoding": _iconv_name(encoding), "check_utf8": encoding != "bytes"}
        arrangement = Arrangement(label=label, order=tuple(columns))
        self._open(_request(filenames, options, arrangement))


def _request(filenames: Any, options: dict[str, Any], arrangement: Arrangement) -> Request:
    first: arrow_input.StreamToken | bytes
    if arrow_input.is_stream(filenames):
        first = arrow_input.StreamToken(filenames)
        request = Request("table", options | {"stream": first}, arrangement)
        request.of_paths([arrow_input.STREAM_NAME])
    else:
        request = Request("table", options, arrangement).of_files(filenames)
        if request.paths is None:
            return request
        first = request.paths[0]
    with stores.using(stores.named(request.options.get("store", ""))):
        lengths = arrow_input.vector_lengths(first, options["columns"])
    return request if lengths is None else request.changed(vector_lengths=lengths)


def column_options(columns: Any, label: Any) -> list[dict[str, Any]]:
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
