"""packet_bits, format_ip, and the masks of what identifies a host or a server."""

import csv
import gzip
import ipaddress
import random

import numpy as np
import pytest
import tensorflow as tf
from scapy.layers.inet import ICMP, IP, TCP, UDP, IPOption_NOP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import GRE, Dot1Q

import tensorflow_ext as tfe
from flow_tables import flows, written
from hello_builders import hello, records
from scapy_packets import ether
from traffic_builders import fragments, tcp, udp

ALL = ["icmp", "udp", "tcp", "ipv6", "ipv4"]
FOUR = {"src": "10.0.0.1", "dst": "10.0.0.2", "chksum": 1}
SIX = {"src": "2001:db8::1", "dst": "2001:db8::2"}


def bits(frames, *arguments, **options):
    rows = tfe.numpy.packet_bits(frames, *arguments, **options)
    np.testing.assert_array_equal(tfe.packet_bits(frames, *arguments, **options), rows, strict=True)
    return rows.tolist()


def row(ipv4=b"", ipv6=b"", tcp=b"", udp=b"", icmp=b"", payload=b""):
    parts = [(ipv4, 60), (ipv6, 40), (tcp, 60), (udp, 8), (icmp, 8), (payload, 4)]
    return [
        bit
        for data, room in parts
        for bit in np.unpackbits(np.frombuffer(data, np.uint8)).tolist()
        + [-1] * 8 * (room - len(data))
    ]


def test_each_header_has_its_place():
    four = bytes(IP(options=[IPOption_NOP()] * 4, **FOUR) / TCP(options=[("MSS", 9)]) / b"ab")
    six = bytes(IPv6(**SIX) / UDP() / b"longer")
    ping = bytes(IP(**FOUR) / ICMP())
    later = fragments(udp(b"12345678abc"), 16)[1]
    tagged = bytes(ether() / Dot1Q(type=0x800)) + four + b"pad"
    frames = [tagged, bytes(ether(type=0x86DD)) + six, later[:14] + ping, later, tagged[:50], b""]
    assert bits(frames, headers=ALL, payload=4) == [
        row(four[:24], tcp=four[24:48], payload=b"ab"),
        row(ipv6=six[:40], udp=six[40:48], payload=b"long"),
        row(ping[:20], icmp=ping[20:]),
        row(later[14:34], payload=b"abc"),
        row(four[:24], tcp=four[24:32]),
        row(),
    ]
    assert np.shape(bits([[six], [four]], [[101], [101]])) == (2, 1, 1088)
    assert bits(ping, 101, headers="ipv4", mask="ip") == row(ping[:12] + bytes(8))[:480]
    spec = tf.data.Dataset.from_tensors([ping]).map(tfe.packet_bits).element_spec
    assert spec == tf.TensorSpec([1, 1088], tf.int8)


@pytest.mark.parametrize("function", [tfe.packet_bits, tfe.numpy.packet_bits])
def test_bad_arguments(function):
    for options in ({"headers": ["eth"]}, {"headers": []}, {"payload": -1}, {"link_type": [1, 1]}):
        with pytest.raises(ValueError, match=r"header|payload|link_type"):
            function([b""], **options)


def test_the_corpus_equals_nprint(corpus):
    tables = sorted((corpus / "traffic" / "expected").glob("*.nprint.csv.gz"))
    assert tables
    for table in tables:
        path = corpus / "traffic" / table.name.removesuffix(".nprint.csv.gz")
        (batch,) = tfe.numpy.PcapDataset(path, 10**6, fields=["data"])
        rows = tfe.numpy.packet_bits(batch["data"], headers=ALL, payload=20)
        with gzip.open(table, "rt") as file:
            for number, _, *cells in list(csv.reader(file))[1:]:
                pairs = zip(cells, rows[int(number) - 1].tolist(), strict=True)
                assert all(cell in ("", str(bit)) for cell, bit in pairs), (table.name, number)


def test_format_ip_equals_ipaddress():
    rng = random.Random(0)
    groups = [[rng.choice([0, 0, 1, 0xFFFF, 0xA0B]) for _ in range(8)] for _ in range(2000)]
    groups += [[0] * 8, [0] * 5 + [0xFFFF, 0xC000, 0x201], [0] * 6 + [0x102, 0x304], [0] * 7 + [1]]
    addresses = np.array(groups, ">u2").view(np.uint8)
    parsed = [ipaddress.IPv6Address(bytes(each)) for each in addresses]
    expected = [str(each.ipv4_mapped or each).encode() for each in parsed]
    assert tfe.format_ip(addresses).tolist() == expected
    assert tfe.format_ip(addresses[::-2]).tolist() == expected[::-2]
    assert tfe.format_ip(addresses[0]).item() == expected[0]
    texts = tfe.format_ip(tf.reshape(addresses, [2, -1, 16]))
    assert (texts.shape, texts.numpy().ravel().tolist()) == ([2, 1002], expected)
    for convert in (np.asarray, tf.constant):
        with pytest.raises(ValueError, match="16 bytes"):
            tfe.format_ip(convert(addresses[:, :4]))
        with pytest.raises(TypeError, match="uint8"):
            tfe.format_ip(convert(addresses.astype(np.int32)))


def masked(frame, mask):
    rows, _ = tfe.packet_bytes(bytes(frame), length=len(frame), start="link", mask=mask)
    return rows.numpy().tobytes()


def nested(ip_id=0x1234, tcp_timestamps=0x56789ABC, sni=b"secret.example"):
    options = [("NOP", None), ("Timestamp", (tcp_timestamps, tcp_timestamps)), ("SAck", (5, 6))]
    segment = TCP(options=options, chksum=1) / records(hello(sni))
    ip = IP(id=ip_id, **FOUR)
    layers = [ip, IPv6(**SIX), ip / GRE() / ip, ip / ICMP(type=3, chksum=1) / ip]
    return [bytes(ether() / layer / segment) for layer in layers]


@pytest.mark.parametrize(
    ("mask", "zero"), [("ip_id", 0), ("tcp_timestamps", 0), ("sni", bytes(14))]
)
def test_a_mask_zeroes_its_field_at_every_depth_and_nothing_else(mask, zero, tmp_path):
    expected = nested(**{mask: zero})
    assert [masked(frame, [mask]) for frame in nested()] == expected
    options = {"first_packets": 1, "first_bytes": len(expected[0]), "start": "link", "mask": [mask]}
    (flow,) = flows(written(tmp_path, nested()[:1]), **options)
    assert bytes(flow["first_bytes"][0]) == expected[0]


def test_the_name_is_masked_in_any_piece_of_a_hello_that_has_its_start():
    data, blank = (records(hello(name, padding=99)) for name in (b"secret.example", bytes(14)))
    at = data.index(b"secret")
    for part in (slice(at + 3), slice(60, None), slice(at - 9, at + 3)):
        assert masked(tcp(data[part]), ["sni"]) == tcp(blank[part])
    assert masked(tcp(b"\x14\3\3\0\1\1" + data), ["sni"]) == tcp(b"\x14\3\3\0\1\1" + blank)
    data, blank = (records(hello(name), 7) for name in (b"secret.example", bytes(14)))
    assert masked(tcp(data), ["sni"]) == tcp(blank)
    encrypted = tcp(b"\x17" + b"\3\3" + records(hello())[3:])
    assert masked(encrypted, ["sni"]) == encrypted
