"""Checks of the arguments that the text ops and datasets share."""

from __future__ import annotations

import numbers
import os
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_ext import _arguments
from tensorflow_ext._core import native
from tensorflow_ext._source import symbolic_names

MAX_DENSE_BYTES = 2**31
MATRIX_TYPES = (tf.int32, tf.int64, tf.float32, tf.float64)


def records(value: Any) -> tf.Tensor:
    """Returns the input of an op as a vector of strings."""
    rows = tf.convert_to_tensor(value, dtype_hint=tf.string)
    if rows.dtype != tf.string:
        raise TypeError(f"records must be strings, got {rows.dtype.name}")
    if rows.shape.rank not in (None, 1):
        raise ValueError(
            f"records must be a vector, got shape {rows.shape}; in a dataset, batch first"
        )
    return rows


def files(filenames: Any) -> dict[str, Any]:
    """Returns `filenames` and `resolve` for a dataset's op."""
    paths = _arguments.static_paths(filenames)
    if paths is None:
        return {"filenames": symbolic_names(filenames), "resolve": True}
    return {"filenames": list(map(os.fsencode, native.resolve_text_files(paths))), "resolve": False}


def encoded(name: str, value: Any) -> bytes:
    """Returns a string as bytes."""
    if not isinstance(value, str | bytes):
        raise TypeError(f"{name} must be a string, got {value!r}")
    return value.encode() if isinstance(value, str) else value


def delimiter(name: str, value: Any, has_keys: bool = False) -> bytes:
    """Returns a byte that can stand between numbers, or between id:value pairs."""
    byte = encoded(name, value)
    if len(byte) != 1 or byte in b"0123456789+-.eE\0" or (has_keys and byte == b":"):
        raise ValueError(
            f"{name} must be one byte other than a digit, +, -, e, E, ., NUL"
            f"{' or :' if has_keys else ''}; got {value!r}"
        )
    return byte


def key_delimiters(name: str, between: Any, kv_delim: Any, key: str) -> tuple[bytes, bytes]:
    """Returns the delimiters between keys and before a weight. The second may be empty."""
    outer = delimiter(name, between)
    inner = b"" if kv_delim is None else delimiter("kv_delim", kv_delim)
    if outer == inner or (outer == b" " and inner == b"\t"):
        raise ValueError(f"{name} and kv_delim must differ; give another kv_delim, or None")
    if key == "hex" and any(byte in b"abcdfxABCDFX" for byte in outer + inner):
        raise ValueError(f"{name} and kv_delim cannot be part of a hexadecimal key")
    return outer, inner


def key(value: Any) -> str:
    """Returns the kind of a key."""
    return str(_arguments.choice("key", value, ("int", "hex", "hash")))


def duplicates(value: Any) -> str:
    """Returns the policy for a repeated id."""
    return str(_arguments.choice("duplicates", value, ("keep", "last", "sum", "error")))


def width(max_id: Any) -> int:
    """Returns `max_id`, with -1 for the widest row of a batch."""
    return -1 if max_id is None else _arguments.integer("max_id", max_id)


def dtype(name: str, value: Any, allowed: tuple[tf.DType, ...] = MATRIX_TYPES) -> tf.DType:
    """Returns `value` as one of the allowed types."""
    found = tf.as_dtype(value)
    if found not in allowed:
        *others, last = (each.name for each in allowed)
        raise TypeError(f"{name} must be {', '.join(others)} or {last}, got {found.name}")
    return found


def real(name: str, value: Any) -> Any:
    """Returns a number, which may be given as a constant tensor."""
    number = _arguments.static_value(value)
    if not isinstance(number, numbers.Real):
        raise TypeError(f"{name} must be an int or a float, got {value!r}")
    return number


def scalar(name: str, value: Any, of_type: tf.DType) -> np.ndarray[Any, Any]:
    """Returns a number as an array of that type, if it fits."""
    number = real(name, value)
    if of_type.is_integer:
        fits = of_type.min <= number <= of_type.max and number == int(number)
    else:
        fits = not float(of_type.max) < abs(number) < float("inf")
    if not fits:
        raise ValueError(f"{name} {number!r} does not fit {of_type.name}")
    return np.array(number, of_type.as_numpy_dtype)
