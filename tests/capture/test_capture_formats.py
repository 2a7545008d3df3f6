import csv
import gzip

import numpy as np
import pytest
import tensorflow as tf
import zstandard
from scapy.layers.inet import IP, TCP, UDP
from scapy.layers.l2 import Ether
from scapy.utils import PcapNgWriter, PcapWriter

import capture_builders as build
import tensorflow_ext as tfe
from helpers import flat, save_and_restore

FIELDS = ["timestamp", "timestamp_ns", "data", "captured_length", "wire_length", "link_type"]
FIELDS += ["interface", "file_index"]


@pytest.fixture
def read(tmp_path):
    def read(content, name="capture"):
        (tmp_path / name).write_bytes(content)
        batches = list(tfe.PcapDataset(tmp_path / name, 100, fields=FIELDS))
        return {field: flat(batches, field) for field in FIELDS}

    return read


def test_every_corpus_packet_matches_tshark(corpus):
    tables = sorted((corpus / "captures" / "expected").glob("*.tsv"))
    assert len(tables) >= 40
    fields = ["timestamp_ns", "captured_length", "wire_length"]
    for table in tables:
        rows = list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))
        batches = list(tfe.PcapDataset(corpus / "captures" / table.stem, 50, fields=fields))
        for field in fields:
            assert flat(batches, field) == [int(row[field] or 0) for row in rows], (table, field)


def test_timestamp_equals_that_of_tensorflow_io(corpus):
    time, data = next(iter(tfe.PcapDataset(corpus / "captures" / "tfio_http.pcap")))
    assert (time.numpy(), len(data.numpy())) == (1084443427.311224, 62)


@pytest.mark.parametrize(
    "writer",
    [
        PcapWriter,
        lambda path: PcapWriter(path, endianness=">"),
        lambda path: PcapWriter(path, nano=True),
        lambda path: PcapWriter(path, gz=True),
        PcapNgWriter,
    ],
)
def test_what_scapy_writes_reads_back_byte_for_byte(tmp_path, writer):
    random = np.random.default_rng(1)
    link = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02") / IP(
        src="192.0.2.1", dst="192.0.2.2"
    )
    packets = [
        link / (TCP, UDP)[i % 2]() / random.bytes(random.integers(0, 9000)) for i in range(80)
    ]
    with writer(str(tmp_path / "scapy")) as file:
        for i, packet in enumerate(packets):
            packet.time = 1_700_000_000 + i / 8
            file.write(packet)
    batches = list(tfe.PcapDataset(tmp_path / "scapy", 32, fields=["timestamp", "data", "bytes"]))
    assert flat(batches, "data") == [bytes(packet) for packet in packets]
    assert [bytes(row) for b in batches for row in b["bytes"].to_list()] == flat(batches, "data")
    assert flat(batches, "timestamp") == [packet.time for packet in packets]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("magic", "fraction", "nanoseconds", "extra"),
    [
        (build.MICROSECONDS, 444223, 444223000, b""),
        (build.NANOSECONDS, 444223380, 444223380, b""),
        (build.MODIFIED, 444223, 444223000, b"\1" * 8),
    ],
)
def test_each_form_of_pcap(read, order, magic, fraction, nanoseconds, extra):
    packet = build.pcap_packet(b"abc", 2**31 + 5, fraction, 90, order, extra)
    found = read(build.pcap_header(magic, order, link_type=0x1000_0071) + packet * 2)
    assert found["timestamp_ns"] == [(2**31 + 5) * 10**9 + nanoseconds] * 2
    assert found["timestamp"] == [2**31 + 5 + nanoseconds / 1e9] * 2
    assert (found["data"], found["wire_length"], found["link_type"]) == (
        [b"abc"] * 2,
        [90] * 2,
        [113] * 2,
    )


def test_pcapng_named_pcap(read):
    assert read(build.pcapng([b"one", b"two"]), "named.pcap")["data"] == [b"one", b"two"]


def test_interfaces_differ_in_link_type_snap_length_and_clock(read):
    found = read(
        build.section()
        + build.interface(1, 4)
        + build.interface(113, 65535, resolution=9)
        + build.interface(0, 0, resolution=0x80 | 8, offset=-10)
        + build.enhanced(b"abcd", 1_500_000, 0, wire_length=60)
        + build.enhanced(b"longer than four", 1_600_000_000_444_223_380, 1)
        + build.enhanced(b"", 100 * 256 + 50, 2)
    )
    assert found["link_type"] == [1, 113, 0]
    assert found["interface"] == [0, 1, 2]
    assert found["captured_length"] == [4, 16, 0]
    assert found["timestamp_ns"] == [1_500_000_000, 1_600_000_000_444_223_380, 90_195_312_500]
    assert found["timestamp"] == [1.5, 1_600_000_000 + 444_223_380 / 1e9, 90.1953125]


def test_sections_restart_interfaces_and_may_change_byte_order(read):
    found = read(
        build.section()
        + build.interface(1, 3)
        + build.block(0x40000BAD, b"a custom block")
        + build.simple(b"abc", 10)
        + build.section(">")
        + build.interface(101, resolution=3, offset=7, order=">")
        + build.block(5, bytes(12), ">")
        + build.obsolete(b"old", 2500, order=">")
        + build.simple(b"whole", 5, ">")
    )
    assert found["data"] == [b"abc", b"old", b"whole"]
    assert found["wire_length"] == [10, 3, 5]
    assert found["link_type"] == [1, 101, 101]
    assert found["timestamp_ns"] == [0, 9_500_000_000, 0]


def test_a_time_beyond_int64_saturates_and_keeps_the_packet(read):
    found = read(build.section() + build.interface(resolution=0) + build.enhanced(b"x", 2**64 - 1))
    assert (found["timestamp_ns"], found["timestamp"]) == ([2**63 - 1], [2.0**64])


@pytest.mark.parametrize("container", [build.pcap, build.pcapng])
@pytest.mark.parametrize("size", [80_066, 600_000])
def test_a_packet_larger_than_the_snap_length(read, container, size):
    packets = [b"before", np.random.default_rng(0).bytes(size), b"after"]
    assert read(container(packets))["data"] == packets


def test_a_wire_length_above_the_snap_length(read):
    packet = build.pcap_packet(bytes(96), wire_length=2**32 - 1)
    found = read(build.pcap_header(snap_length=96) + packet)
    assert (found["captured_length"], found["wire_length"]) == ([96], [2**32 - 1])


def test_odd_headers_of_real_writers_are_kept(read):
    odd = build.pcap_packet(b"abc", fraction=10**6) + build.pcap_packet(b"defg", wire_length=0)
    assert read(build.pcap_header() + odd)["data"] == [b"abc", b"defg"]


@pytest.mark.parametrize("content", [build.pcap_header(), build.section()])
def test_a_capture_without_packets(read, content):
    assert read(content)["data"] == []


SKIPPABLE_FRAME = b"\x50\x2a\x4d\x18\x02\0\0\0ab"


@pytest.mark.parametrize("container", [build.pcap, build.pcapng])
@pytest.mark.parametrize(
    "compress",
    [
        gzip.compress,
        lambda data: gzip.compress(data[:999]) + gzip.compress(b"") + gzip.compress(data[999:]),
        lambda data: gzip.compress(data) + bytes(512),
        zstandard.compress,
        lambda data: SKIPPABLE_FRAME + zstandard.compress(data[:9]) + zstandard.compress(data[9:]),
    ],
)
def test_compression_is_recognised_by_content(read, container, compress):
    packets = build.payloads(9000)
    assert read(compress(container(packets)), "plain.pcap")["data"] == packets


@pytest.mark.parametrize("container", [build.pcap, build.pcapng])
def test_a_file_that_is_read_ahead_and_whose_packets_look_like_captures(tmp_path, container):
    inner = container(build.payloads(30))
    packets = [inner[: 1 + i * 37 % len(inner)] for i in range(6000)]
    (tmp_path / "large").write_bytes(container(packets))
    for field, expected in (("captured_length", [*map(len, packets)]), ("data", packets)):
        assert flat(tfe.PcapDataset(tmp_path / "large", 999, fields=[field]), field) == expected


def test_a_plain_file_named_gz(read):
    assert read(build.pcap([b"abc"]), "capture.pcap.gz")["data"] == [b"abc"]


def test_types_and_static_shapes(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(build.pcap(build.payloads(5)))
    pair = (tf.TensorSpec([], tf.float64), tf.TensorSpec([], tf.string))
    assert tfe.PcapDataset(path).element_spec == tfe.PcapDataset(path, batch=0).element_spec == pair
    assert tfe.PcapDataset(path, batch=2).element_spec[1].shape.as_list() == [None]
    spec = tfe.PcapDataset(path, 2, fields=[*FIELDS, "bytes"], drop_remainder=True).element_spec
    assert spec.pop("bytes") == tf.RaggedTensorSpec([2, None], tf.uint8)
    types = {"timestamp": tf.float64, "timestamp_ns": tf.int64, "wire_length": tf.int64}
    types["data"] = tf.string
    assert spec == {field: tf.TensorSpec([2], types.get(field, tf.int32)) for field in FIELDS}
    single = next(iter(tfe.PcapDataset(path, fields=["bytes"])))
    assert single["bytes"].numpy().tobytes() == build.payloads(1)[0]


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"batch_size": -1}, ValueError, "batch_size must be at least 0"),
        ({"batch_size": 1.5}, TypeError, "batch_size must be an integer"),
        ({"batch_size": 1, "batch": 1}, TypeError, "give only one"),
        ({"fields": ["time"]}, ValueError, "'timestamp_ns'.*got 'time'"),
        ({"fields": []}, ValueError, "at least one"),
        ({"shard": (2, 2)}, ValueError, "index must be at most 1"),
        ({"shard": 1}, TypeError, "index, count"),
        ({"on_error": "ignore"}, ValueError, "'raise', 'skip'"),
        ({"drop_remainder": "no"}, TypeError, "True or False"),
    ],
)
def test_a_bad_argument_fails_at_the_call(tmp_path, options, error, text):
    (tmp_path / "a").write_bytes(build.pcap([]))
    with pytest.raises(error, match=text):
        tfe.PcapDataset(tmp_path / "a", **options)


@pytest.mark.parametrize("container", [build.pcap, build.pcapng])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, zstandard.compress])
def test_each_container_resumes_from_a_checkpoint(tmp_path, container, compress):
    packets = build.payloads(9000)
    (tmp_path / "a").write_bytes(compress(container(packets)))
    dataset = tfe.PcapDataset(tmp_path / "a", 5000)
    iterator = iter(dataset)
    next(iterator)
    assert flat(save_and_restore(iterator, dataset, tmp_path), 1) == packets[5000:]


def test_packets_outlive_their_reader_and_can_be_stored(tmp_path):
    packets = build.payloads(3000)
    (tmp_path / "a").write_bytes(build.pcap(packets))
    singles = tfe.PcapDataset(tmp_path / "a", 100).unbatch()
    singles.save(str(tmp_path / "saved"))
    assert flat(tf.data.Dataset.load(str(tmp_path / "saved")).batch(500), 1) == packets
    kept = list(singles.shuffle(1000).batch(70))
    del singles
    assert sorted(flat(kept, 1)) == packets
