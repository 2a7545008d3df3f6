"""Reads `dataset_metadata.json`, which a published recipe writes beside its TFRecord file.

It has `num_samples`, and in `key_info` the last sample's keys: "@@int" for a Python int, else the
`repr` of an array's dtype and its shape.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.record import manifest
from tensorflow_ext._src.record.schema import Field, Schema
from tensorflow_ext.errors import DamagedDataError


@dataclass(frozen=True)
class Metadata:
    """What the recipe noted about one file. The schema is only a guess."""

    num_samples: int
    schema: Schema


def find(path: str) -> Metadata | None:
    """Returns the metadata of NAME.tfrecords, if NAME_metadata.json is beside it."""
    stem, extension = os.path.splitext(path.removesuffix(".gz").removesuffix(".zst"))
    location = f"{stem}_metadata.json"
    if extension not in (".tfrecords", ".tfrecord") or not native.exists(os.fsencode(location)):
        return None
    document = manifest.parse_json(location, native.read_file(os.fsencode(location)))
    if not isinstance(document, dict) or not {"num_samples", "key_info"} <= document.keys():
        return None
    try:
        schema = {key: _field(info) for key, info in (document["key_info"] or {}).items()}
        return Metadata(checks.integer("num_samples", document["num_samples"]), schema)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise DamagedDataError(f"{location}: the metadata is damaged: {error!r}") from None


def _field(info: Any) -> Field:
    if info == "@@int":
        return Field([], "int64", "list")
    match = re.fullmatch(r"dtype\('?([^']*)'?\)", info["dtype"])
    return Field(info["shape"], match[1] if match else info["dtype"], "tensor")
