import gzip
import itertools
import os
import struct
import zlib

import numpy as np
import pytest
import tensorflow as tf
import zstandard

import capture_builders as build
import tensorflow_ext as tfe
from helpers import flat, flipped, until_error

PACKETS = build.payloads(8)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "day3.pcap").write_bytes(content)
        batches, error = until_error(tfe.PcapDataset(tmp_path / "day3.pcap", 3, **options))
        return flat(batches, 1), error

    return read


@pytest.mark.parametrize("container", [build.pcap, build.pcapng])
def test_a_cut_at_any_byte_gives_the_whole_packets_and_an_error(read, container):
    ends = [len(container(PACKETS[:count])) for count in range(4)]
    content = container(PACKETS[:3])
    for size in range(len(content)):
        packets, error = read(content[:size])
        assert packets == PACKETS[: max(sum(end <= size for end in ends) - 1, 0)]
        if size in ends or content[:size] == build.section():
            assert error is None
        else:
            assert isinstance(error, tf.errors.DataLossError)
            assert "day3.pcap" in error.message
            assert "at byte" in error.message


def test_the_message_names_file_packet_byte_and_sizes(read):
    _, error = read(build.pcap([bytes(60), b"\xff" * 1514])[:-1302])
    assert (
        "day3.pcap: packet 2 at byte 100 is cut short: 1514 bytes declared, 212 left"
        in error.message
    )


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_a_cut_compressed_file_never_ends_quietly(read, compress):
    content = compress(build.pcap(PACKETS))
    for size in range(len(content)):
        packets, error = read(content[:size])
        assert packets == PACKETS[: len(packets)]
        assert isinstance(error, tf.errors.DataLossError)


def test_all_that_decompresses_before_a_cut_is_delivered(read):
    packets = build.payloads(20000)
    content = gzip.compress(build.pcap(packets))[:-3000]
    readable = len(zlib.decompressobj(31).decompress(content))
    ends = itertools.accumulate(16 + len(packet) for packet in packets)
    assert read(content)[0] == packets[: sum(24 + end <= readable for end in ends)]


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_garbage_after_compressed_data_is_an_error(read, compress):
    packets, error = read(compress(build.pcap(PACKETS)) + b"garbage, not a member")
    assert packets == PACKETS
    assert "data is damaged" in error.message


def test_a_wrong_gzip_checksum_is_an_error(read):
    content = gzip.compress(build.pcap(PACKETS))
    assert "incorrect data check" in read(flipped(content, 8 * (len(content) - 6)))[1].message


@pytest.mark.parametrize("length", [2**32 - 1, 2**31, 900_000])
def test_a_damaged_pcap_length_costs_one_packet(read, capfd, length):
    at = len(build.pcap(PACKETS[:2]))
    content = bytearray(build.pcap(PACKETS))
    struct.pack_into("<I", content, at + 8, length)
    packets, error = read(content)
    assert packets == PACKETS[:2]
    assert f"packet 3 at byte {at} is damaged" in error.message
    assert read(content, on_error="skip") == (PACKETS[:2] + PACKETS[3:], None)
    log = capfd.readouterr().err
    assert f"day3.pcap: packet 3 at byte {at}" in log
    assert "1 skipped" in log


@pytest.mark.parametrize(
    ("field", "value", "text"),
    [
        (4, 0, "its length is 0"),
        (4, 2**32 - 4, "its length is 4294967292"),
        (4, 40, "40 at the front"),
        (8, 9, "its interface, 9, has no intact description"),
        (20, 5000, "its captured length is 5000"),
    ],
)
def test_a_damaged_pcapng_block_costs_one_packet(read, field, value, text):
    content = bytearray(build.pcapng(PACKETS))
    struct.pack_into("<I", content, len(build.pcapng(PACKETS[:2])) + field, value)
    packets, error = read(content)
    assert packets == PACKETS[:2]
    assert text in error.message
    assert read(content, on_error="skip") == (PACKETS[:2] + PACKETS[3:], None)


def test_a_damaged_interface_does_not_renumber_the_next(read):
    interfaces = build.interface(resolution=127) + build.interface(113)
    content = build.section() + interfaces + build.enhanced(b"lost") + build.enhanced(b"kept", 0, 1)
    assert "if_tsresol" in read(content)[1].message
    assert read(content, on_error="skip") == ([b"kept"], None)


def test_a_zero_filled_tail_is_not_read_as_packets(read):
    packets, error = read(build.pcap(PACKETS) + bytes(4096))
    assert packets == PACKETS
    assert "only zeros" in error.message


def test_another_kind_of_file_is_named(read):
    assert "not a pcap or pcapng file" in read(b"\xff\xfeplain text, not a capture")[1].message


@pytest.mark.parametrize("container", [build.pcap, build.pcapng])
def test_random_damage_ends_under_ignore_errors_as_under_skip(tmp_path, container):
    random = np.random.default_rng(2)
    path = tmp_path / "capture"
    for _ in range(60):
        content = container(build.payloads(30))
        for bit in random.integers(0, 8 * len(content), 6):
            content = flipped(content, bit)
        path.write_bytes(content)
        skipped = flat(tfe.PcapDataset(path, 4, on_error="skip"), 1)
        assert flat(tfe.PcapDataset(path, 4).ignore_errors(), 1) == skipped


def test_a_file_that_shrinks_while_it_is_read(tmp_path):
    path = tmp_path / "capture"
    path.write_bytes(build.pcap([bytes(1008)] * 30000))
    iterator = iter(tfe.PcapDataset(path, 1000))
    next(iterator)
    os.truncate(path, 24 + 1024 * 20000)
    batches, error = until_error(iterator)
    assert len(flat(batches, 0)) == 19000
    assert "shrank" in error.message


def test_a_device_is_refused_without_waiting():
    assert "not a regular file" in until_error(tfe.PcapDataset(os.devnull))[1].message
