"""lz4, xz and bzip2 on every source, and the compressions that are only named."""

import bz2
import lzma
import struct

import pyarrow as pa
import pytest
import tensorflow as tf
import zstandard

import capture_builders as build
import tensorflow_ext as tfe
from helpers import save_and_restore, until_error
from sides import read_on_both_sides


def lz4(data):
    return pa.compress(data, "lz4", asbytes=True)


def snappy(data):
    return pa.compress(data, "snappy", asbytes=True)


def sized(data):
    return struct.pack(">I", len(data)) + data


compressions = pytest.mark.parametrize(
    "compress", [lz4, lzma.compress, bz2.compress], ids=["lz4", "xz", "bzip2"]
)


@compressions
def test_every_source_reads_members_and_resumes(source, compress, tmp_path):
    def in_members(data):
        return compress(data[:999]) + compress(b"") + compress(data[999:])

    dataset = source.dataset(source.write("f", range(200), in_members, padding=1500), 120)
    iterator = iter(dataset)
    assert source.numbers([next(iterator)]) == list(range(120))
    assert source.numbers(save_and_restore(iterator, dataset, tmp_path)) == list(range(120, 200))


@compressions
def test_a_cut_or_garbage_never_ends_quietly(tmp_path, compress):
    packets = build.payloads(8)
    content = compress(build.pcap(packets))
    for damaged in [*(content[:size] for size in range(len(content))), content + b"not a member"]:
        (tmp_path / "f").write_bytes(damaged)
        dataset = tfe.numpy.PcapDataset(tmp_path / "f", on_error="skip")
        found = [data for _, data in dataset]
        assert found == packets[: len(found)]
        assert dataset.report().skipped == 1
    assert found == packets


@pytest.mark.parametrize(
    ("name", "compress"),
    [
        ("Snappy", lambda data: struct.pack(">I", len(data)) + sized(snappy(data))),
        ("Snappy", lambda data: sized(snappy(data))),
        ("Snappy", lambda data: b"\xff\x06\0\0sNaPpY" + snappy(data)),
        ("legacy lz4", lambda data: b"\x02\x21\x4c\x18" + data),
    ],
    ids=["hadoop", "tensorflow", "framed", "legacy"],
)
def test_an_unsupported_compression_is_named(source, name, compress):
    _, error = until_error(source.dataset(source.write("f", range(20), compress), on_error="skip"))
    assert isinstance(error, tf.errors.InvalidArgumentError)
    assert f"compressed with {name}" in error.message


def test_text_may_start_like_bzip2(tmp_path):
    (tmp_path / "f").write_text("BZh91,x\n1,2\n")
    rows, _ = read_on_both_sides("TableDataset", tmp_path / "f", {"x": tfe.columns.Number("x")})
    assert [row["x"] for row in rows] == [2]


def test_a_large_zstd_window_is_not_called_damage(tmp_path):
    parameters = zstandard.ZstdCompressionParameters(window_log=28, hash_log=10, chain_log=10)
    packer = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    (tmp_path / "f").write_bytes(packer.compress(build.pcap([b"abc"])) + packer.flush())
    with pytest.raises(tfe.DataError, match="window of more than 128 MiB") as raised:
        next(iter(tfe.numpy.PcapDataset(tmp_path / "f", on_error="skip")))
    assert not isinstance(raised.value, tfe.DamagedDataError)
