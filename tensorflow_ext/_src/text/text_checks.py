"""Checks of the arguments that the text ops and datasets share. It imports no TensorFlow."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np

from tensorflow_ext._src.base import checks, conversion

MAX_DENSE_BYTES = 2**31
MISSING = ("NA", "N/A", "NULL", "\\N")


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
    return str(checks.choice("key", value, ("int", "hex", "hash")))


def duplicates(value: Any) -> str:
    """Returns the policy for a repeated id."""
    return str(checks.choice("duplicates", value, ("keep", "last", "sum", "error")))


def type_name(value: Any) -> str:
    """Returns the name of a TensorFlow or NumPy type. The core says whether it is allowed."""
    # To TensorFlow, Python's `float` is float32.
    return "float32" if value is float or value == "float" else conversion.dtype_name(value)


def real(name: str, value: Any) -> Any:
    """Returns a number, which may be given as a constant tensor."""
    number = checks.static_value(value)
    if not isinstance(number, numbers.Real):
        raise TypeError(f"{name} must be an int or a float, got {value!r}")
    return number


def scalar(name: str, value: Any, dtype: str) -> np.ndarray[Any, Any]:
    """Returns a number as an array of that type, if it fits."""
    number = real(name, value)
    if np.issubdtype(dtype, np.integer):
        fits = np.iinfo(dtype).min <= number <= np.iinfo(dtype).max and number == int(number)
    else:
        fits = not float(np.finfo(dtype).max) < abs(number) < float("inf")
    if not fits:
        raise ValueError(f"{name} {number!r} does not fit {dtype}")
    return np.array(number, dtype)
