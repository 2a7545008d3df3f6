"""Keeps AutoGraph away from this package."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import tensorflow as tf

Function = TypeVar("Function", bound=Callable[..., Any])


def unconverted(function: Function) -> Function:
    """Marks a function that never branches on a tensor: rewriting it would only cost seconds."""
    return cast(Function, tf.autograph.experimental.do_not_convert(function))
