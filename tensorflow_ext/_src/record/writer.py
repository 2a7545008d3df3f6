"""Writes dicts of arrays as a directory of ordinary TFRecord files, without TensorFlow."""

from __future__ import annotations

import contextlib
import itertools
import os
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from pathlib import Path
from types import TracebackType
from typing import Any, NoReturn

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.conversion import Array
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.base.progress import progress_bar
from tensorflow_ext._src.record import batch_rows, manifest, nesting, sample_columns, staging_area
from tensorflow_ext._src.record.manifest import Manifest, Part
from tensorflow_ext._src.record.schema import Schema, as_schema
from tensorflow_ext.errors import DataError

MAX_FILE_BYTES = 2**30


class RecordWriter:
    """Writes samples one at a time. The dataset appears when the writer is closed.

    ```python
    with tfe.RecordWriter("train") as writer:
        for image, label in source:
            writer.write({"image": image, "label": label})
    ```

    An exception that leaves the `with` block discards what was written. The arguments are those of
    `write_records`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        schema: Mapping[str, Any] | None = None,
        max_file_bytes: int = MAX_FILE_BYTES,
        compression: str | None = None,
        overwrite: bool = False,
        part: str | int | None = None,
        append: bool = False,
    ) -> None:
        if checks.flag("append", append) and checks.flag("overwrite", overwrite):
            raise ValueError(
                "append=True keeps the dataset and overwrite=True replaces it; pass one"
            )
        declared = {} if schema is None else as_schema(schema)
        self._columns = sample_columns.declared_columns(declared)
        self._max_file_bytes = checks.integer("max_file_bytes", max_file_bytes, 1)
        self._compression = checks.choice("compression", compression, ("gzip", None))
        self._folder = _local_folder(path)
        self._settled = False
        if append:
            self._continue(declared)
        self._claim = staging_area.Claim(
            self._folder,
            None if part is None else _part_name(part),
            checks.flag("overwrite", overwrite),
            bool(append),
        )
        self._nested = False
        self._batches = 0
        self._mutex = threading.RLock()
        self._file: native.PartWriter | None = None
        self._parts: list[Part] = []
        self._offered = 0
        self._written = 0
        self._state = "open"

    def _continue(self, declared: Schema) -> None:
        """Takes the columns of the dataset that is there, so that a conflict shows at once."""
        stored = manifest.read(str(self._folder / manifest.NAME))
        if stored is not None and stored.schema:
            self._columns = sample_columns.continued_columns(stored.schema, declared)
            manifest.merge_schemas([(str(self._folder), stored.schema), ("schema=", self.schema)])
            self._settled = True

    @property
    def num_records(self) -> int:
        """How many samples have been written."""
        return self._written

    @property
    def schema(self) -> Schema:
        """The schema that covers the samples so far."""
        return sample_columns.schema_of(self._columns)

    def write(self, sample: Mapping[str, Any]) -> None:
        """Adds a sample.

        One that disagrees with the others in keys, dtype or rank raises `ValueError`, and a value
        that records cannot hold `TypeError`. The writer then remains usable. After an `OSError`
        it is not, and the dataset stays as it was.
        """
        with self._mutex:
            self._check_open()
            number = self._offered
            self._offered += 1
            flat = sample
            if self._nested and isinstance(sample, Mapping):
                with contextlib.suppress(TypeError, ValueError):  # The full check explains it.
                    flat = nesting.flattened(sample)
            try:
                if self._file is not None and self._file.add_if_usual(flat):
                    self._written += 1
                    return
            except BaseException as error:
                self._fail(number, error)
            try:
                arrays, columns = sample_columns.check_sample(sample, self._columns, self._settled)
            except (TypeError, ValueError) as error:
                raise type(error)(f"sample {number}: {error}") from None
            try:
                self._add(arrays, columns)
            except BaseException as error:
                self._fail(number, error)

    def _write_more(self, samples: Iterator[Mapping[str, Any]]) -> None:
        """Writes some samples without a call for each. After an error, the caller must abort."""
        if self._file is None:
            return
        before = self._file.records()
        left = self._file.add_usual_samples(samples)
        added = self._file.records() - before
        self._offered += added
        self._written += added
        for sample in left:
            self.write(sample)

    def write_batch(self, batch: Mapping[str, Any]) -> None:
        """Adds each row of a dict of batches, dense or ragged, as the sources yield them.

        If `write` refuses a row, the rows before it stay written.
        """
        with self._mutex:
            self._check_open()
            self._batches += 1
            try:
                samples = batch_rows.Batch(batch)
            except (TypeError, ValueError) as error:
                raise type(error)(f"batch {self._batches - 1}: {error}") from None
            row, arrays = 0, samples.arrays()
            while row < len(samples):
                added = self._add_usual_rows(arrays, row, len(samples))
                if not added and row > 0:  # The other rows are unlikely to be usual.
                    arrays = None
                row += added
                if row < len(samples):
                    self.write(samples[row])
                    row += 1

    def _add_usual_rows(self, arrays: dict[str, Any] | None, first: int, end: int) -> int:
        if self._file is None or arrays is None:
            return 0
        file, before = self._file, self._file.records()
        try:
            try:
                file.add_usual_rows(arrays, first, end)
            finally:
                added = file.records() - before
                self._offered += added
                self._written += added
        except BaseException as error:
            self._offered += 1
            self._fail(self._offered - 1, error)
        return added

    def _fail(self, number: int, error: BaseException) -> NoReturn:
        """Raises for a sample that could not be stored."""
        if not isinstance(error, DataError):
            self.abort()
            raise error
        if not self._written:  # The file was opened for this sample's columns.
            self._file = None
        raise ValueError(f"sample {number}: {error}") from None

    def _add(self, arrays: list[Array], columns: sample_columns.Columns) -> None:
        before = self._file
        while self._file is None or not self._file.add(arrays):
            self._finish_file()
            self._open_file(columns)
        changed = self._file is not before or columns is not self._columns
        if changed and all(column.is_stored_as_given for column in columns.values()):
            self._file.expect([(column.numpy_dtype, column.shape) for column in columns.values()])
        if not self._written:
            self._nested = any(column.nested for column in columns.values())
        self._columns, self._settled = columns, True
        self._written += 1

    def _open_file(self, columns: sample_columns.Columns) -> None:
        self._file = native.PartWriter(
            os.fsencode(self._claim.file_path(len(self._parts))),
            [(key, c.stored_dtype, c.encoding == "tensor") for key, c in columns.items()],
            self._compression == "gzip",
            self._max_file_bytes,
        )

    def _finish_file(self) -> None:
        if self._file is not None:
            name = self._claim.file_path(len(self._parts)).name
            self._parts.append(Part(name, *self._file.finish(), self._compression))
            self._file = None

    def _check_open(self) -> None:
        if self._state != "open":
            raise ValueError(f"{self._folder}: the writer is {self._state}")

    def close(self) -> None:
        """Completes the dataset, or with `part=` this part of it."""
        with self._mutex:
            if self._state == "closed":
                return
            self._check_open()
            try:
                # Even an empty part has a file, whose name ties its receipt to the manifest.
                if self._file is None and not self._parts:
                    self._open_file(self._columns)
                self._finish_file()
                self._claim.finish(Manifest(self.schema, tuple(self._parts)))
            except BaseException:
                self.abort()
                raise
            self._state = "closed"

    def abort(self) -> None:
        """Discards what was written. Data that it was to replace stays."""
        with self._mutex:
            if self._state == "open":
                self._state = "aborted, and its samples are discarded"
                self._file = None
                self._claim.abandon()

    def __del__(self) -> None:
        if getattr(self, "_state", None) == "open":
            message = f"{self._folder}: a RecordWriter was never closed, so its samples are lost"
            warnings.warn(message, RuntimeWarning, stacklevel=1)

    def __enter__(self) -> RecordWriter:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if kind is None:
            self.close()
        else:
            self.abort()


def write_records(
    path: str | os.PathLike[str],
    samples: Iterable[Mapping[str, Any]],
    *,
    schema: Mapping[str, Any] | None = None,
    max_file_bytes: int = MAX_FILE_BYTES,
    compression: str | None = None,
    overwrite: bool = False,
    progress: bool | None = None,
    part: str | int | None = None,
    append: bool = False,
    batched: bool = False,
) -> int:
    """Writes samples into the directory `path`, and returns how many there were.

    Args:
        path: A local directory, which is created if need be.
        samples: Dicts with the same keys. A value is an array in any layout, a NumPy or Python
            scalar, a string, a list, an eager tensor or a dict of them. Sizes may vary, but not
            dtype or rank. `None` is a missing key.
        schema: For some or all keys: checks each sample, and sets the dtype of Python numbers and
            the encoding. A key with a default or a varying size may be missing.
        max_file_bytes: Starts a new file before one would exceed this, counted uncompressed.
        compression: `"gzip"` or `None`. It is written in small members, so it can be shuffled.
        overwrite: Replaces a dataset that is there, but only once the new one is complete.
        progress: Shows a bar on standard error. By default, if that is a terminal.
        part: A name or number for this process's share. When all are done, call `merge_records`.
        append: Adds to the dataset that is there, if any, in one step. Its files stay as they are.
        batched: Each item of `samples` is a dict of batches, as for `RecordWriter.write_batch`.
    """
    if isinstance(samples, Mapping | str | bytes) or not (
        isinstance(samples, Iterable) or hasattr(samples, "__getitem__")
    ):
        raise TypeError(f"samples must be an iterable of dicts, got a {type(samples).__name__}")
    total = None
    if not checks.flag("batched", batched) and isinstance(samples, Sized):
        with contextlib.suppress(TypeError):  # A tf.data.Dataset may not know its length.
            total = len(samples)
    writer = RecordWriter(
        path,
        schema=schema,
        max_file_bytes=max_file_bytes,
        compression=compression,
        overwrite=overwrite,
        part=part,
        append=append,
    )
    with writer, progress_bar(progress, os.fsdecode(path), total, " samples") as advance:
        # Unlike some iterators, a chain may be asked again at its end.
        for item in (items := itertools.chain(samples)):
            if batched:
                writer.write_batch(item)
            else:
                writer.write(item)
                writer._write_more(items)
            advance(writer.num_records)
    return writer.num_records


def merge_records(
    path: str | os.PathLike[str], *, parts: Sequence[str | int] | None = None, append: bool = False
) -> int:
    """Seals what writers with `part=` have written as one dataset, and returns its size.

    Parts are put in the order of their names, with numbers by value. Calling it again is harmless.

    Args:
        path: The directory that the writers shared.
        parts: The names to expect. Without them, a writer that never started goes unnoticed.
        append: Puts the parts behind the dataset that is there. Their writers need it too.

    Raises:
        DamagedDataError: A part is unfinished or missing.
        DataError: Two parts, or a part and the dataset, disagree in keys, dtype or rank.
    """
    if isinstance(parts, str) or not isinstance(parts, Iterable | None):
        raise TypeError(f"parts must be a list of names or numbers, got {parts!r}")
    expected = None if parts is None else [_part_name(part) for part in parts]
    return staging_area.merge(
        _local_folder(path), expected, checks.flag("append", append)
    ).num_records


def _local_folder(path: Any) -> Path:
    name = os.fsdecode(checks.absolute_path(path))
    if "://" in name:
        raise ValueError(f"{name}: records are written to a local directory; upload it afterwards")
    return Path(name)


def _part_name(part: Any) -> str:
    name = part if isinstance(part, str) else str(checks.integer("part", part))
    if not staging_area.PART_NAME.fullmatch(name):
        raise ValueError(f"part must be up to 100 letters, digits, '_', '-' and '.', got {part!r}")
    return name
