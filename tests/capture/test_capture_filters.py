import os

import pytest
import tensorflow as tf
from scapy.layers.inet import IP, TCP, UDP
from scapy.layers.inet6 import IPv6

import tensorflow_ext as tfe
from capture_builders import enhanced, interface, section
from helpers import flat, python, save_and_restore, until_error
from scapy_packets import LINKS, OUTER, OUTER6
from traffic_builders import CALLER, MS, capture, every, noise, rows, talk, tcp, udp


def ports(path, expression, **options):
    packets = tfe.PcapDataset(path, 3, fields=["src_port"], filter=expression, **options)
    return flat(packets, "src_port")


@pytest.fixture
def mixed(tmp_path):
    frames = [(udp if i % 2 else tcp)(bytes(i), (CALLER[0], i)) for i in range(20)]
    (tmp_path / "f").write_bytes(capture(every(MS, frames)))
    return tmp_path / "f"


def test_an_expression_selects_packets(mixed):
    assert ports(mixed, "udp") == list(range(1, 20, 2))
    assert ports(mixed, "tcp and src portrange 4-8 or len = 43") == [1, 4, 6, 8]
    assert ports(mixed, "") == list(range(20))
    assert ports(mixed, "udp and tcp") == []


def test_shards_are_dealt_after_the_filter(mixed):
    assert [ports(mixed, "udp", shard=(i, 2)) for i in (0, 1)] == [
        [1, 5, 9, 13, 17],
        [3, 7, 11, 15, 19],
    ]


def test_flows_and_audio_take_a_filter(mixed, tmp_path):
    assert flat(tfe.FlowDataset(mixed, filter="src port 7"), "src_port") == [7]
    frames = [udp(p, (CALLER[0], port)) for port in (7, 8) for p in talk(noise(480))]
    (tmp_path / "calls").write_bytes(capture(every(MS, frames)))
    found = rows(tfe.RtpAudioDataset(tmp_path / "calls", filter="port 8"))
    assert [stream["src_port"] for stream in found] == [8]


def test_each_link_of_one_file_has_its_own_program(tmp_path):
    links = [LINKS[name] for name in ("ethernet", "raw", "sll2", "null", "big-endian null", "loop")]
    content = section() + b"".join(interface(link[0]) for link in links)
    for number, (_, headers, *_) in enumerate(links):
        for ip in (IP(**OUTER), IPv6(**OUTER6)):
            for layer in (TCP(sport=number), UDP(sport=99)):
                content += enhanced(bytes(headers(ip)) + bytes(ip / layer), number=number)
    (tmp_path / "f").write_bytes(content)
    assert ports(tmp_path / "f", "tcp") == sorted([*range(6)] * 2)
    assert ports(tmp_path / "f", "arp") == []


def test_a_link_that_the_filter_does_not_suit_is_an_error(tmp_path, capfd):
    content = section() + interface(1) + interface(101)
    (tmp_path / "f").write_bytes(content + enhanced(udp()[14:], number=1) + enhanced(udp()))
    expression = "ether src 2:0:0:0:0:1"
    _, error = until_error(tfe.PcapDataset(tmp_path / "f", filter=expression))
    assert isinstance(error, tf.errors.InvalidArgumentError)
    assert "f: packet 1: filter" in error.message
    assert ports(tmp_path / "f", expression, on_error="skip") == [5004]
    assert "cannot run on link type 101" in capfd.readouterr().err


def test_a_checkpoint_needs_the_same_filter(mixed, tmp_path):
    dataset = tfe.PcapDataset(mixed, 4, fields=["src_port"], filter="udp")
    iterator = iter(dataset)
    next(iterator)
    assert flat(save_and_restore(iterator, dataset, tmp_path), "src_port") == [*range(9, 20, 2)]
    with pytest.raises(tf.errors.FailedPreconditionError, match="another dataset"):
        save_and_restore(iterator, tfe.PcapDataset(mixed, 4, fields=["src_port"]), tmp_path)


def test_a_bad_expression_is_refused_at_the_call(mixed):
    with pytest.raises(ValueError, match=r"not a valid tcpdump expression: .*syntax error"):
        tfe.PcapDataset(mixed, filter="tcp and and")
    with pytest.raises(TypeError, match="filter must be"):
        tfe.PcapDataset(mixed, filter=len)


WITHOUT_LIBPCAP = """
import sys
import tensorflow_ext as tfe
print(len(list(tfe.FlowDataset(sys.argv[1]))))
for attempt in (lambda: tfe.PcapDataset(sys.argv[1], filter="udp"),
                lambda: tfe.sniff("lo", filter="udp port 9").__enter__()):
    try:
        attempt()
    except ImportError as error:
        print(error)
"""


def test_without_libpcap_only_filters_and_sniff_fail(mixed):
    environment = os.environ | {"TFE_LIBPCAP": str(mixed.with_name("no-libpcap.so"))}
    flows, filtering, sniffing = python(WITHOUT_LIBPCAP, mixed, env=environment).stdout.splitlines()
    assert flows == "20"
    assert filtering.startswith("filter= needs libpcap")
    assert sniffing.startswith("sniff needs libpcap")


def test_ip_broadcast_needs_no_netmask(tmp_path):
    frames = [udp(source=(CALLER[0], 1)), udp(b"", (CALLER[0], 2), ("255.255.255.255", 67))]
    (tmp_path / "f").write_bytes(capture(every(MS, frames)))
    assert ports(tmp_path / "f", "ip broadcast") == [2]


def test_ifindex_selects_on_the_link_that_has_it(tmp_path):
    frames = [
        b"\x08\0\0\0"
        + i.to_bytes(4, "big")
        + b"\0\1\0\6"
        + bytes(8)
        + udp(b"", (CALLER[0], i))[14:]
        for i in range(4)
    ]
    (tmp_path / "f").write_bytes(capture(every(MS, frames), link_type=276))
    assert ports(tmp_path / "f", "ifindex 2") == [2]
