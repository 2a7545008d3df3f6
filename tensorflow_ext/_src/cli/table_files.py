"""Writes Arrow batches as Parquet or CSV."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa
from pyarrow import compute, csv, parquet

from tensorflow_ext._src.cli.printing import printable

_ROW_GROUP_BYTES = 64 << 20


def with_class_names(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], names: Sequence[str]
) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    """Adds the column `class_name`, without which `label` would say nothing in a file."""
    texts = pa.array(["", *(os.fsencode(name).decode(errors="backslashreplace") for name in names)])
    return schema.append(pa.field("class_name", pa.string())), (
        batch.append_column("class_name", texts.take(batch["label"].to_numpy() + 1))
        for batch in batches
    )


def write_parquet(file: BinaryIO, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    """Gathers batches into row groups, since small ones are slow to read."""
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        group, size = [], 0
        for batch in batches:
            group.append(batch)
            size += batch.nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        writer.write_table(pa.Table.from_batches(group, schema))


def write_csv(file: BinaryIO, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    """Writes bytes in hex, and a list as its values with spaces between."""
    empty = pa.RecordBatch.from_pylist([], schema)
    with csv.CSVWriter(file, _as_cells(empty).schema) as writer:
        for batch in batches:
            writer.write_batch(_as_cells(batch))


def _as_cells(batch: pa.RecordBatch) -> pa.RecordBatch:
    return pa.record_batch(list(map(_cells, batch.columns)), names=batch.schema.names)


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_string(column.type):
        # Plain names and addresses, which is nearly all, need no look from Python.
        if not compute.any(compute.match_substring_regex(column, r"^[ =+\-@]|[^ -~]")).as_py():
            return column
        return pa.array(map(_as_text, column.to_pylist()), pa.string())
    if pa.types.is_large_binary(column.type):
        return pa.array([data.hex() for data in column.to_pylist()], pa.string())
    if not pa.types.is_nested(column.type):
        return column
    lists = column.cast(pa.large_list(column.type.value_type))
    items = _cells(lists.values).cast(pa.string())
    return compute.binary_join(pa.LargeListArray.from_arrays(lists.offsets, items), " ")


def _as_text(text: str) -> str:
    """Keeps a spreadsheet from taking a name for a formula, and a terminal from obeying it."""
    text = printable(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
