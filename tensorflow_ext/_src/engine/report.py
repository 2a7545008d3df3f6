"""What a dataset has left out."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Report:
    """What a dataset's iterations in this process have left out or guessed.

    A source reads ahead, so the report can be a few batches further on than the consumer.

    Attributes:
        skipped: The number of faults that `on_error="skip"` has passed over.
        messages: The lines that went to standard error, without their prefix. The first 10,000 are
            kept.
        undecoded: For each kind of traffic that could not be decoded, its number of packets.
    """

    skipped: int = 0
    messages: list[str] = field(default_factory=list)
    undecoded: dict[str, int] = field(default_factory=dict)


def report_of(*summaries: dict[str, Any]) -> Report:
    """Returns the sum of what some of the core's reporters say."""
    return Report(
        sum(summary["skipped"] for summary in summaries),
        [message for summary in summaries for message in summary["messages"]],
        dict(sum((Counter(summary["undecoded"]) for summary in summaries), Counter[str]())),
    )
