"""Summarises captures and record files without importing TensorFlow."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.cli import tables
from tensorflow_ext._src.record import record_files
from tensorflow_ext._src.record import schema as schemas
from tensorflow_ext._src.record.record_files import RecordFile
from tensorflow_ext.errors import DataError

Progress = Callable[[int], None]


def summarize(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Reads one capture or TFRecord file to its end, and returns what it found.

    The dict is ready for JSON. It has `path`, `format` (`"pcap"`, `"pcapng"` or `"tfrecord"`),
    `compression`, `file_bytes`, and `damage`, a message for each damaged place. A capture adds
    `packets`, `captured_bytes`, `wire_bytes`, `earliest_ns`, `latest_ns` and `link_types`. A record
    file adds `records`, `record_bytes`, `smallest_record`, `largest_record`, `index`, and `schema`
    or else `schema_problem`. A path that is named like a table gives `format` `"table"`, with
    `file_count`, `rows`, and `columns`, the facts of `describe_table`.
    """
    name = checks.absolute_path(path)
    if tables.is_table(name):
        return tables.summarize_table(os.fsdecode(name))
    files = record_files.resolve([name])
    if len(files) != 1:
        raise ValueError(f"{os.fsdecode(name)} stands for {len(files)} files; summarize takes one")
    return summarize_file(files[0], with_schema=True)


def summarize_file(
    file: RecordFile, *, with_schema: bool, progress: Progress | None = None
) -> dict[str, Any]:
    """As `summarize`, and also compares the file with what its manifest lists."""
    path = os.fsencode(file.path)
    size = native.file_size(path)
    facts: dict[str, Any] = {"path": file.path, "file_bytes": size}
    if size is None and file.has_manifest:
        return facts | _missing(file)
    if native.is_capture(path):
        return facts | native.summarize_capture(path, progress)

    facts |= native.summarize_records(path, with_schema and not file.has_manifest, progress)
    facts["damage"] = [
        place.replace(": not a TFRecord file", ": not a capture, and not a TFRecord file")
        for place in facts["damage"]
    ]
    fields, problem = facts.pop("fields"), facts.pop("schema_problem")
    if with_schema:
        try:
            schema = file.schema if file.has_manifest else record_files.as_fields(fields)
        except DataError as error:
            problem = str(error)
        facts["schema"] = None if problem else schemas.to_json(schema or {})
        facts["schema_problem"] = problem or None
    # Each damaged place accounts for one record. Any other difference is news.
    if file.records not in (None, facts["records"] + len(facts["damage"])):
        facts["damage"].append(
            f"{file.path}: its {'manifest' if file.has_manifest else 'metadata'} lists"
            f" {file.records} records, and {facts['records']} are intact"
        )
    elif file.size not in (None, size) and not facts["damage"]:
        facts["damage"].append(
            f"{file.path}: its manifest lists {file.size} bytes, and it has {size}"
        )
    count, location = native.find_index(path, b"")
    fresh = count is not None and (count == facts["records"] or bool(facts["damage"]))
    facts["index"] = "fresh" if fresh else "stale" if location else "missing"
    return facts


def _missing(file: RecordFile) -> dict[str, Any]:
    damage = f"{file.path}: the file is missing; {file.records} records lost"
    return {"format": "tfrecord", "records": 0, "damage": [damage]}


def index_file(file: RecordFile, progress: Progress | None = None) -> dict[str, Any]:
    """Builds a record file's index anew. A capture needs none, and a damaged file gets none."""
    path = os.fsencode(file.path)
    facts: dict[str, Any] = {"path": file.path, "index": None, "damage": []}
    if file.has_manifest and not native.exists(path):
        return facts | _missing(file)
    if native.is_capture(path):
        return facts
    count, location = native.rebuild_index(path, progress)
    if file.records not in (None, count):
        facts["damage"].append(
            f"{file.path}: {file.records} records are listed, and it has {count}"
        )
    return facts | {"index": location, "records": count}
