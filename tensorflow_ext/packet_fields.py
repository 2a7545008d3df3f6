"""The names and types of what a packet has. Nothing here imports TensorFlow."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Mapping
from typing import Any

from tensorflow_ext import _arguments

# A dtype, and the shape in one element. A first dimension of None is ragged in a batch.
Layout = tuple[str, tuple[int | None, ...]]

INT32: Layout = ("int32", ())
INT64: Layout = ("int64", ())
FLOAT64: Layout = ("float64", ())
STRING: Layout = ("string", ())

ENDPOINTS: dict[str, Layout] = {
    "src_ip": ("uint8", (16,)),
    "dst_ip": ("uint8", (16,)),
    "src_port": INT32,
    "dst_port": INT32,
}

CONTAINER: dict[str, Layout] = {
    "timestamp": FLOAT64,
    "timestamp_ns": INT64,
    "data": STRING,
    "bytes": ("uint8", (None,)),
    "captured_length": INT32,
    "wire_length": INT64,
    "link_type": INT32,
    "interface": INT32,
    "file_index": INT32,
}

DECODED: dict[str, Layout] = {
    "status": INT32,
    "src_mac": ("uint8", (6,)),
    "dst_mac": ("uint8", (6,)),
    "vlan_id": INT32,
    "ether_type": INT32,
    "ip_version": INT32,
    **ENDPOINTS,
    "protocol": INT32,
    "ttl": INT32,
    "ip_length": INT32,
    "fragment_offset": INT32,
    "tcp_flags": INT32,
    "tcp_seq": INT64,
    "tcp_ack": INT64,
    "tcp_window": INT32,
    "icmp_type": INT32,
    "icmp_code": INT32,
    "payload_offset": INT32,
    "payload_length": INT32,
}

MAX_EXCERPT_BYTES = 1 << 28
_STARTS = ("link", "network", "transport", "payload")
_MASKS = ("mac", "ip", "ports", "checksums", "sequence")


class PacketStatus(enum.IntEnum):
    """How far a packet could be decoded. The fields before that point are set in any case."""

    OK = 0
    NOT_IP = 1
    TRUNCATED = 2
    MALFORMED = 3
    UNSUPPORTED_LINK = 4


def select(fields: Any, known: Mapping[str, Layout]) -> dict[str, Layout]:
    """Returns the named fields, or all for None, sorted as tf.data lists a dict's tensors."""
    names = known if fields is None else _arguments.names("fields", fields)
    return {name: known[_arguments.choice("a field", name, known)] for name in sorted(names)}


def tunnels_attribute(tunnels: Any) -> str:
    """Returns `tunnels`, after checking it."""
    return str(_arguments.choice("tunnels", tunnels, ("outer", "inner")))


def excerpt_attributes(start: Any, mask: Any) -> dict[str, Any]:
    """Returns the checked attributes that say which bytes to take."""
    if not isinstance(mask, Iterable):
        raise TypeError(f"mask must be a list of names, got {mask!r}")
    kinds = [mask] if isinstance(mask, str) else mask
    return {
        "start": _arguments.choice("start", start, _STARTS),
        "mask": sorted({_arguments.choice("a mask", kind, _MASKS) for kind in kinds}),
    }
