"""Checks of arguments that several functions take. Nothing here imports TensorFlow."""

from __future__ import annotations

import numbers
import operator
import os
import sys
from collections.abc import Collection, Iterable, Mapping
from typing import Any

INT64_MAX = 2**63 - 1


def static_value(value: Any) -> Any:
    """Returns a tensor's value, or None if it is known only at run time. Other values pass."""
    tf = sys.modules.get("tensorflow")
    if tf is None or not tf.is_tensor(value):
        return value
    return tf.get_static_value(tf.convert_to_tensor(value))


def integer(name: str, value: Any, minimum: int = 0, maximum: int = INT64_MAX) -> int:
    """Returns `value` as an int, after checking its type and range."""
    try:
        if isinstance(value, bool):
            raise TypeError
        number = operator.index(static_value(value))
    except TypeError:
        raise TypeError(f"{name} must be an integer, got {value!r}") from None
    if not minimum <= number <= maximum:
        bound = f"at least {minimum}" if number < minimum else f"at most {maximum}"
        raise ValueError(f"{name} must be {bound}, got {number}")
    return number


def flag(name: str, value: Any) -> bool:
    """Returns `value` as a bool. A string or a list is a misplaced argument, not true."""
    if getattr(value, "ndim", 0) != 0 or value not in (False, True):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def choice(name: str, value: Any, options: Collection[Any]) -> Any:
    """Returns `value`, after checking that it is one of `options`."""
    if not isinstance(value, str | None) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}")
    return value


def names(name: str, value: Any) -> list[str]:
    """Returns a name or several names as a list that is not empty and has no repeats."""
    if not isinstance(value, Iterable):
        raise TypeError(f"{name} must be a list of names, got {value!r}")
    listed = [value] if isinstance(value, str) else list(value)
    if not all(isinstance(item, str) for item in listed):
        raise TypeError(f"{name} must be a list of names, got {value!r}")
    if not listed or len(set(listed)) != len(listed):
        raise ValueError(f"{name} must hold at least one name, and each only once; got {value!r}")
    return listed


def plain(value: Any) -> Any:
    """Returns an argument as the plain data that the core checks. Other objects are unchanged."""
    if value is None or type(value) in (bool, int, float, str, bytes):
        return value
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "input_pipeline_id"):  # A tf.distribute.InputContext.
        return [value.input_pipeline_id, value.num_input_pipelines]
    known = static_value(value)
    if known is None or isinstance(known, str | bytes):
        return value if known is None else known
    if hasattr(known, "tolist"):
        return plain(known.tolist())
    if isinstance(known, numbers.Real):
        return int(known) if isinstance(known, numbers.Integral) else float(known)
    if isinstance(known, Iterable):
        items = [plain(item) for item in known]
        return sorted(items, key=repr) if isinstance(known, set | frozenset) else items
    return operator.index(known) if hasattr(known, "__index__") else value


def absolute_path(path: Any) -> bytes:
    """Returns a path that a later change of directory does not affect. URLs pass."""
    encoded = os.fsencode(path)
    if not encoded or b"\0" in encoded:
        raise ValueError(f"{path!r} is not a file name")
    if b"://" in encoded:
        return encoded
    encoded = os.path.expanduser(encoded)
    return encoded if os.path.isabs(encoded) else os.path.join(os.getcwdb(), encoded)


def static_paths(
    filenames: Any, name: str = "filenames", *, standard_input: bool = False
) -> list[bytes] | None:
    """Returns the names in `filenames`, or None if one is known only at run time.

    With `standard_input`, "-" is kept as it is.
    """

    def flatten(item: Any) -> list[bytes] | None:
        value = static_value(item)
        if value is None and item is not None:
            return None
        if getattr(value, "ndim", None) == 0:
            value = value.item()
        if isinstance(value, str | bytes | os.PathLike):
            return [b"-" if standard_input and value in ("-", b"-") else absolute_path(value)]
        if not isinstance(value, Iterable) or hasattr(value, "element_spec"):
            raise TypeError(
                f"{name} must be a path, a list of paths or a string tensor, got {item!r}"
                + ("; use interleave" if hasattr(value, "element_spec") else "")
            )
        parts = [flatten(part) for part in (sorted(value) if isinstance(value, set) else value)]
        return None if None in parts else [path for part in parts for path in part or ()]

    paths = flatten(filenames)
    if paths == []:
        raise ValueError(f"{name} is empty")
    return paths
