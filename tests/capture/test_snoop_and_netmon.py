import gzip
import struct

import pytest

import capture_builders as build
import tensorflow_ext as tfe
from link_builders import wifi
from sides import read_on_both_sides
from traffic_builders import START, tcp

PACKETS = [tcp(bytes(i)) for i in range(9)]
TIMES = [START + 1_250_000 * i for i in range(9)]
SNOOP = build.snoop_header() + b"".join(
    build.snoop_packet(data, time // 1000) for data, time in zip(PACKETS, TIMES, strict=True)
)


def netmon(minor=0, trailer=b"", **options):
    records = [build.netmon_packet(data, 1250 * i, trailer) for i, data in enumerate(PACKETS)]
    return build.netmon(records, minor, **options)


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "f").write_bytes(content)
        fields = ["timestamp_ns", "data", "link_type"]
        (batch,), report = read_on_both_sides("PcapDataset", tmp_path / "f", 99, fields=fields)
        assert report == tfe.Report()
        return [batch[name].tolist() for name in fields]

    return read


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content",
    [
        SNOOP,
        netmon(),
        netmon(header_size=72),
        netmon(1, b"\1\0", medium=0),
        netmon(2, b"\1\xe0" + bytes(4)),
        netmon(3, b"\1\0" + bytes(13)),
    ],
    ids=["snoop", "2.0", "short header", "2.1", "2.2", "2.3"],
)
def test_each_form(read, content, compress):
    assert read(compress(content)) == [TIMES, PACKETS, [1] * 9]


def test_netmon_prefers_utc_and_drops_its_radio_header(read):
    frame = wifi(PACKETS[0][14:])
    trailer = struct.pack("<HIQB", 6, 0, (11644473600 + 1_700_003_600) * 10**7 + 3, 0)
    content = build.netmon([build.netmon_packet(b"\2\x20\0" + bytes(29) + frame, -5, trailer)], 3)
    assert read(content) == [[START + 3600 * 10**9 + 300], [frame], [105]]


def test_a_medium_without_a_link_type_gets_its_own_number(read):
    assert read(build.snoop_header(7) + build.snoop_packet(b"abc", 0))[2] == [100007]


@pytest.mark.parametrize("content", [SNOOP, netmon()[:-36]], ids=["snoop", "netmon"])
def test_a_cut_is_reported(tmp_path, content):
    quiet = 0
    for size in range(len(content)):
        (tmp_path / "f").write_bytes(content[:size])
        dataset = tfe.numpy.PcapDataset(tmp_path / "f", on_error="skip")
        found = [data.item() for _, data in dataset]
        assert found == PACKETS[: len(found)]
        quiet += dataset.report().skipped == 0
    # Only NetMon states the number of its packets, which shows a cut between two of them.
    assert quiet == (9 if content is SNOOP else 0)


def test_another_version_is_named(tmp_path):
    (tmp_path / "f").write_bytes(b"RTSS\1\1" + bytes(200))
    with pytest.raises(tfe.DamagedDataError, match=r"version 1\.1, and only NetMon 2\.0 to 2\.3"):
        list(tfe.numpy.PcapDataset(tmp_path / "f"))
