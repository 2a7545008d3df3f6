"""Reads what TensorFlow Datasets notes in `dataset_info.json` and `features.json`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.record import manifest
from tensorflow_ext._src.record.record_files import RecordFile
from tensorflow_ext._src.record.schema import Field, Schema
from tensorflow_ext.errors import DamagedDataError, DataError

_TEMPLATE = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}"


@dataclass
class Split:
    """The files of one split, and their features."""

    files: list[RecordFile] = field(default_factory=list)
    schema: Schema = field(default_factory=dict)
    # What each feature is that has no field.
    unread: dict[str, str] = field(default_factory=dict)

    def fields(self, keys: Sequence[str]) -> Schema:
        """Returns the schema, unless it lacks one of `keys`, or without keys any feature."""
        for name, kind in self.unread.items():
            if not keys or any(f"{name}/".startswith(f"{key}/") for key in keys):
                raise DataError(
                    f"{os.path.dirname(self.files[0].path)}: the feature {name!r} is {kind} in a"
                    f" form that is not read; pass schema=, or keys= with some of"
                    f" {list(self.schema)}"
                )
        return self.schema


def find(names: Sequence[bytes], split: Any) -> Split | None:
    """Returns the split if `names` is one directory of TensorFlow Datasets."""
    folder = os.fsdecode(names[0]).rstrip("/") if len(names) == 1 else None
    paths = [f"{folder}/dataset_info.json", f"{folder}/features.json"]
    if folder is None or not all(native.exists(os.fsencode(path)) for path in paths):
        if split is not None:
            raise ValueError("split= needs one directory with dataset_info.json and features.json")
        return None
    info, features = (
        manifest.parse_json(path, native.read_file(os.fsencode(path))) for path in paths
    )
    try:
        splits = {each["name"]: each for each in info.get("splits", ())}
    except (AttributeError, KeyError, TypeError) as error:
        raise DamagedDataError(f"{paths[0]}: the file is damaged: {error!r}") from None
    if info.get("fileFormat", "tfrecord") != "tfrecord":
        raise DataError(f"{folder}: its files are {info['fileFormat']}, and only tfrecord is read")
    if split is None and len(splits) != 1:
        raise ValueError(f"{folder} has the splits {list(splits)}; pass one as split=")
    chosen = splits[checks.choice("split", next(iter(splits)) if split is None else split, splits)]
    if isinstance(features, dict) and "content" in features:
        raise DataError(
            f"{paths[1]}: it is of an early TensorFlow Datasets; name the files by a pattern"
        )
    found = Split()
    try:
        found.files = _files(folder, info["name"], chosen)
        for name, feature in features["featuresDict"]["features"].items():
            _add(found, name, feature, ())
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise DamagedDataError(f"{folder}: its metadata is damaged: {error!r}") from None
    return found


def _files(folder: str, dataset: str, split: dict[str, Any]) -> list[RecordFile]:
    counts = [checks.integer("a shard's length", int(count)) for count in split["shardLengths"]]
    files = []
    for i, count in enumerate(counts):
        name = split.get("filepathTemplate") or _TEMPLATE
        for variable, value in {
            "DATASET": dataset,
            "SPLIT": split["name"],
            "FILEFORMAT": "tfrecord",
            "SHARD_X_OF_Y": f"{i:05}-of-{len(counts):05}",
            "SHARD_INDEX": f"{i:05}",
            "NUM_SHARDS": f"{len(counts):05}",
        }.items():
            name = name.replace(f"{{{variable}}}", value)
        files.append(RecordFile(f"{folder}/{name}", count, is_listed=True))
    if not files:
        raise ValueError("the split has no files")
    return files


def _add(split: Split, name: str, feature: dict[str, Any], steps: tuple[int, ...]) -> None:
    """Adds a feature's fields. `steps` are the lengths of the sequences that it lies in."""
    inside = None
    if "featuresDict" in feature:
        inside = feature["featuresDict"]["features"]
    elif "translation" in feature and not feature["translation"].get("variableLanguagesPerExample"):
        inside = {language: {"text": {}} for language in feature["translation"]["languages"]}
    elif "sequence" in feature:
        length = int(feature["sequence"].get("length", -1))
        return _add(split, name, feature["sequence"]["feature"], (*steps, length))
    if inside is not None:
        for key, each in inside.items():
            _add(split, f"{name}/{key}", each, steps)
    elif (found := _field(feature, steps)) is not None:
        found.nested = "/" in name
        split.schema[name] = found
    else:
        kind = feature.get("pythonClassName", "unknown").rpartition(".")[2]
        split.unread[name] = "a sequence of " * len(steps) + kind
    return None


def _field(feature: dict[str, Any], steps: tuple[int, ...]) -> Field | None:
    kind = next(
        (key for key in feature if key not in ("pythonClassName", "description", "valueRange")), ""
    )
    content = feature.get(kind, {})
    shape = [*steps, *map(int, content.get("shape", {}).get("dimensions", ()))]
    dtype = {"str": "string", "object": "string"}.get(content.get("dtype"), content.get("dtype"))
    if kind == "image":
        is_plain = not steps and dtype == "uint8" and shape[2] in (1, 3, 4)
        return (
            Field([-1, -1, shape[2]] if -1 in shape else shape, dtype, "image")
            if is_plain
            else None
        )
    if kind in ("classLabel", "text"):
        dtype = "int64" if kind == "classLabel" else "string"
    elif kind == "boundingBox":
        shape, dtype = [*steps, 4], "float32"
    elif kind not in ("tensor", "audio") or content.get("lazyDecode") or content.get("optional"):
        return None
    encoding = {"none": "list", "bytes": "raw"}.get(content.get("encoding", "").lower() or "none")
    # These are spread over several keys, or are a uint64's bits in an int64.
    if (
        encoding is None
        or len(steps) > 1
        or shape.count(-1) > 1
        or (encoding, dtype) == ("list", "uint64")
    ):
        return None
    return None if steps and encoding == "raw" else Field(shape, dtype, encoding)
