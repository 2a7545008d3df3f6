"""A released import path."""

from tensorflow_ext._src.record.schema import (
    Field,
    Schema,
    Shape,
    as_schema,
    as_shape,
    fits,
    from_json,
    to_json,
    widened,
)

__all__ = [
    "Field",
    "Schema",
    "Shape",
    "as_schema",
    "as_shape",
    "fits",
    "from_json",
    "to_json",
    "widened",
]
