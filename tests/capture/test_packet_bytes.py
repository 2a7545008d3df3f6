import itertools
import random

import pytest
import tensorflow as tf
from scapy.layers.inet import ICMP, IP, TCP, UDP, IPOption_LSRR, IPOption_Timestamp
from scapy.layers.inet6 import (
    HAO,
    ICMPv6DestUnreach,
    ICMPv6ND_NS,
    ICMPv6NDOptSrcLLAddr,
    IPv6,
    IPv6ExtHdrDestOpt,
    IPv6ExtHdrRouting,
)
from scapy.layers.l2 import ARP, Dot1Q

import tensorflow_ext as tfe
from scapy_packets import LINKS, OUTER, OUTER6, TUNNELS, A, B, C, ether, mac, mapped
from traffic_builders import tcp

MASKS = ["mac", "ip", "ports", "checksums", "sequence"]


def cut(frame, link_type=1, length=400, **options):
    rows, lengths = tfe.packet_bytes([bytes(frame)], link_type, length=length, **options)
    row, size = rows.numpy()[0].tobytes(), int(lengths[0])
    assert row[size:] == bytes(length - size)
    return row[:size]


def test_each_start_and_length():
    frame = tcp(b"hello") + b"\xee" * 4
    assert cut(frame, start="link") == frame
    assert cut(frame) == frame[14:-4]
    assert cut(frame, start="transport") == frame[34:-4]
    assert cut(frame, start="payload") == b"hello"
    assert cut(frame, start="payload", length=2) == b"he"
    assert cut(frame[:40], start="payload") == cut(frame[:10]) == b""


def shapes(mac, four, six, port, checksum, sequence):
    """Returns packets that have these values in every place for one."""
    ends4, ends6 = {"src": four, "dst": four, "chksum": checksum}, {"src": six, "dst": six}
    link = ether(src=mac, dst=mac)
    ports = {"sport": port, "dport": port, "chksum": checksum}
    options = [("NOP", None), ("NOP", None), ("SAck", (sequence, sequence))]
    segment = TCP(seq=sequence, ack=sequence, options=options, **ports) / b"text"
    routes = [
        IPOption_LSRR(routers=[four, four]),
        IPOption_Timestamp(flg=1, internet_address=four, timestamp=9),
    ]
    extensions = IPv6ExtHdrRouting(addresses=[six]) / IPv6ExtHdrDestOpt(options=[HAO(hoa=six)])
    return [
        link / Dot1Q(vlan=5) / Dot1Q(vlan=6) / IP(**ends4) / segment,
        link / IP(options=routes, **ends4) / UDP(**ports) / b"text",
        link / IPv6(**ends6) / extensions / segment,
        link / IP(**ends4) / ICMP(type=3, chksum=checksum) / IP(**ends4) / UDP(**ports),
        link
        / IP(**ends4)
        / ICMP(type=5, gw=four, chksum=checksum)
        / bytes(IP(**ends4) / segment)[:28],
        link / IPv6(**ends6) / ICMPv6DestUnreach(cksum=checksum) / IPv6(**ends6) / segment,
        link
        / IPv6(**ends6)
        / ICMPv6ND_NS(tgt=six, cksum=checksum)
        / ICMPv6NDOptSrcLLAddr(lladdr=mac),
        link / ARP(hwsrc=mac, hwdst=mac, psrc=four, pdst=four),
        link / IP(proto=41, **ends4) / IPv6(**ends6) / segment,
    ]


VALUES = {
    "mac": [(A,), ("00:00:00:00:00:00",)],
    "ip": [("203.1.113.9", "2001:db8:1111:2222:3333:4444:5555:6666"), ("0.0.0.0", "::")],
    "ports": [(0xABCD,), (0,)],
    "checksums": [(0x5A5A,), (0,)],
    "sequence": [(0xDEADBEEF,), (0,)],
}


def frames_without(mask):
    values = itertools.chain(*(VALUES[kind][kind in mask] for kind in MASKS))
    return [bytes(frame) for frame in shapes(*values)]


@pytest.mark.parametrize("mask", [[], *([kind] for kind in MASKS), MASKS], ids="+".join)
def test_a_mask_gives_the_packet_that_scapy_builds_with_zeros(mask):
    for frame, expected in zip(frames_without([]), frames_without(mask), strict=True):
        assert cut(frame, start="link", mask=mask) == expected
        assert cut(frame, mask=mask, length=15) == expected[22 if frame[12] == 0x81 else 14 :][:15]


def test_a_cut_packet_leaves_no_part_of_a_field_behind():
    for frame, expected in zip(frames_without([]), frames_without(MASKS), strict=True):
        prefixes = [frame[:size] for size in range(len(frame))]
        rows, _ = tfe.packet_bytes(prefixes, length=len(frame), start="link", mask=MASKS)
        for size, row in enumerate(rows.numpy()):
            assert row.tobytes()[:size] == expected[:size]


def secrets():
    addresses = [*OUTER.values(), *OUTER6.values(), "203.1.113.9"]
    found = [bytes(mapped(each))[0 if ":" in each else 12 :] for each in addresses]
    return found + [bytes(mac(each))[1:] for each in (A, B, C)] + [b"\xab\xcd", b"\xbe\xef", b"ZZ"]


def test_no_link_or_tunnel_leaves_an_address_port_or_checksum_behind():
    inner = IP(src="203.1.113.9", dst="203.1.113.9", chksum=0x5A5A)
    inner /= TCP(sport=0xABCD, dport=0xABCD, chksum=0x5A5A) / b"text"
    rng = random.Random(0)
    pairs = [(link, rng.choice(list(TUNNELS))) for link in LINKS] + [("vlan", t) for t in TUNNELS]
    for link, tunnel in pairs:
        link_type, headers, *_ = LINKS[link]
        ip = TUNNELS[tunnel](inner)
        masked = cut(bytes(headers(ip)) + bytes(ip), link_type, start="link", mask=MASKS)
        assert masked.endswith(b"text")
        assert [secret for secret in secrets() if secret in masked] == [], (link, tunnel)


def test_what_cannot_be_parsed_is_zeroed_by_any_mask():
    frame = tcp(b"text")
    assert cut(frame, 147, start="link") == frame
    assert cut(frame, 147, start="link", mask="ip") == bytes(len(frame))
    short_header = frame[:14] + b"\x44" + frame[15:]
    assert cut(short_header, mask="ports")[20:] == bytes(24)


def test_shapes_are_static_in_a_dataset():
    packets = tf.data.Dataset.from_tensor_slices([tcp()] * 3)
    assert packets.map(lambda p: tfe.packet_bytes(p, length=9)).element_spec[0].shape == [9]
    rows, lengths = packets.batch(2).map(lambda p: tfe.packet_bytes(p, length=9)).element_spec
    assert (rows, lengths) == (tf.TensorSpec([None, 9], tf.uint8), tf.TensorSpec([None], tf.int32))


def test_bad_arguments_and_huge_outputs_are_refused():
    for arguments in ({"length": 0}, {"start": "ip"}, {"mask": ["port"]}):
        with pytest.raises(ValueError, match="must be"):
            tfe.packet_bytes([b""], **{"length": 1} | arguments)
    with pytest.raises(tf.errors.InvalidArgumentError, match="exceed 2 GiB"):
        tfe.packet_bytes([b""] * 9, length=1 << 28)
