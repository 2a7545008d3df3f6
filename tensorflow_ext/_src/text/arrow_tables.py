"""Parquet and Arrow files, decoded by pyarrow for kernels/core/arrow/decoder.h."""

from __future__ import annotations

import contextlib
import io
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tensorflow_ext._src.text.arrow_columns import Selection, is_list, stored_type
from tensorflow_ext._src.text.arrow_input import FileReader
from tensorflow_ext.errors import DamagedDataError, DataError

# A batch of fewer rows costs more in Python than in decoding.
_FEWEST_ROWS = 256
_MOST_ROWS = 2**17
_PARQUET_BUFFER = 2**16
_FIRST_BYTES = 2**20


@contextlib.contextmanager
def _as_damage() -> Iterator[None]:
    """Tells what is wrong with a file's content from a failure of the disk, which has an errno."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except pa.ArrowNotImplementedError as error:
        raise DataError(f"pyarrow cannot read it: {error}") from None
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        if getattr(error, "errno", None):
            raise
        raise DamagedDataError(" ".join(str(error).split())) from None


class Table:
    """The columns of a table that some sources name.

    Attributes:
        parts: The rows and bytes of each part that can be read by itself. The rows are 0 if the
            table can only be read from its start.
    """

    parts: list[tuple[int, int]]

    def first_rows(self) -> tuple[Selection, Iterator[Any]]:
        """Returns the columns, and batches from the start that do not use the table up."""
        raise NotImplementedError

    def batches(self, part: int, batch_bytes: int) -> Iterator[Any]:
        """Yields a part's rows, in batches of about that size if there is a choice."""
        raise NotImplementedError

    def exported(self, part: int, batch_bytes: int) -> Iterator[tuple[Any, Any, int]]:
        """Yields the schema, array and size of each batch, for the Arrow C data interface."""
        for batch in self.batches(part, batch_bytes):
            if batch.num_rows > 0:
                yield *batch.__arrow_c_array__(), batch.nbytes

    def list_lengths(self) -> list[int]:
        """Returns for each source the length of its first list with items, or else 0."""
        selection, batches = self.first_rows()
        kinds = [stored_type(field.type) for field in selection.fields]
        lengths = [getattr(kind, "list_size", 0) for kind in kinds]
        unknown = [i for i, kind in enumerate(kinds) if is_list(kind) and not lengths[i]]
        for batch in batches if unknown else ():
            for i in unknown:
                column = getattr(batch.column(i), "storage", batch.column(i))
                lengths[i] = next(filter(None, column.value_lengths().to_pylist()), 0)
            unknown = [i for i in unknown if not lengths[i]]
            if not unknown:
                break
        return lengths


class _RemoteFile(io.RawIOBase):
    def __init__(self, reader: FileReader) -> None:
        (self._read, self._size), self._at = reader, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def read(self, size: int = -1) -> bytes:
        left = max(self._size - self._at, 0)
        data = self._read(self._at, left if size < 0 else min(size, left))
        self._at += len(data)
        return data


class _FileTable(Table):
    _selection: Selection

    def __init__(self, path: str, reader: FileReader) -> None:
        self._path, self._reader, self._is_remote = path, reader, "://" in path

    def _open(self) -> Any:
        if self._is_remote:
            return pa.PythonFile(_RemoteFile(self._reader), "r")
        return pa.OSFile(os.fsencode(self._path))

    def first_rows(self) -> tuple[Selection, Iterator[Any]]:
        parts = range(len(self.parts))
        return self._selection, (b for part in parts for b in self.batches(part, _FIRST_BYTES))


class _ParquetTable(_FileTable):
    def __init__(
        self, path: str, reader: FileReader, partitions: Mapping[str, str], sources: Sequence[Any]
    ) -> None:
        super().__init__(path, reader)
        self._metadata = pq.read_metadata(self._open())
        # Spark's INT96 timestamps hold microseconds. As nanoseconds, the year 9999 would wrap.
        is_from_spark = b"org.apache.spark.version" in (self._metadata.metadata or ())
        self._int96_unit = "us" if is_from_spark else "ns"
        file = self._file()
        schema = file.schema_arrow
        self._selection = Selection(schema, partitions, sources)
        wanted = [field.path for field in self._selection.fields if field.path]
        leaves = [path for i, field in enumerate(schema) for path in _leaves(field.type, (i,))]
        prefixes = set(wanted)
        self._leaves = [
            i
            for i, leaf in enumerate(leaves)
            if any(leaf[:depth] in prefixes for depth in range(1, len(leaf) + 1))
        ] or [0]
        self._paths = _pruned(
            [f.path for f in self._selection.fields], [leaves[i] for i in self._leaves]
        )
        # pyarrow leaves only strings as dictionaries, and not always those within other types.
        self._strings = [
            i
            for i in self._leaves
            if len(leaves[i]) == 1 and file.schema.column(i).physical_type == "BYTE_ARRAY"
            if schema.field(leaves[i][0]).type.num_fields == 0
            if not isinstance(schema.field(leaves[i][0]).type, pa.BaseExtensionType)
        ]
        self.parts, self._groups = [], []
        for number in range(self._metadata.num_row_groups):
            group = self._metadata.row_group(number)
            if group.num_rows > 0:
                chunks = map(group.column, self._leaves)
                size = sum(max(c.total_uncompressed_size, 4 * c.num_values) for c in chunks)
                self.parts.append((group.num_rows, size))
                self._groups.append(number)

    def _file(self, **options: Any) -> Any:
        return pq.ParquetFile(
            self._open(),
            metadata=self._metadata,
            coerce_int96_timestamp_unit=self._int96_unit,
            **options,
        )

    def batches(self, part: int, batch_bytes: int) -> Iterator[Any]:
        rows, size = self.parts[part]
        batch_rows = min(max(batch_bytes * rows // max(size, 1), _FEWEST_ROWS), _MOST_ROWS)
        with _as_damage():
            group = self._metadata.row_group(self._groups[part])
            file = self._file(
                read_dictionary=[
                    i for i in self._strings if _has_few_words(group.column(i), batch_rows)
                ],
                buffer_size=0 if self._is_remote else _PARQUET_BUFFER,
                pre_buffer=self._is_remote,
                page_checksum_verification=True,
            )
            for batch in file.reader.iter_batches(batch_rows, [self._groups[part]], self._leaves):
                batch.validate()
                rows -= batch.num_rows
                yield self._selection.pick(batch, self._paths)
        if rows > 0:
            raise DamagedDataError(f"the row group lacks {rows} of its rows")


def _has_few_words(chunk: Any, batch_rows: int) -> bool:
    """pyarrow builds a dictionary anew for each batch, which pays only if that is the smaller."""
    if not chunk.has_dictionary_page:
        return False
    stored = chunk.data_page_offset - chunk.dictionary_page_offset
    return bool(stored < 8 * batch_rows)


def _leaves(kind: Any, path: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Yields for each of Parquet's columns of a type the path through the structs above it."""
    inner = stored_type(kind)
    if inner.num_fields == 0:
        yield path
    for i in range(inner.num_fields):
        if pa.types.is_struct(kind):
            yield from _leaves(kind.field(i).type, (*path, i))
        else:
            yield from (path for _ in _leaves(inner.field(i).type, path))


def _pruned(
    paths: Sequence[tuple[int, ...]], kept: Sequence[tuple[int, ...]]
) -> list[tuple[int, ...]]:
    """Returns where the paths lead once only the columns and fields on `kept` are left."""
    ranks: dict[tuple[int, ...], dict[int, int]] = {}
    for path in sorted(kept):
        for depth, position in enumerate(path):
            siblings = ranks.setdefault(path[:depth], {})
            siblings.setdefault(position, len(siblings))
    return [tuple(ranks[path[:i]][position] for i, position in enumerate(path)) for path in paths]


class _ArrowTable(_FileTable):
    """An IPC file, whose record batches are its parts, or an IPC stream."""

    def __init__(
        self, path: str, reader: FileReader, partitions: Mapping[str, str], sources: Sequence[Any]
    ) -> None:
        super().__init__(path, reader)
        self._is_stream = reader[0](0, 6) != b"ARROW1"
        schema = self._reader_of([]).schema
        self._selection = Selection(schema, partitions, sources)
        paths = [field.path for field in self._selection.fields]
        self._columns = sorted({path[0] for path in paths if path}) or [0]
        self._paths = [path and (self._columns.index(path[0]), *path[1:]) for path in paths]
        self.parts = [(0, reader[1])]
        if self._is_stream:
            return
        # The footer has no numbers of rows, so the narrowest column is read for them.
        narrowest = min(range(len(schema)), key=lambda i: _bits_of(schema.field(i).type))
        counting = self._reader_of([narrowest])
        counts = [counting.get_batch(i).num_rows for i in range(counting.num_record_batches)]
        self._numbers = [number for number, rows in enumerate(counts) if rows > 0]
        total = sum(counts)
        self.parts = [(rows, reader[1] * rows // total) for rows in counts if rows > 0]
        self._file, self._lock = self._reader_of(self._columns), threading.Lock()

    def _reader_of(self, columns: list[int]) -> Any:
        options = pa.ipc.IpcReadOptions(included_fields=columns)
        opener = pa.ipc.open_stream if self._is_stream else pa.ipc.open_file
        return opener(self._open(), options=options)

    def _stored_batches(self, part: int) -> Any:
        if self._is_stream:
            return self._reader_of(self._columns)
        with self._lock:
            return [self._file.get_batch(self._numbers[part])]

    def batches(self, part: int, batch_bytes: int) -> Iterator[Any]:
        with _as_damage():
            for batch in self._stored_batches(part):
                # The buffers are the file's own bytes, and their offsets could point anywhere.
                batch.validate(full=True)
                yield self._selection.pick(batch, self._paths)


def _bits_of(kind: Any) -> float:
    return kind.bit_width if pa.types.is_primitive(kind) and kind != pa.null() else float("inf")


def open_file(
    path: str, reader: FileReader, partitions: Mapping[str, str], sources: Sequence[str | int]
) -> Table:
    """Returns the table of those columns in a Parquet or Arrow file."""
    kind = _ParquetTable if reader[0](0, 4) == b"PAR1" else _ArrowTable
    with _as_damage():
        return kind(path, reader, partitions, sources)
