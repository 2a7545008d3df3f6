"""Finds record files and what is known about them, without importing TensorFlow."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tensorflow_ext import _arguments, manifest, recipe
from tensorflow_ext._core import native
from tensorflow_ext.errors import DamagedDataError, DataError
from tensorflow_ext.manifest import Manifest
from tensorflow_ext.schema import Field, Schema


@dataclass(frozen=True)
class RecordFile:
    """A file, and what a manifest or the recipe's metadata says about it."""

    path: str
    records: int | None = None
    size: int | None = None
    schema: Schema | None = None

    @property
    def has_manifest(self) -> bool:
        """Whether the schema holds for every record. Only a manifest states a size."""
        return self.size is not None


def resolve(names: Iterable[bytes]) -> list[RecordFile]:
    """Returns the files that paths, patterns and directories stand for."""

    @functools.cache
    def listed_in(folder: str) -> dict[str, RecordFile] | None:
        found = manifest.read(os.path.join(folder, manifest.NAME))
        return None if found is None else _parts(folder, found)

    files: list[RecordFile] = []
    for match in (match for name in names for match in native.match_pattern(name)):
        is_directory = native.is_directory(os.fsencode(match))
        folder, name = (match, "") if is_directory else os.path.split(match)
        listed = listed_in(folder)
        if listed is not None and name in ("", manifest.NAME):
            files += listed.values()
        elif listed is not None and name in listed:
            files.append(listed[name])
        else:
            _check_finished(folder)
            paths = native.list_data_files(os.fsencode(match)) if is_directory else [match]
            files += map(_unlisted, paths)
    return files


def _parts(folder: str, found: Manifest) -> dict[str, RecordFile]:
    return {
        part.name: RecordFile(
            os.path.join(folder, part.name), part.records, part.bytes, found.schema
        )
        for part in found.files
    }


def _check_finished(folder: str) -> None:
    if native.exists(os.fsencode(os.path.join(folder, manifest.STAGING))):
        raise DamagedDataError(
            f"{folder}: the dataset is unfinished: its writer has died or is still at work, or"
            " merge_records has not been called"
        )


def _unlisted(path: str) -> RecordFile:
    metadata = recipe.find(path)
    if metadata is None:
        return RecordFile(path)
    return RecordFile(path, metadata.num_samples, schema=metadata.schema)


def stored_schema(files: Sequence[RecordFile], keys: Sequence[str] = ()) -> Schema | None:
    """Returns the schema that the files' manifests or metadata give, if all have one."""
    # The parts of one directory share one object.
    distinct = {id(file.schema): file for file in reversed(files)}
    labelled = []
    for file in reversed(distinct.values()):
        if file.schema is None:
            return None
        chosen = {key: file.schema[key] for key in keys if key in file.schema}
        labelled.append((file.path, chosen or file.schema))
    try:
        return manifest.merge_schemas(labelled)
    except DataError:
        if all(file.has_manifest for file in files):
            raise
        return None


def as_fields(found: Iterable[tuple[bytes, bytes, list[int], str, str, bool | None]]) -> Schema:
    """Returns the pybind11 module's description of fields as a schema."""
    try:
        return {
            name.decode(): Field(
                shape, dtype, encoding, sequence=sequence, key=None if key == name else key.decode()
            )
            for name, key, shape, dtype, encoding, sequence in found
        }
    except UnicodeDecodeError as error:
        raise DataError(
            f"a record is no tf.train.Example: its key {error.object!r} is not UTF-8"
        ) from None


def sample_schema(
    files: Sequence[RecordFile],
    keys: Sequence[str] = (),
    max_records: int = _arguments.INT64_MAX,
    max_bytes: int = _arguments.INT64_MAX,
    *,
    skip_bad_records: bool = False,
) -> Schema:
    """Returns the narrowest schema of the first records. It is empty if they have no keys."""
    paths = [os.fsencode(file.path) for file in files]
    return as_fields(native.infer_fields(paths, keys, max_records, max_bytes, skip_bad_records))


def infer_schema(filenames: Any, limit: int | None = None) -> dict[str, Field]:
    """Returns the narrowest schema that reads the `Example`s or `SequenceExample`s in some files.

    A size that varies is `None`, as is the length of a list that some records lack. A key that
    never has a kind is left out. Damaged records are passed over. TensorFlow is not imported.

    Args:
        filenames: A path, pattern, directory or URL, or a list of them.
        limit: Look at only this many records. Files with a manifest are not read at all.

    Raises:
        DataError: The records are not Examples, contradict each other, or there are none.
    """
    max_records = _arguments.INT64_MAX if limit is None else _arguments.integer("limit", limit, 1)
    names = _arguments.static_paths(filenames)
    if names is None:
        raise ValueError("infer_schema needs file names that are known now, not a symbolic tensor")
    files = resolve(names)
    stored = stored_schema(files) if all(file.has_manifest for file in files) else None
    return require_fields(stored or sample_schema(files, (), max_records), names)


def require_fields(schema: Schema, names: Sequence[bytes]) -> Schema:
    """Returns a schema that was found in the files `names`, unless it is empty."""
    if not schema:
        raise DataError(
            f"{os.fsdecode(names[0])}: there is no record with a feature to infer a schema from;"
            " give schema="
        )
    return schema
