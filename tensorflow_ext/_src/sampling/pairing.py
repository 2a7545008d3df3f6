"""Keeps inputs and targets paired across passes over a dataset that may change its order."""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf


def _row_keys(targets: Any) -> list[bytes]:
    parts = tf.nest.flatten(targets)
    return [
        b"".join(
            repr(row.tolist()).encode() if row.dtype == object else row.tobytes() for row in rows
        )
        for rows in zip(*(part.reshape(len(part), -1) for part in parts), strict=True)
    ]


def rows_matching(wanted: Any, found: Any) -> Any:
    """Returns the index that turns the targets `found` into `wanted`, or None if they differ.

    Inputs that are taken by it belong to `wanted`. Among equal targets, any order will do.
    """
    if all(map(np.array_equal, tf.nest.flatten(wanted), tf.nest.flatten(found))):
        return slice(None)
    old, new = _row_keys(wanted), _row_keys(found)
    if sorted(old) != sorted(new):
        return None
    index = np.empty(len(old), np.int64)
    index[sorted(range(len(old)), key=old.__getitem__)] = sorted(
        range(len(new)), key=new.__getitem__
    )
    return index
