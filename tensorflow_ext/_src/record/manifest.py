"""Manifests as Python objects. The core reads and writes them, in kernels/core/record/manifest."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.record import schema as schemas
from tensorflow_ext._src.record.schema import Field, Schema
from tensorflow_ext.errors import DamagedDataError, DataError

NAME: str = native.MANIFEST_NAME
STAGING: str = native.STAGING_NAME


@dataclass(frozen=True)
class Part:
    """One file of a dataset."""

    name: str
    records: int
    bytes: int
    compression: str | None


@dataclass(frozen=True)
class Manifest:
    """The files of a dataset, in order, and the schema that reads all their records."""

    schema: Schema
    files: tuple[Part, ...]

    @property
    def num_records(self) -> int:
        """The records in all files together."""
        return sum(part.records for part in self.files)

    def encode(self) -> bytes:
        """Returns the stored form."""
        files = [asdict(part) for part in self.files]
        return native.encode_manifest({"schema": schemas.to_json(self.schema), "files": files})


def joined(labelled: Sequence[tuple[str, Manifest]]) -> Manifest:
    """Returns the manifest of several, one after another. Labels are for errors."""
    return Manifest(
        merge_schemas((label, each.schema) for label, each in labelled),
        tuple(part for _, each in labelled for part in each.files),
    )


def parse_json(path: str, content: bytes) -> Any:
    """Returns the value in a JSON file. `path` is for the error."""
    try:
        return json.loads(content)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DamagedDataError(f"{path}: the file is damaged: it is not JSON ({error})") from None


def read(path: str) -> Manifest | None:
    """Returns the manifest at `path`; None if there is none, or it is some other program's."""
    document = native.read_manifest(os.fsencode(path))
    if document is None:
        return None
    parts = tuple(Part(**entry) for entry in document["files"])
    return Manifest(stored_fields(path, document["schema"]), parts)


def stored_fields(path: str, fields: Any) -> Schema:
    """Returns the schema of a manifest that the core has read. `path` is for the error."""
    try:
        return schemas.from_json(fields)
    except ValueError as error:
        raise DamagedDataError(f"{path}: the manifest is damaged: {error}") from None


def merge_schemas(labelled: Iterable[tuple[str, Schema]]) -> Schema:
    """Returns the schema that reads what each of the schemas reads. Labels are for errors."""
    merged: Schema = {}
    first = ""
    for label, schema in labelled:
        if not schema:  # Its writer saw no sample.
            continue
        if not merged:
            merged, first = dict(schema), label
        for key in sorted(merged.keys() | schema.keys()):
            ours, theirs = merged.get(key), schema.get(key)
            field = _merge_fields(ours, theirs) if ours and theirs else None
            if field is None:
                raise DataError(
                    f"{first} and {label} disagree in key {key!r}:"
                    f" {ours or 'missing'} and {theirs or 'missing'}"
                )
            merged[key] = field
    return merged


def _merge_fields(a: Field, b: Field) -> Field | None:
    if (a.dtype_name, len(a.shape)) != (b.dtype_name, len(b.shape)):
        return None
    shape = schemas.widened(a.shape, b.shape)
    if a.encoding == b.encoding == "image":
        sizes = (None, None) if None in shape else shape[:2]
        return Field([*sizes, shape[2]], "uint8", "image", nested=a.nested) if shape[2] else None
    if a.encoding == b.encoding and (a.encoding == "tensor" or shape.count(None) <= 1):
        return Field(shape, a.dtype_name, a.encoding, nested=a.nested)
    # One writer had Python ints and another NumPy's. "auto" reads both.
    if not shape and a.dtype_name == "int64" and "raw" not in (a.encoding, b.encoding):
        return Field(shape, a.dtype_name, nested=a.nested)
    return None
