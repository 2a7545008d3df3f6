"""Finds record files and what is known about them, without importing TensorFlow."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.record import elements, manifest, recipe
from tensorflow_ext._src.record.schema import Field, Schema
from tensorflow_ext._src.remote import stores
from tensorflow_ext.errors import DataError


@dataclass(frozen=True)
class RecordFile:
    """A file, and what a manifest or the recipe's metadata says about it."""

    path: str
    records: int | None = None
    size: int | None = None
    schema: Schema | None = None
    # Whether TensorFlow Datasets has listed it, with `records`.
    is_listed: bool = False

    @property
    def has_manifest(self) -> bool:
        """Whether the schema holds for every record. Only a manifest states a size."""
        return self.size is not None


def resolve(names: Iterable[bytes]) -> list[RecordFile]:
    """Returns the files that paths, patterns and directories stand for."""
    # The parts of one directory share one schema object.
    schemas: dict[int, Schema] = {}
    found = native.resolve_records(list(names))
    for path, _, _, fields in found:
        if fields is not None and id(fields) not in schemas:
            schemas[id(fields)] = manifest.stored_fields(os.path.dirname(path), fields)
    return [
        _unlisted(path) if fields is None else RecordFile(path, records, size, schemas[id(fields)])
        for path, records, size, fields in found
    ]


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
        chosen = {
            name: file.schema[name] for key in keys for name in elements.named(file.schema, key)
        }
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
    max_records: int = checks.INT64_MAX,
    max_bytes: int = checks.INT64_MAX,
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
    max_records = checks.INT64_MAX if limit is None else checks.integer("limit", limit, 1)
    names = checks.static_paths(filenames)
    if names is None:
        raise ValueError("infer_schema needs file names that are known now, not a symbolic tensor")
    with stores.opening(names) as (_, names):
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
