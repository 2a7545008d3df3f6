"""Delimited text files as a dataset."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext import _arguments, _text_arguments
from tensorflow_ext._core import native
from tensorflow_ext._loader import ops
from tensorflow_ext._source import FileSource, SourceOptions, on_host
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


class TableDataset(FileSource):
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
        delimiter: One ASCII character. `None` detects comma, tab, semicolon or bar in each file.
        header: Whether each file has one. `None` means yes if a source is a name.
        label: Yield `(the other outputs, this one)`, as `model.fit` takes them.
        skip_lines: Lines to pass at the top of each file. Titles above a named header need none.
        quote: The character around a cell that holds delimiters or line ends, or `None`.
        strip: Whether spaces around a text cell are padding. `None` means yes if one follows
            every delimiter. Around numbers they always are.
        blank_rows: `"keep"` or `"skip"` a row whose cells are all empty. `None` skips it if a
            column needs a value, and otherwise decides with a warning.
        decimal: `"."` or `","`. `None` is a point.
        thousands: The mark between groups of digits, if there is one.
        missing: Words that count as an empty `Number` or `Hex` cell, in any letter case.
        encoding: A codec's name, or `"bytes"` to take cells as they are. `None` reads UTF-8,
            UTF-16 and UTF-32.
        max_bytes: A larger dense output is an error.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Rows are dealt in turn: every
            shard reads all bytes, and parses only its own rows.
        on_error: `"raise"` delivers the rows before a bad one and raises. `"skip"` reports it on
            standard error and goes on.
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
        strip: bool | None = None,
        blank_rows: str | None = None,
        decimal: str | None = None,
        thousands: str | None = None,
        missing: Iterable[str] = ("NA", "N/A", "NULL", "\\N"),
        encoding: str | None = None,
        max_bytes: int = _text_arguments.MAX_DENSE_BYTES,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
    ) -> None:
        options = SourceOptions.check(batch_size, drop_remainder, shard, on_error)
        structure = _structure(columns, label)
        flat: list[Column] = tf.nest.flatten(structure)
        attributes = {
            **_column_lists(flat),
            **_dialect(delimiter, quote, strip),
            **_number_style(decimal, thousands, missing),
            "header": _has_header(header, flat),
            "skip_lines": _arguments.integer("skip_lines", skip_lines),
            "blank_rows": _arguments.choice("blank_rows", blank_rows, (None, "keep", "skip"))
            or "auto",
            "encoding": _iconv_name(encoding),
            "check_utf8": encoding != "bytes",
            "max_bytes": _arguments.integer("max_bytes", max_bytes),
        }
        batch = options.batch_shape
        specs = tuple(column.output.specs(batch) for column in flat)

        def assemble(*parts: Any) -> Any:
            pairs = zip(flat, parts, strict=True)
            outputs = [column.output.assemble(tensors, batch) for column, tensors in pairs]
            return tf.nest.pack_sequence_as(structure, outputs)

        with on_host():
            variant = ops().tf_ext_table_dataset(
                **_text_arguments.files(filenames),
                **attributes,
                **options.attributes(tf.nest.flatten(specs)),
            )
            if all(column.output.is_plain for column in flat):
                super().__init__(variant, assemble(*specs), options)
            else:
                super().__init__(variant, specs, options, assemble)


def _structure(columns: Any, label: Any) -> Any:
    """Returns the specs in the shape of an element."""
    if not isinstance(columns, Mapping) or not all(
        isinstance(name, str) and isinstance(column, Column) for name, column in columns.items()
    ):
        raise TypeError(f"columns must map names to specs from tfe.columns, got {columns!r}")
    outputs = dict(columns)
    target = None if label is None else outputs.pop(_arguments.choice("label", label, columns))
    if not outputs:
        raise ValueError("columns is empty" if label is None else "columns holds only the label")
    return outputs if target is None else (outputs, target)


def _column_lists(columns: Sequence[Column]) -> dict[str, list[Any]]:
    lists: dict[str, list[Any]] = {}
    for column in columns:
        for name, items in column.attributes().items():
            lists.setdefault(name, []).extend(items)
    return lists


def _has_header(header: Any, columns: Sequence[Column]) -> bool:
    named = [each for each in columns if any(isinstance(item, bytes) for item in each.sources)]
    if header is None:
        return bool(named)
    if not isinstance(header, bool):
        # pandas's header=0 means that there is one.
        raise TypeError(f"header must be True, False or None, got {header!r}")
    if named and not header:
        raise ValueError(f"{named[0]!r} needs a header; without one, give positions as sources")
    return header


def _character(name: str, value: Any) -> bytes:
    if value is None:
        return b""
    byte = _text_arguments.encoded(name, value)
    if len(byte) != 1 or not byte.isascii() or byte in b"\0\r\n":
        raise ValueError(
            f"{name} must be one ASCII character other than a line end or NUL, got {value!r}"
        )
    return byte


def _dialect(delimiter: Any, quote: Any, strip: Any) -> dict[str, Any]:
    between, around = _character("delimiter", delimiter), _character("quote", quote)
    if around and around in (between or b",\t;|") + b" \t":
        raise ValueError(f"quote cannot be a blank or a delimiter, got {quote!r}")
    padding = "auto" if strip is None else "yes" if _arguments.flag("strip", strip) else "no"
    return {"delimiter": between, "quote": around, "strip": padding}


def _number_style(decimal: Any, thousands: Any, missing: Any) -> dict[str, Any]:
    _arguments.choice("decimal", decimal, (None, ".", ","))
    _arguments.choice("thousands", thousands, (None, ",", ".", " ", "'", "_"))
    if thousands == (decimal or "."):
        raise ValueError(f"thousands={thousands!r} is the decimal mark; give the other as decimal=")
    words = [missing] if isinstance(missing, str | bytes) else missing
    return {
        "decimal": decimal or "",
        "thousands": thousands or "",
        "missing": [_text_arguments.encoded("a word in missing", word) for word in words],
    }


def _iconv_name(encoding: Any) -> str:
    if encoding is None or encoding == "bytes":
        return ""
    given = _text_arguments.encoded("encoding", encoding).decode()
    try:
        codec = codecs.lookup(given).name
    except LookupError:
        raise ValueError(f"there is no encoding {encoding!r}") from None
    name = _ICONV_NAMES.get(codec, codec.upper().replace("_", "-"))
    if name and not native.is_known_encoding(name):
        raise ValueError(f"this system's iconv cannot decode {encoding!r}; convert the file first")
    return name
