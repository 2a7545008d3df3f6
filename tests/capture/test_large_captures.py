"""In a large plain file, the threads that read ahead also decode. A gzip of it is read in turn."""

import gzip
import itertools
import random

import pytest

import tensorflow_ext as tfe
from capture_builders import enhanced, interface, pcap_header, section
from sides import comparable
from traffic_builders import START, fragments, record, tcp, udp

FIELDS = ["timestamp_ns", "file_index", "wire_length", "status", "src_ip", "dst_port", "tcp_flags"]
FLOWS = {"idle_timeout": 0.5, "active_timeout": 2}


def frames(count):
    draw = random.Random(count)
    for _ in range(count):
        ends = [("192.0.2.1", 1000 + draw.randrange(300)), ("192.0.2.2", 80)]
        draw.shuffle(ends)
        payload, kind = bytes(draw.randrange(900)), draw.randrange(50)
        frame = tcp(payload, *ends, flags=draw.choice([0x10] * 20 + [0x02, 0x11, 0x04]))
        if kind == 0:
            yield bytes(12) + b"\x08\x06" + bytes(28)
        elif kind == 1:
            yield from fragments(udp(bytes(1200), *ends), 512)
        elif kind == 2:
            yield frame[:12] + b"\x81\x00\x00\x07" + frame[12:]
        else:
            yield frame if kind % 2 else udp(payload, *ends)


@pytest.fixture(scope="module", params=["pcap", "pcapng"])
def files(request, tmp_path_factory):
    """Two damaged files of 3 MB, plain and compressed."""
    folder = tmp_path_factory.mktemp("large")
    for part in range(2):
        timed = [((7000 * part + i) * 10**6, each) for i, each in enumerate(frames(6000 + part))]
        if request.param == "pcap":
            head, packets = pcap_header(0xA1B23C4D), [record(*pair) for pair in timed]
        else:
            head = section() + interface(resolution=9)
            packets = [enhanced(frame, START + time) for time, frame in timed]
        packets[3000] = b"\xff" * 16 + packets[3000][16:]
        content = head + b"".join(packets)
        (folder / f"{part}.plain").write_bytes(content)
        (folder / f"{part}.gz").write_bytes(gzip.compress(content, 1))
    return [[folder / f"{part}.{end}" for part in range(2)] for end in ("plain", "gz")]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("PcapDataset", {"fields": FIELDS}),
        ("PcapDataset", {"fields": ["data", "bytes"]}),
        ("PcapDataset", {"fields": ["timestamp"], "shard": (1, 3)}),
        ("PcapDataset", {"fields": FIELDS, "filter": "udp"}),
        ("FlowDataset", {"first_packets": 3, **FLOWS}),
        ("FlowDataset", {"shard": (0, 2), "max_flows": 100, **FLOWS}),
        ("FlowDataset", {"fields": ["file_index", "src_port", "end_reason"], "tcp_end": True}),
        ("FlowDataset", {"profile": "cicflowmeter", **FLOWS}),
    ],
)
def test_batches_reports_and_resumed_batches_are_those_of_one_thread(files, name, options):
    plain, packed = (
        getattr(tfe.numpy, name)(each, 101, on_error="skip", **options) for each in files
    )
    expected = list(map(comparable, packed))
    assert repr(list(map(comparable, plain))) == repr(expected)
    assert plain.report().undecoded == packed.report().undecoded
    assert plain.report().skipped == packed.report().skipped
    for taken in (1, len(expected) // 3, len(expected) - 2):
        iterator, resumed = iter(plain), iter(plain)
        assert len(list(itertools.islice(iterator, taken))) == taken
        resumed.set_state(iterator.get_state())
        assert repr(list(map(comparable, resumed))) == repr(expected[taken:])
