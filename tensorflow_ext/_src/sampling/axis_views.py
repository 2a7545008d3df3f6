"""Axis orders, named by a letter for each axis."""

from __future__ import annotations

from typing import Any

# Stored axes come in this order: batch, depth, height, time, width, channel, feature.
_ORDER = "bdhtwcf"


def check_view(view: Any) -> None:
    """Raises unless `view` is None or names axes."""
    if view is not None and not (
        isinstance(view, str) and "b" in view and len(view) == len(set(view) & set(_ORDER))
    ):
        raise ValueError(f"view must have 'b' and other letters of {_ORDER!r}, once each: {view!r}")


def in_view(array: Any, view: str | None) -> Any:
    """Returns `array` with its axes in the order of `view`."""
    if view is None:
        return array
    stored = sorted(view, key=_ORDER.index)
    if stored == ["b", "f"]:
        array = array.reshape(len(array), -1)
    elif "c" in view and array.ndim == len(view) - 1:
        array = array[..., None]
    elif "c" not in view and array.ndim == len(view) + 1 and array.shape[-1] == 1:
        array = array[..., 0]
    if array.ndim != len(view):
        raise ValueError(f"the view {view!r} does not fit an array of the shape {array.shape}")
    return array.transpose([stored.index(letter) for letter in view])
