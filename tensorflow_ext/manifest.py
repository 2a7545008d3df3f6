"""The manifest of a record directory. docs/formats.md specifies it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from tensorflow_ext import _arguments
from tensorflow_ext import schema as schemas
from tensorflow_ext._core import native
from tensorflow_ext.errors import DamagedDataError, DataError
from tensorflow_ext.schema import Field, Schema

NAME = "manifest.json"
# Where writers work. kernels/record_names.cc knows these names and the version too.
STAGING = ".unfinished"
_FORMAT = "tensorflow-ext-records"
_OPENING = f'{{\n "format": "{_FORMAT}'.encode()
_VERSION = 1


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
        document = {
            "format": _FORMAT,
            "version": _VERSION,
            "num_records": self.num_records,
            "schema": schemas.to_json(self.schema),
            "files": [asdict(part) for part in self.files],
        }
        return json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"


def parse_json(path: str, content: bytes) -> Any:
    """Returns the value in a JSON file. `path` is for the error."""
    try:
        return json.loads(content)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DamagedDataError(f"{path}: the file is damaged: it is not JSON ({error})") from None


def read(path: str) -> Manifest | None:
    """Returns the manifest at `path`; None if there is none, or it is some other program's."""
    if not native.exists(os.fsencode(path)):
        return None
    content = native.read_file(os.fsencode(path))
    # Another program's need not be JSON at all, and ours may be cut before its name.
    if _FORMAT.encode() not in content and not _OPENING.startswith(content):
        return None
    document = parse_json(path, content)
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        return None
    version = document.get("version")
    if isinstance(version, int) and version > _VERSION:
        raise DataError(
            f"{path}: the manifest has version {version}, and this release of tensorflow-ext"
            f" reads version {_VERSION}; upgrade it"
        )
    try:
        _arguments.integer("version", version, 1)
        manifest = Manifest(
            schemas.from_json(document["schema"]), tuple(map(_part, document["files"]))
        )
        if manifest.num_records != document["num_records"]:
            raise ValueError("num_records is not the sum over the files")
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DamagedDataError(f"{path}: the manifest is damaged: {problem}") from None
    return manifest


def _part(entry: dict[str, Any]) -> Part:
    name = entry["name"]
    if name != os.path.basename(name) or name in ("", ".", "..") or "\0" in name:
        raise ValueError(f"{name!r} is not the name of a file in this directory")
    return Part(
        name,
        _arguments.integer("records", entry["records"]),
        _arguments.integer("bytes", entry["bytes"]),
        entry["compression"],
    )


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
    if a.encoding == b.encoding and (a.encoding == "tensor" or shape.count(None) <= 1):
        return Field(shape, a.dtype_name, a.encoding)
    # One writer had Python ints and another NumPy's. "auto" reads both.
    if not shape and a.dtype_name == "int64" and "raw" not in (a.encoding, b.encoding):
        return Field(shape, a.dtype_name)
    return None
