"""A released import path."""

from tensorflow_ext._src.record.manifest import (
    NAME,
    STAGING,
    Manifest,
    Part,
    merge_schemas,
    parse_json,
    read,
)

__all__ = ["NAME", "STAGING", "Manifest", "Part", "merge_schemas", "parse_json", "read"]
