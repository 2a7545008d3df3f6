"""What the arguments of packets, flows and audio share."""

from __future__ import annotations

from typing import Any

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.engine.request import Arrangement, Request


def capture_request(
    source: str, filenames: Any, options: dict[str, Any], arrangement: Arrangement | None = None
) -> Request:
    """Returns the request of a capture source, which can also read standard input."""
    request = Request(source, options, arrangement)
    # Now, so that a typing error or a missing libpcap does not wait for the first packet.
    if expression := options["filter"]:
        if not isinstance(expression, str) or "\0" in expression:
            raise TypeError(f"filter must be a tcpdump expression, got {expression!r}")
        native.check_filter(expression)
    return request.of_files(filenames, standard_input=True)
