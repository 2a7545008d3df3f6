"""The batching arguments of a dataset that is built from stock transformations."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.engine.request import given


@dataclass(frozen=True)
class BatchOptions:
    """Arguments that mean what they mean for the sources."""

    batch_size: int  # 0 for single elements.
    drop_remainder: bool
    shard: tuple[int, int] | None

    @classmethod
    def check(cls, batch_size: Any, drop_remainder: Any, shard: Any, on_error: Any) -> BatchOptions:
        """Returns the options, or raises for a bad one."""
        options = given(locals(), but=["cls"])
        native.check_settings(options)
        pair = options["shard"]
        return cls(options["batch_size"] or 0, bool(drop_remainder), pair and (pair[0], pair[1]))
