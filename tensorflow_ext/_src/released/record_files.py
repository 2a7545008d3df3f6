"""A released import path."""

from tensorflow_ext._src.record.record_files import (
    RecordFile,
    as_fields,
    infer_schema,
    require_fields,
    resolve,
    sample_schema,
    stored_schema,
)

__all__ = [
    "RecordFile",
    "as_fields",
    "infer_schema",
    "require_fields",
    "resolve",
    "sample_schema",
    "stored_schema",
]
