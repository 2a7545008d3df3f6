"""Nested dicts, which records hold under keys such as "a/b"."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any


def flattened(nested: Mapping[Any, Any]) -> dict[Any, Any]:
    """Returns the leaves of a dict under their paths. A key that is no string is left as it is."""
    flat: dict[Any, Any] = {}

    def add(path: Any, value: Any) -> None:
        if not isinstance(value, Mapping) or not isinstance(path, str):
            if path in flat:
                raise ValueError(f"key {path!r}: it is given twice, once in a nested dict")
            flat[path] = value
            return
        if not value:
            raise ValueError(f"key {path!r}: an empty dict would not be read back")
        for key, item in value.items():
            if not isinstance(key, str):
                raise TypeError(f"key {path!r}: its key {key!r} is not a string")
            if "/" in key:
                raise ValueError(f"key {path!r}: its key {key!r} must not have a '/'")
            add(f"{path}/{key}", item)

    for key, value in nested.items():
        if isinstance(key, str) and "/" in key and isinstance(value, Mapping):
            raise ValueError(f"key {key!r}: the key of a nested dict must not have a '/'")
        add(key, value)
    return flat


def nested(flat: Mapping[str, Any], paths: Collection[str]) -> dict[str, Any]:
    """The inverse of `flattened`, for the keys in `paths`."""
    result: dict[str, Any] = {}
    for path, value in flat.items():
        *parents, leaf = path.split("/") if path in paths else [path]
        level = result
        for parent in parents:
            level = level.setdefault(parent, {})
        level[leaf] = value
    return result
