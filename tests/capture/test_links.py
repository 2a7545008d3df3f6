"""The less common links and tunnels, and the count of what cannot be decoded."""

import pytest
from scapy.layers.inet import TCP
from scapy.layers.inet6 import IPv6

import tensorflow_ext as tfe
from link_builders import LINKS, MACS, TUNNELS, behind, frame, in_udp, macsec, on_ethernet, wifi
from sides import read_on_both_sides
from traffic_builders import CALLEE, CALLER, MS, address, capture, every, noise, talk, tcp, udp

WRAPPERS = LINKS | {name: (1, wrap) for name, wrap in TUNNELS.items()}
ENDS = [(CALLER, CALLEE), (CALLEE, CALLER)]
CONNECTION = [tcp(bytes(i), *ENDS[i % 2])[14:] for i in range(7)]
ENDS6 = [{"src": "2001:db8::1", "dst": "2001:db8::2"}, {"src": "2001:db8::2", "dst": "2001:db8::1"}]
CONNECTION6 = [bytes(IPv6(**ENDS6[i % 2]) / TCP(sport=5004, dport=5004)) for i in range(7)]


@pytest.fixture
def saved(tmp_path):
    def save(frames, link_type=1):
        (tmp_path / "f").write_bytes(capture(every(20 * MS, frames), link_type))
        return tmp_path / "f"

    return save


def summary(flows):
    counts = ("src_port", "src2dst_packets", "dst2src_packets")
    return [(address(flow["src_ip"]), *(int(flow[name]) for name in counts)) for flow in flows]


@pytest.mark.parametrize("name", WRAPPERS)
def test_flows_and_calls_are_found_behind(saved, name):
    link_type, wrap = WRAPPERS[name]
    flows = tfe.numpy.FlowDataset(saved(map(wrap, CONNECTION + CONNECTION6), link_type))
    assert summary(flows) == [(CALLER[0], 5004, 4, 3), ("2001:db8::1", 5004, 4, 3)]
    assert flows.report() == tfe.Report()
    voice = [wrap(udp(packet)[14:]) for packet in talk(noise(640))]
    (stream,) = tfe.numpy.RtpAudioDataset(saved(voice, link_type))
    assert stream["received"].sum() == 640


@pytest.mark.parametrize("name", WRAPPERS)
def test_masks_reach_behind(name):
    link_type, wrap = WRAPPERS[name]
    packet = wrap(tcp(b"payload")[14:])
    row, _ = tfe.packet_bytes(packet, link_type, length=400, start="link", mask=["mac", "ip"])
    masked = row.numpy().tobytes()
    assert b"payload" in masked
    assert bytes([192, 0, 2]) not in masked
    assert MACS[6:] not in masked


@pytest.mark.parametrize("port", [5247, 37008, 4790, 1701, 4754, 6635])
def test_other_traffic_on_a_tunnels_port_stays_a_flow(saved, port):
    datagrams = [in_udp(port, bytes)(packet) for packet in talk(noise(16000))]
    assert summary(tfe.numpy.FlowDataset(saved(datagrams))) == [("203.0.113.1", 50123, 100, 0)]


@pytest.mark.parametrize(
    ("kind", "link_type", "wrap"),
    [
        ("link type 147", 147, bytes),
        ("link type 148", 192, behind("00000800 94000000")),
        ("EtherType 0x88b5", 1, on_ethernet("8100 0005 88b5")),
        ("PPP protocol 0x00fd", 9, behind("ff03 00fd")),
        ("address family 7", 0, behind("07000000")),
        ("encrypted MACsec", 1, macsec("2c00 00000001 0200000000010001")),
        ("encrypted 802.11", 105, lambda ip: wifi(ip, "0841")),
        ("cut or malformed link headers", 1, lambda ip: ip[:9]),
    ],
)
def test_what_cannot_be_decoded_is_counted_and_named_once(saved, kind, link_type, wrap):
    path = saved(map(wrap, CONNECTION), link_type)
    sources = {"FlowDataset": {}, "RtpAudioDataset": {}, "PcapDataset": {"fields": ["src_port"]}}
    for name, options in sources.items():
        elements, report = read_on_both_sides(name, path, **options)
        assert len(elements) == (7 if options else 0)
        assert report.undecoded == {kind: 7}
        assert [kind in message for message in report.messages] == [True]
    assert read_on_both_sides("PcapDataset", path)[1] == tfe.Report()


def test_arp_is_counted_without_a_warning(saved):
    flows = tfe.numpy.FlowDataset(saved([MACS + b"\x08\x06" + bytes(28)] * 3 + [tcp()]))
    assert len(summary(flows)) == 1
    assert flows.report() == tfe.Report(undecoded={"ARP": 3})


def test_garbage_types_are_all_counted_under_few_names(saved):
    flows = tfe.numpy.FlowDataset(saved(MACS + i.to_bytes(2, "big") for i in range(4096, 5096)))
    assert summary(flows) == []
    assert sum(flows.report().undecoded.values()) == 1000
    assert len(flows.report().messages) == 65


def test_a_tag_on_one_direction_is_named(saved):
    tagged = on_ethernet("8100 0014")
    one_way = [(frame if i % 2 else tagged)(ip) for i, ip in enumerate(CONNECTION)]
    _, report = read_on_both_sides("FlowDataset", saved(one_way))
    assert ["VLAN 20 in one direction and no VLAN tag" in text for text in report.messages] == [
        True
    ]
    # A router between two VLANs shows each packet on both.
    routed = [wrap(ip) for ip in CONNECTION for wrap in (tagged, on_ethernet("8100 0015"))]
    flows, report = read_on_both_sides("FlowDataset", saved(routed))
    assert (summary(flows), report.messages) == ([(CALLER[0], 5004, 4, 3)] * 2, [])
