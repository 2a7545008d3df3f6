"""Turns Python values into the arrays that records hold, refusing whatever would lose data."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

_NUMERIC = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
)
# NumPy takes microseconds to give a type's name, and looking these up needs none.
_PLAIN = frozenset(np.dtype(name) for name in _NUMERIC if name != "bfloat16")


def dtype_name(dtype: Any) -> str:
    """Returns TensorFlow's name of a TensorFlow or NumPy type, or of a type's name."""
    name = dtype if isinstance(dtype, str) else getattr(dtype, "name", None)
    if name == "string" or name in _NUMERIC:
        return str(name)
    if dtype is not None:
        try:
            numpy_dtype = np.dtype(dtype)
        except (TypeError, ValueError):
            pass
        else:
            if numpy_dtype.kind in "SUOT":
                return "string"
            if numpy_dtype.name in _NUMERIC:
                return str(numpy_dtype.name)
    raise TypeError(f"records cannot hold the dtype {dtype!r}")


def numpy_dtype(name: str) -> np.dtype[Any]:
    """Returns the NumPy type of an array that is ready to be stored."""
    if name == "bfloat16":
        import ml_dtypes  # Comes with TensorFlow.

        bfloat16: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
        return bfloat16
    return np.dtype(object if name == "string" else name)


def is_typed(value: Any) -> bool:
    """Returns whether a value states its dtype, as Python's numbers and lists do not."""
    return hasattr(value, "dtype")


def as_array(value: Any, dtype_if_empty: str | None = None) -> Array:
    """Returns a value as a contiguous array in native byte order. Strings become `bytes` objects.

    Raises `TypeError` or `ValueError` for what records cannot hold exactly.
    """
    if type(value) is np.ndarray and value.dtype in _PLAIN and value.flags.c_contiguous:
        return value
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; store the data and the mask apart")
    if isinstance(value, bytearray | memoryview):
        value = bytes(value)
    if not is_typed(value):
        return _from_python(value, dtype_if_empty)
    tf = sys.modules.get("tensorflow")
    if tf is not None and isinstance(value, tf.RaggedTensor | tf.SparseTensor):
        raise TypeError(f"a {type(value).__name__} is not an array; store its parts")
    if tf is not None and isinstance(value, tf.Tensor):
        value = value.numpy()
    # NumPy drops a string's trailing NULs when it makes an array of it.
    is_text = isinstance(value, str | bytes)
    array = np.asarray(value, object if is_text else None)
    if dtype_name(array.dtype) == "string":
        return _strings(array)
    return np.asarray(
        array, array.dtype.newbyteorder("=") if not array.dtype.isnative else None, "C"
    )


def _strings(array: Array) -> Array:
    result = np.empty(array.size, object)
    for i, item in enumerate(array.ravel().tolist()):
        if not isinstance(item, str | bytes):
            raise TypeError(f"expected only numbers or only strings, found {type(item).__name__}")
        result[i] = item.encode() if isinstance(item, str) else item
    return result.reshape(array.shape)


def _from_python(value: Any, dtype_if_empty: str | None) -> Array:
    if not isinstance(value, int | float | complex | str | bytes | list | tuple | range):
        raise TypeError(f"records cannot hold a {type(value).__name__}")
    first = value
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if isinstance(first, str | bytes):
        return _strings(np.array(value, object))
    try:
        array = np.array(value)
    except ValueError:
        raise ValueError("the rows of a list differ in length, so it is not an array") from None
    if array.size == 0 and not is_typed(first):
        if dtype_if_empty is None:
            raise ValueError("an empty list has no dtype; use a NumPy array, or give a schema")
        return array.astype(numpy_dtype(dtype_if_empty))
    if array.dtype.kind in "SUO" and not is_typed(first):
        kinds = sorted({type(item).__name__ for item in np.array(value, object).flat})
        if kinds == ["int"]:
            raise ValueError("an integer does not fit in 64 bits")
        raise TypeError(f"expected only numbers or only strings, found {' and '.join(kinds)}")
    if array.dtype.kind in "fc" and array.ndim > 0 and (abs(array) >= 2**53).any():
        array = _with_large_integers(np.array(value, object), array)
    return as_array(array)


def _with_large_integers(items: Array, floats: Array) -> Array:
    """NumPy falls back on floats for a mixture of large and other numbers, and rounds."""
    integers = [int(item) for item in items.flat if isinstance(item, int | np.integer)]
    if len(integers) == items.size and min(integers) >= 0:
        return np.array(integers, np.uint64).reshape(items.shape)
    if any(float(item) != item for item in integers) or len(integers) == items.size:
        raise ValueError("no dtype holds all numbers of this list exactly")
    return floats


def cast(array: Array, name: str) -> Array:
    """Converts to the type `name`. Floats may round; any other change of a value is an error."""
    target = numpy_dtype(name)
    if array.dtype == target:
        return array
    loses_kind = array.dtype.kind == "c" and target.kind != "c"
    if "O" in (array.dtype.kind, target.kind) or loses_kind:
        raise ValueError(f"expected {name}, found {dtype_name(array.dtype)}")
    with np.errstate(all="ignore"):
        result = array.astype(target)
        if target.kind in "biu":
            kept = (result.astype(array.dtype) == array) & ((result < 0) == (array < 0))
        else:
            kept = np.isfinite(result) == np.isfinite(array)
    if not np.all(kept):
        raise ValueError(f"{array[~kept].flat[0]} does not fit {name}")
    return result
