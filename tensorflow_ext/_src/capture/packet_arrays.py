"""Functions on packets and addresses in NumPy arrays. Nothing here imports TensorFlow."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
import numpy.typing as npt

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native

NPRINT_HEADERS = ("ipv4", "tcp", "udp", "icmp")


def bits_options(headers: Any, payload: Any, mask: Any) -> dict[str, Any]:
    """Returns the arguments of `packet_bits` as options for the core."""
    lists = {"headers": headers, "mask": mask}
    options = {name: [value] if isinstance(value, str) else value for name, value in lists.items()}
    return dict(checks.plain(options | {"payload": payload}))


def packet_bits(
    data: Any,
    link_type: Any = 1,
    *,
    headers: Iterable[str] = NPRINT_HEADERS,
    payload: int = 0,
    mask: Iterable[str] = (),
) -> npt.NDArray[np.int8]:
    """Returns nPrint's rows of 1, 0 and -1. It is `tfe.packet_bits` for arrays of `bytes`."""
    if isinstance(data, np.ndarray) and data.dtype.kind == "S":
        raise TypeError("data must be an object array: NumPy's own strings drop trailing zeros")
    packets = np.asarray(data, object)
    if not all(isinstance(packet, bytes) for packet in packets.flat):
        raise TypeError("data must be bytes, or a list or an object array of them")
    links = np.asarray(link_type)
    if links.dtype.kind not in "iu":
        raise TypeError(f"link_type must be a LINKTYPE number, got {link_type!r}")
    if links.ndim and links.shape != packets.shape:
        raise ValueError(
            f"link_type must be a scalar or have the shape of data, {packets.shape},"
            f" but has {links.shape}"
        )
    rows = native.packet_bits(
        packets.ravel().tolist(),
        np.broadcast_to(links, packets.shape).ravel().tolist(),
        bits_options(headers, payload, mask),
    )
    return rows.reshape(*packets.shape, rows.shape[1])


def format_ip(addresses: Any) -> Any:
    """Returns addresses as text: IPv4 dotted, and IPv6 in its short form.

    >>> format_ip([[0] * 10 + [255, 255, 192, 0, 2, 1], [32, 1, 13, 184] + [0] * 11 + [1]])
    array([b'192.0.2.1', b'2001:db8::1'], dtype=object)

    Args:
        addresses: uint8[..., 16], as the fields `src_ip` and `dst_ip` are.

    Returns:
        A string tensor for a tensor, and otherwise an object array of `bytes`.
    """
    tf = sys.modules.get("tensorflow")
    is_tensor = tf is not None and tf.is_tensor(addresses)
    if not is_tensor and not hasattr(addresses, "dtype"):
        addresses = np.array(addresses, np.uint8)
    elif not is_tensor:
        addresses = np.asarray(addresses)
    if addresses.dtype.name != "uint8":
        raise TypeError(f"addresses must be uint8, got {addresses.dtype.name}")
    if not is_tensor:
        return native.format_ip(addresses)
    if addresses.shape.rank is not None and addresses.shape[-1:].as_list() not in ([16], [None]):
        raise ValueError("addresses must have 16 bytes in their last dimension")
    from tensorflow_ext._src.base.loader import ops

    return ops().tf_ext_format_ip(addresses)
