"""The less common links and tunnels, each as a function that wraps an IP packet."""

import struct

from traffic_builders import udp

MACS = bytes.fromhex("020000000002 020000000001")


def is_ipv4(ip):
    return ip[0] >> 4 == 4


def typed(ip):
    return (b"\x08\x00" if is_ipv4(ip) else b"\x86\xdd") + ip


def frame(ip):
    return MACS + typed(ip)


def behind(digits, inner=typed):
    return lambda ip: bytes.fromhex(digits) + inner(ip)


def on_ethernet(digits, inner=typed):
    return behind(MACS.hex() + digits, inner)


snap = behind("aaaa03 000000")


def wifi(ip, control="0801"):
    return bytes.fromhex(control + "0000") + MACS + MACS[:6] + bytes(2) + snap(ip)


def ppp(ip):
    return (b"\xff\x03\x00\x21" if is_ipv4(ip) else b"\xff\x03\x00\x57") + ip


def nflog(ip, order="<", family=None):
    family = family or (2 if is_ipv4(ip) else 10)
    attributes = [(1, typed(ip)[:2] + b"\1\0"), (10, b"input\0"), (16, frame(ip)[:14]), (9, ip)]
    return bytes([family, 0, 0, 5]) + b"".join(
        struct.pack(order + "HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)
        for kind, value in attributes
    )


def pflog(ip):
    return bytes([61, 2 if is_ipv4(ip) else 24, 0, 0]) + b"em0".ljust(60, b"\0") + ip


def nsh(ip):
    return bytes([0x0F, 0xC2, 2, 1 if is_ipv4(ip) else 2, 0, 0, 1, 255]) + ip


def macsec(digits):
    return lambda ip: on_ethernet("88e5" + digits)(ip) + bytes(range(16))


def in_udp(port, inner, answer=False):
    ends = ("203.0.113.1", 50123), ("203.0.113.2", port)
    return lambda ip: udp(inner(ip), *(ends[::-1] if answer else ends))


# A link type, and the packet.
LINKS = {
    "token ring": (6, behind("1040 020000000002 820000000001 0470 0000", snap)),
    "hdlc as ppp": (9, behind("0f00")),
    "fddi": (10, behind("50" + MACS.hex(), snap)),
    "hdlc as serial ppp": (50, behind("8f00")),
    "atm": (100, snap),
    "bridged atm": (100, behind("aaaa03 0080c2 0007 0000", frame)),
    "frame relay": (107, lambda ip: b"\x18\x41\x03" + (b"\xcc" if is_ipv4(ip) else b"\x8e") + ip),
    "cisco frame relay": (107, behind("1841")),
    "frame relay with snap": (107, behind("184001 03 00 80 000000")),
    "bridged frame relay": (107, behind("1841 03 00 80 0080c2 0007", frame)),
    "enc": (109, lambda ip: struct.pack("<III", 2 if is_ipv4(ip) else 24, 7, 0) + ip),
    "bsd hdlc": (112, behind("0f00")),
    "pflog": (117, pflog),
    "prism": (119, behind("44000000 90000000" + "00" * 136, wifi)),
    "avs": (163, behind("80211001 00000040" + "00" * 56, wifi)),
    "ppi": (192, behind("00000800 69000000", wifi)),
    "ppi around ethernet": (192, behind("00000800 01000000", frame)),
    "ppp with direction": (204, behind("01", ppp)),
    "hdlc with direction": (205, behind("01 0f00")),
    "frame relay with direction": (206, behind("01 1841")),
    "ipnet": (226, lambda ip: struct.pack(">BB2xI16x", 2, 2 if is_ipv4(ip) else 26, len(ip)) + ip),
    "nflog": (239, nflog),
    "big-endian nflog": (239, lambda ip: nflog(ip, ">")),
    "nflog of a bridge": (239, lambda ip: nflog(ip, family=7)),
    "netanalyzer": (240, behind("00040000", frame)),
    "ipoib": (242, lambda ip: bytes(40) + typed(ip)[:2] + bytes(2) + ip),
    "pktap": (258, behind("6c000000 01000000 01000000" + "00" * 96, frame)),
    "vn-tag": (1, on_ethernet("8926 0000000c")),
    "e-tag": (1, on_ethernet("893f 000000010000")),
    "cisco metadata": (1, on_ethernet("8909 010100010007")),
    "hsr": (1, on_ethernet("892f 00340001")),
    "r-tag": (1, on_ethernet("f1c1 00000001")),
    "pbb": (1, on_ethernet("88a8 000a 88e7 00000100", frame)),
    "trill": (1, on_ethernet("22f3 0020 0001 0002", frame)),
    "nsh": (1, on_ethernet("894f", nsh)),
    "nsh around ethernet": (1, on_ethernet("894f 0fc20203 000001ff", frame)),
    "macsec": (1, macsec("2000 00000001 0200000000010001")),
    "macsec without a channel": (1, macsec("0000 00000001")),
}
TUNNELS = {
    "capwap": in_udp(5247, behind("00104200 00000000", frame)),
    "capwap from the controller": in_udp(5247, behind("00104200 00000000", frame), answer=True),
    "capwap around 802.11": in_udp(5247, behind("00104300 00000000", wifi)),
    "cisco capwap": in_udp(
        5247, behind("00204310 00000000 06020000000001 00", lambda ip: wifi(ip, "0108"))
    ),
    "tzsp": in_udp(37008, behind("01000001 01", frame)),
    "tzsp around 802.11": in_udp(37008, behind("01000012 0a01c4 00 01", wifi)),
    "vxlan-gpe": in_udp(4790, behind("0c000004 00000500", nsh)),
    "l2tp": in_udp(1701, behind("0202 0001 0002 0000", ppp)),
    "gre in udp": in_udp(4754, behind("0000")),
    "mpls in udp": in_udp(6635, behind("00010040 00011140", bytes)),
}
