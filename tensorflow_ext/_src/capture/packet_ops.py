"""Ops on packets that are strings already."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.base.loader import ops
from tensorflow_ext._src.capture.packet_arrays import NPRINT_HEADERS, bits_options
from tensorflow_ext._src.capture.packets import MAX_EXCERPT_BYTES
from tensorflow_ext._src.tfdata.tf_compat import unconverted


def _checked(**arguments: Any) -> dict[str, Any]:
    """Returns arguments as an op's attributes, once the core has accepted them."""
    attributes: dict[str, Any] = checks.plain(arguments)
    native.check_packet_options(attributes)
    return attributes


def _inputs(data: Any, link_type: Any) -> tuple[tf.Tensor, tf.Tensor]:
    packets = tf.convert_to_tensor(data, dtype_hint=tf.string)
    if packets.dtype != tf.string:
        raise TypeError(f"data must be strings, got {packets.dtype.name}")
    links = tf.convert_to_tensor(link_type)
    if not links.dtype.is_integer:
        raise TypeError(f"link_type must be a LINKTYPE number, got {link_type!r}")
    if links.shape.rank and not links.shape.is_compatible_with(packets.shape):
        raise ValueError(
            f"link_type must be a scalar or have the shape of data, {packets.shape},"
            f" but has {links.shape}"
        )
    return packets, tf.cast(links, tf.int32)


@unconverted
def decode_packets(
    data: Any,
    link_type: Any = 1,
    *,
    fields: Sequence[str] | None = None,
    tunnels: str = "outer",
    name: str | None = None,
) -> dict[str, tf.Tensor]:
    """Decodes the headers of packets. No packet makes it fail: `status` tells how far it came.

    >>> udp = bytes.fromhex("4500001c 00000000 40110000 c0000201 c0000202 c0010035 00080000")
    >>> decode_packets([udp, udp[:9]], link_type=101)["dst_port"].numpy().tolist()
    [53, -1]

    Args:
        data: Strings, in any shape.
        link_type: The LINKTYPE number, of all packets or of each. 1 is Ethernet.
        fields: Some of `status`, `src_mac`, `dst_mac`, `vlan_id`, `ether_type`, `ip_version`,
            `src_ip`, `dst_ip`, `protocol`, `ttl`, `ip_length`, `fragment_offset`, `src_port`,
            `dst_port`, `tcp_flags`, `tcp_seq`, `tcp_ack`, `tcp_window`, `icmp_type`, `icmp_code`,
            `payload_offset` and `payload_length`. `None` gives all.
        tunnels: `"inner"` decodes the innermost packet of a tunnel.
        name: The op's name.

    Returns:
        A tensor for each field. An absent number is -1, and an absent address is zeros.
    """
    known = native.header_types()
    names = sorted(known if fields is None else checks.names("fields", fields))
    types = [tf.as_dtype(known[checks.choice("a field", field, known)]) for field in names]
    values = ops().tf_ext_decode_packets(
        *_inputs(data, link_type),
        fields=names,
        **_checked(tunnels=tunnels),
        output_types=types,
        name=name,
    )
    return dict(zip(names, values, strict=True))


@unconverted
def packet_bytes(
    data: Any,
    link_type: Any = 1,
    *,
    length: int,
    start: str = "network",
    mask: Iterable[str] = (),
    name: str | None = None,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Cuts or pads packets to one length, with the fields zeroed that a model must not learn.

    >>> udp = bytes.fromhex("4500001c 00000000 40110000 c0000201 c0000202 c0010035 00080000")
    >>> rows, lengths = packet_bytes([udp], 101, length=10, start="transport", mask=["ports"])
    >>> rows.numpy().tolist(), lengths.numpy().tolist()
    ([[0, 0, 0, 0, 0, 8, 0, 0, 0, 0]], [8])

    Args:
        data: Strings, in any shape.
        link_type: The LINKTYPE number, of all packets or of each. 1 is Ethernet.
        length: Bytes in a row.
        start: `"link"`, `"network"`, `"transport"` or `"payload"`, of the outer packet.
        mask: Any of `"mac"`, `"ip"`, `"ports"`, `"checksums"`, `"sequence"`,
            `"tcp_timestamps"`, `"ip_id"` and `"sni"`. They are zeroed in tunnelled and ICMP-quoted
            packets too.
        name: The op's name.

    Returns:
        The uint8 rows, and how many bytes of each are not padding: 0 if there is no such layer.
    """
    rows, lengths = ops().tf_ext_packet_bytes(
        *_inputs(data, link_type),
        length=checks.integer("length", length, 1, MAX_EXCERPT_BYTES),
        **_checked(start=start, mask=[mask] if isinstance(mask, str) else mask),
        name=name,
    )
    return rows, lengths


@unconverted
def packet_bits(
    data: Any,
    link_type: Any = 1,
    *,
    headers: Iterable[str] = NPRINT_HEADERS,
    payload: int = 0,
    mask: Iterable[str] = (),
    name: str | None = None,
) -> tf.Tensor:
    """Gives each bit of each header a fixed column, as nPrint does.

    >>> udp = bytes.fromhex("4500001c 00000000 40110000 c0000201 c0000202 c0010035 00080000")
    >>> row = packet_bits(udp, 101).numpy()
    >>> row.shape, row[:8].tolist(), row[160:162].tolist()
    ((1088,), [0, 1, 0, 0, 0, 1, 0, 1], [-1, -1])

    Args:
        data: Strings, in any shape.
        link_type: The LINKTYPE number, of all packets or of each. 1 is Ethernet.
        headers: Some of `"ipv4"` (480 columns), `"ipv6"` (320), `"tcp"` (480), `"udp"` (64) and
            `"icmp"` (64), of the outer packet. They always come in this order.
        payload: So many bytes of payload follow, with 8 columns each.
        mask: What is zeroed, as for `packet_bytes`.
        name: The op's name.

    Returns:
        int8 rows of 1 and 0, with -1 for what a packet does not have.
    """
    options = bits_options(headers, payload, mask)
    width = native.packet_bits_width(options)
    return ops().tf_ext_packet_bits(*_inputs(data, link_type), **options, width=width, name=name)
