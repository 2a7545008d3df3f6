import csv
import random
import struct

import numpy as np
import pytest
import tensorflow as tf
from scapy.layers.dot11 import Dot11, Dot11Beacon
from scapy.layers.inet import IP, TCP, UDP, IPOption_LSRR, fragment
from scapy.layers.inet6 import IPv6, IPv6ExtHdrFragment, IPv6ExtHdrHopByHop, Jumbo, fragment6
from scapy.layers.l2 import ARP, LLC, STP, Dot3
from scapy.layers.vxlan import VXLAN
from tensorflow_ext.packet_fields import DECODED

import tensorflow_ext as tfe
from capture_builders import pcap, pcap_header, pcap_packet
from scapy_packets import (
    LINKS,
    OUTER,
    OUTER6,
    TUNNELS,
    A,
    B,
    C,
    ether,
    fields_of,
    kind,
    mac,
    mapped,
    random_ip,
)
from traffic_builders import address, tcp, udp

Status = tfe.PacketStatus


def decoded(frames, link_type=1, **options):
    fields = tfe.decode_packets([bytes(frame) for frame in frames], link_type, **options)
    columns = {name: value.numpy().tolist() for name, value in fields.items()}
    return [{name: column[i] for name, column in columns.items()} for i in range(len(frames))]


def one(frame, *names, **options):
    fields = decoded([frame], **options)[0]
    return tuple(fields[name] for name in names)


@pytest.mark.parametrize("link", LINKS)
def test_every_field_matches_scapy(link, tmp_path):
    link_type, headers, source, destination, vlan, ether_type = LINKS[link]
    rng = random.Random(link)
    frames, expected = [], []
    for _ in range(25):
        ip, transport, payload = random_ip(rng)
        front = bytes(headers(ip))
        frames.append(front + bytes(ip) + bytes(rng.choice([0, 0, 6])))  # Padding is not payload.
        expected.append(
            fields_of(ip, transport, payload, len(front))
            | {"src_mac": mac(source), "dst_mac": mac(destination)}
            | {"vlan_id": vlan, "ether_type": ether_type or kind(ip)}
        )
    assert decoded(frames, link_type) == expected

    (tmp_path / "f").write_bytes(
        pcap_header(link_type=link_type) + b"".join(map(pcap_packet, frames))
    )
    (batch,) = tfe.PcapDataset(tmp_path / "f", 25, fields=list(DECODED))
    for name, values in batch.items():
        assert values.numpy().tolist() == [fields[name] for fields in expected]


@pytest.mark.parametrize("tunnel", TUNNELS)
def test_a_tunnel_gives_its_outer_or_its_innermost_packet(tunnel):
    rng = random.Random(tunnel)
    for _ in range(6):
        ip, transport, payload = random_ip(rng)
        for carried in (ip, TUNNELS["vxlan"](ip)):
            outer = TUNNELS[tunnel](carried)
            frame = bytes(ether() / outer)
            expected = fields_of(ip, transport, payload, len(frame) - len(ip))
            assert one(frame, *expected, tunnels="inner") == tuple(expected.values())
            assert one(frame, "src_ip", "src_mac") == (mapped(outer.src), mac(A))


def test_what_a_tunnel_carries_need_not_be_ip():
    arp = ether(src=C) / ARP(hwsrc=C, psrc="10.0.0.1", pdst="10.0.0.2")
    frame = ether() / IP(**OUTER) / UDP(dport=4789) / VXLAN(flags=8) / arp
    found = one(frame, "status", "src_mac", "ether_type", "src_port", tunnels="inner")
    assert found == (Status.NOT_IP, mac(C), 0x0806, -1)


@pytest.mark.parametrize("port", [4789, 6081, 2152])
def test_other_traffic_on_a_tunnels_port_stays_what_it_is(port):
    frame = udp(b"\xff" * 60, destination=("192.0.2.2", port))
    assert one(frame, "status", "dst_port", tunnels="inner") == (Status.OK, port)


def test_tunnels_nest_eight_deep():
    def nested(depth):
        packet = bytes(IP(**OUTER) / UDP(dport=9))
        for _ in range(depth):
            packet = bytes(IP(proto=4, **OUTER) / packet)
        return one(packet, "status", "dst_port", link_type=101, tunnels="inner")

    assert [nested(8), nested(9)] == [(Status.OK, 9), (Status.MALFORMED, -1)]


def test_only_the_first_fragment_has_ports():
    datagram = UDP(sport=1, dport=2) / bytes(40)
    four = fragment(IP(**OUTER) / datagram, 24)
    six = fragment6(IPv6(**OUTER6) / IPv6ExtHdrFragment() / datagram, 72)
    names = ("status", "protocol", "fragment_offset", "dst_port", "payload_length")
    for pieces in (four, six):
        found = [one(piece, *names, link_type=101) for piece in pieces]
        assert found == [(0, 17, 0, 2, 16), (0, 17, 24, -1, 24)]


def test_a_length_of_zero_takes_the_frames_length(tmp_path):
    frame = bytes(ether() / IP(len=0, **OUTER) / TCP() / bytes(3000))
    assert one(frame, "status", "ip_length", "payload_length") == (0, 3040, 3000)
    (tmp_path / "f").write_bytes(pcap_header() + pcap_packet(frame[:100], wire_length=len(frame)))
    (packet,) = tfe.PcapDataset(tmp_path / "f", fields=["ip_length", "payload_length"])
    assert (int(packet["ip_length"]), int(packet["payload_length"])) == (3040, 46)


def test_a_source_route_with_hops_left_gives_the_destination():
    for pointer, destination in ((4, "203.0.113.9"), (12, OUTER["dst"])):
        route = IPOption_LSRR(pointer=pointer, routers=["203.0.113.1", "203.0.113.9"])
        assert one(IP(options=route, **OUTER), "dst_ip", link_type=101) == (mapped(destination),)


def test_a_jumbogram_has_its_length_in_an_option():
    header = IPv6(plen=0, **OUTER6) / IPv6ExtHdrHopByHop(nh=17, options=[Jumbo(jumboplen=70016)])
    frame = bytes(header) + struct.pack("!HHHH", 1, 2, 0, 0) + bytes(70004)
    found = one(frame, "status", "ip_length", "dst_port", "payload_length", link_type=229)
    assert found == (0, 70056, 2, 70000)


def changed(frame, at, value):
    return frame[:at] + value + frame[at + len(value) :]


@pytest.mark.parametrize(
    ("frame", "link_type", "status"),
    [
        (ether() / ARP(hwsrc=A, psrc="10.0.0.1"), 1, Status.NOT_IP),
        (Dot3(src=A, dst=B) / LLC() / STP(), 1, Status.NOT_IP),
        (Dot11(addr1=A, addr2=B, addr3=C) / Dot11Beacon(), 105, Status.NOT_IP),
        (Dot11(type=2, FCfield=0x40, addr1=A, addr2=B, addr3=C) / bytes(40), 105, Status.NOT_IP),
        (b"", 1, Status.TRUNCATED),
        (changed(tcp(), 14, b"\x55"), 1, Status.MALFORMED),
        (changed(tcp(), 14, b"\x44"), 1, Status.MALFORMED),
        (changed(tcp(), 16, b"\0\x13"), 1, Status.MALFORMED),
        (changed(tcp(), 16, b"\0\x20"), 1, Status.MALFORMED),
        (changed(tcp(), 46, b"\x40"), 1, Status.MALFORMED),
        (changed(udp(), 38, b"\0\x07"), 1, Status.MALFORMED),
        (changed(udp(), 38, b"\0\x09"), 1, Status.MALFORMED),
        (tcp()[14:], 229, Status.MALFORMED),
        (tcp()[14:], 228, Status.OK),
        (tcp(), 147, Status.UNSUPPORTED_LINK),
    ],
    ids=lambda value: getattr(value, "name", "") if isinstance(value, Status) else "",
)
def test_the_status_tells_how_far_decoding_came(frame, link_type, status):
    assert one(frame, "status", link_type=link_type) == (status,)


def test_a_cut_packet_keeps_what_was_captured():
    frame = tcp(b"0123456789")
    for size, fields in enumerate(decoded([frame[:size] for size in range(len(frame) + 1)])):
        assert fields["status"] == (Status.OK if size >= 54 else Status.TRUNCATED)
        assert fields["dst_ip"] == (mapped("192.0.2.2") if size >= 34 else [0] * 16)
        assert fields["dst_port"] == (6004 if size >= 38 else -1)
        assert fields["payload_length"] == max(size - 54, -1)


def test_no_damage_to_a_packet_stops_the_dataset(tmp_path):
    rng = random.Random(1)
    frames = []
    for wrap in TUNNELS.values():
        whole = bytes(ether() / wrap(random_ip(rng)[0]))
        frames += [changed(whole, rng.randrange(len(whole)), rng.randbytes(1)) for _ in range(200)]
    (tmp_path / "f").write_bytes(pcap(frames))
    fields = ["captured_length", *DECODED]
    (batch,) = tfe.PcapDataset(tmp_path / "f", 10000, fields=fields, tunnels="inner")
    assert len(batch["status"]) == len(frames)
    assert np.all(batch["payload_offset"] + batch["payload_length"] <= batch["captured_length"])


def test_addresses_and_ports_of_the_corpus_match_tshark(corpus):
    names = ["src_ip", "dst_ip", "src_port", "dst_port"]
    compared = 0
    for table in sorted((corpus / "captures" / "expected").iterdir()):
        with table.open() as file:
            expected = [
                [row[name] for name in names] for row in csv.DictReader(file, delimiter="\t")
            ]
        found = [
            [address(each) if any(each) else "" for each in row[:2]]
            + [str(port) if port >= 0 else "" for port in row[2:]]
            for batch in tfe.PcapDataset(corpus / "captures" / table.stem, 1000, fields=names)
            for row in zip(*(batch[name].numpy() for name in names), strict=True)
        ]
        assert found == expected, table.name
        compared += len(found)
    assert compared > 1000


def test_the_op_infers_shapes_and_takes_a_link_type_for_each_packet():
    @tf.function(
        input_signature=[tf.TensorSpec([None], tf.string), tf.TensorSpec([None], tf.int64)]
    )
    def decode(data, link_type):
        fields = tfe.decode_packets(data, link_type)
        for name, (dtype, shape) in DECODED.items():
            assert (fields[name].dtype, fields[name].shape.as_list()) == (dtype, [None, *shape])
        return fields["dst_port"]

    assert decode([udp(), udp()[14:]], [1, 101]).numpy().tolist() == [6004, 6004]
    assert decode([], []).shape == [0]
    assert tfe.decode_packets(udp())["src_ip"].shape == [16]
    with pytest.raises(tf.errors.InvalidArgumentError, match="link_type must be a scalar or"):
        decode([udp()], [1, 1])


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"fields": ["timestamp"]}, ValueError),
        ({"tunnels": "all"}, ValueError),
        ({"link_type": "ethernet"}, TypeError),
        ({"link_type": [1, 1]}, ValueError),
        ({"data": [1]}, TypeError),
    ],
)
def test_a_bad_argument_is_refused_at_the_call(arguments, error):
    with pytest.raises(error):
        tfe.decode_packets(**{"data": [b""]} | arguments)
