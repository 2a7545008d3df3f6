"""A released import path."""

from tensorflow_ext._src.record.writer import (
    MAX_FILE_BYTES,
    RecordWriter,
    merge_records,
    write_records,
)

__all__ = ["MAX_FILE_BYTES", "RecordWriter", "merge_records", "write_records"]
