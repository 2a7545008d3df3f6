"""A released import path. Its tables are made from the core's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.capture.packets import MAX_EXCERPT_BYTES as MAX_EXCERPT_BYTES
from tensorflow_ext._src.capture.packets import PacketStatus as PacketStatus
from tensorflow_ext._src.engine.request import Request

# A dtype, and the shape in one element.
Layout = tuple[str, tuple[int | None, ...]]


def _layouts(names: list[str]) -> dict[str, Layout]:
    outputs = Request("packets", {"fields": names}).outputs([])
    found = {output.name: (output.tensors[0][0], tuple(output.shape)) for output in outputs}
    return {name: found[name] for name in names}


INT32: Layout = ("int32", ())
INT64: Layout = ("int64", ())
FLOAT64: Layout = ("float64", ())
STRING: Layout = ("string", ())
ENDPOINTS = _layouts(["src_ip", "dst_ip", "src_port", "dst_port"])
CONTAINER = _layouts(
    [
        *("timestamp", "timestamp_ns", "data", "bytes", "captured_length", "wire_length"),
        *("link_type", "interface", "file_index"),
    ]
)
DECODED = _layouts(list(native.header_types()))


def select(fields: Any, known: Mapping[str, Layout]) -> dict[str, Layout]:
    """Returns the named fields, or all for None, sorted by name."""
    names = known if fields is None else checks.names("fields", fields)
    return {name: known[checks.choice("a field", name, known)] for name in sorted(names)}


def tunnels_attribute(tunnels: Any) -> str:
    """Returns `tunnels`, after checking it."""
    native.check_packet_options({"tunnels": tunnels})
    return str(tunnels)


def excerpt_attributes(start: Any, mask: Any) -> dict[str, Any]:
    """Returns the checked attributes that say which bytes to take."""
    kinds = [mask] if isinstance(mask, str) else checks.plain(mask)
    native.check_packet_options({"start": start, "mask": kinds})
    return {"start": start, "mask": sorted(set(kinds))}
