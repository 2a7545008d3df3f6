"""Writes captures field by field, including forms that no library writes."""

import itertools
import struct

MICROSECONDS, NANOSECONDS, MODIFIED = 0xA1B2C3D4, 0xA1B23C4D, 0xA1B2CD34


def pcap_header(magic=MICROSECONDS, order="<", snap_length=65535, link_type=1):
    return struct.pack(order + "IHHiIII", magic, 2, 4, 0, 0, snap_length, link_type)


def pcap_packet(data, seconds=1_700_000_000, fraction=0, wire_length=None, order="<", extra=b""):
    wire_length = len(data) if wire_length is None else wire_length
    return struct.pack(order + "IIII", seconds, fraction, len(data), wire_length) + extra + data


def pcap(payloads):
    return pcap_header() + b"".join(
        pcap_packet(data, fraction=i) for i, data in enumerate(payloads)
    )


def padded(data):
    return data + bytes(-len(data) % 4)


def block(kind, body, order="<"):
    length = struct.pack(order + "I", 12 + len(padded(body)))
    return struct.pack(order + "I", kind) + length + padded(body) + length


def option(code, value, order="<"):
    return struct.pack(order + "HH", code, len(value)) + padded(value)


def section(order="<"):
    return block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1), order)


def interface(link_type=1, snap_length=0, resolution=None, offset=None, order="<"):
    options = option(2, b"eth0x", order)
    if resolution is not None:
        options += option(9, bytes([resolution]), order)
    if offset is not None:
        options += option(14, struct.pack(order + "q", offset), order)
    body = struct.pack(order + "HHI", link_type, 0, snap_length) + options + option(0, b"", order)
    return block(1, body, order)


def _times_and_lengths(data, ticks, wire_length, order):
    wire_length = len(data) if wire_length is None else wire_length
    return struct.pack(order + "IIII", ticks >> 32, ticks & 0xFFFFFFFF, len(data), wire_length)


def enhanced(data, ticks=0, number=0, wire_length=None, order="<"):
    header = struct.pack(order + "I", number) + _times_and_lengths(data, ticks, wire_length, order)
    return block(6, header + padded(data) + option(1, b"a comment", order), order)


def obsolete(data, ticks=0, number=0, order="<"):
    header = struct.pack(order + "HH", number, 7) + _times_and_lengths(data, ticks, None, order)
    return block(2, header + data, order)


def simple(data, wire_length, order="<"):
    return block(3, struct.pack(order + "I", wire_length) + data, order)


def pcapng(payloads):
    return section() + interface() + b"".join(enhanced(data, i) for i, data in enumerate(payloads))


def payloads(count, start=0):
    """Returns distinct packets of several lengths."""
    return [b"packet %05d " % i + b"x" * (i * 7 % 50) for i in range(start, start + count)]


def snoop_header(datalink=4):
    return b"snoop\0\0\0" + struct.pack(">II", 2, datalink)


def snoop_packet(data, microseconds, wire_length=None):
    lengths = (wire_length or len(data), len(data), 24 + len(padded(data)))
    return struct.pack(">6I", *lengths, 0, *divmod(microseconds, 10**6)) + padded(data)


def netmon_packet(data, microseconds, trailer=b""):
    """The time counts from 1,700,000,000 seconds, which the header of `netmon` states."""
    return struct.pack("<qII", microseconds, len(data), len(data)) + data + trailer


def netmon(records, minor=0, medium=1, header_size=128):
    *offsets, end = itertools.accumulate(map(len, records), initial=header_size)
    start = (2023, 11, 2, 14, 22, 13, 20, 0)
    header = b"GMBU" + struct.pack("<BBH8HII", minor, 2, medium, *start, end, 4 * len(records))
    table = struct.pack(f"<{len(offsets)}I", *offsets)
    return header.ljust(header_size, b"\0") + b"".join(records) + table
