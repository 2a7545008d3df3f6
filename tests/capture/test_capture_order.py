"""The order of files, and merge=True."""

import gzip
import os
import random

import numpy as np
import pytest

import capture_builders as build
import tensorflow_ext as tfe
from helpers import flat, python, save_and_restore
from sides import read_on_both_sides
from traffic_builders import CALLEE, CALLER, MS, START, capture, noise, talk, tcp, udp

ENDS = [(CALLER, CALLEE), (CALLEE, CALLER)]
FIELDS = ["timestamp_ns", "file_index", "data"]


def rows(batches):
    return [row for batch in batches for row in zip(*map(batch.get, FIELDS), strict=True)]


def rotated(folder, name):
    paths = [folder / name.format(i or "") for i in range(13)]
    for i, path in enumerate(paths):
        path.write_bytes(capture([(i * 100_000 * MS, tcp(b"", *ENDS[i % 2]))]))
    return paths


def test_every_source_counts_tcpdumps_suffix(source):
    for i in range(12):
        source.write(f"cap.pcap{i or ''}", [i])
    assert source.numbers(source.dataset(source.folder / "cap.pcap*")) == list(range(12))


@pytest.mark.parametrize("name", ["cap.pcap{}", "part{}.pcap"])
def test_flows_sort_names_by_number_and_a_list_keeps_its_order(tmp_path, name):
    paths = rotated(tmp_path, name)
    for names in (tmp_path, tmp_path / "*"):
        (flow,), report = read_on_both_sides("FlowDataset", names)
        assert (flow["src2dst_packets"], flow["dst2src_packets"], report.messages) == (7, 6, [])
    packets = rows(tfe.numpy.PcapDataset(paths[::-1], 20, fields=FIELDS))
    assert [time for time, *_ in packets] == [START + i * 100_000 * MS for i in range(12, -1, -1)]


def test_packets_keep_the_alphabet_for_other_names(tmp_path):
    paths = rotated(tmp_path, "part{}.pcap")
    found, expected = (
        tfe.numpy.PcapDataset(n, 20, fields=FIELDS) for n in (tmp_path, sorted(paths))
    )
    assert rows(found) == rows(expected)


@pytest.fixture
def taps(tmp_path):
    """A file for each direction of a call."""
    for side, name in enumerate("ab"):
        voice = (udp(packet, *ENDS[side]) for packet in talk(noise(800), ssrc=side))
        timed = [((20 * i + side) * MS, frame) for i, frame in enumerate(voice)]
        (tmp_path / name).write_bytes(capture(timed))
    return tmp_path


def test_flows_and_calls_warn_of_overlap_unless_they_merge(taps):
    for name in ("FlowDataset", "RtpAudioDataset"):
        (message,) = read_on_both_sides(name, taps)[1].messages
        assert f"{taps}/b starts before {taps}/a has ended; use merge=True" in message
        assert read_on_both_sides(name, taps, per_file=True)[1].messages == []
    (flow,), report = read_on_both_sides("FlowDataset", taps, merge=True, first_packets=10)
    assert (flow["splt_direction"].tolist(), report.messages) == ([0, 1] * 5, [])
    streams, report = read_on_both_sides("RtpAudioDataset", taps, merge=True)
    assert ([stream["received"].sum() for stream in streams], report.messages) == ([800] * 2, [])


@pytest.fixture
def scattered(tmp_path):
    """Files of all kinds that overlap at random, and their packets in the order of time."""
    rng, expected = random.Random(0), []
    (tmp_path / "data").mkdir()
    for file in range(12):
        start = rng.randrange(60)
        times = sorted(start + rng.randrange(40) for _ in range(rng.choice([0, 1, 9, 30])))
        timed = [(t * MS, udp(bytes(900), (CALLER[0], rng.randrange(9)))) for t in times]
        blocks = b"".join(build.enhanced(data, (START + t) // 1000) for t, data in timed)
        forms = capture(timed), build.section() + build.interface() + blocks
        content = rng.choice([bytes, gzip.compress])(rng.choice(forms))
        (tmp_path / "data" / f"{file:02}").write_bytes(content)
        expected += [(START + time, file, data) for time, data in timed]
    return tmp_path / "data", sorted(expected, key=lambda row: row[:2])


def test_merged_packets_come_by_time_then_by_file(scattered):
    folder, expected = scattered
    options = {"fields": FIELDS, "merge": True}
    assert rows(read_on_both_sides("PcapDataset", folder, 7, **options)[0]) == expected
    assert rows(tfe.numpy.PcapDataset(folder, 7, shard=(1, 3), **options)) == expected[1::3]


def test_a_merge_resumes_at_every_batch(scattered, tmp_path):
    folder, expected = scattered
    dataset = tfe.numpy.PcapDataset(folder, 3, fields=FIELDS, merge=True)
    iterator = iter(dataset)
    for done in range(0, len(expected), 3):
        restored = iter(dataset)
        restored.set_state(iterator.get_state())
        assert rows(restored) == expected[done:]
        next(iterator)
    flows = tfe.FlowDataset(folder, 2, merge=True, idle_timeout=0.004)
    iterator = iter(flows)
    first = [next(iterator) for _ in range(5)]
    resumed = [*first, *save_and_restore(iterator, flows, tmp_path)]
    assert flat(resumed, "bidirectional_packets") == flat(flows, "bidirectional_packets")
    assert sum(flat(resumed, "bidirectional_packets")) == len(expected)


def test_a_merge_names_damaged_files_and_reads_the_rest(taps):
    (taps / "a").write_bytes((taps / "a").read_bytes()[:-1])
    (taps / "c").write_bytes(b"no capture")
    packets, report = read_on_both_sides("PcapDataset", taps, merge=True, on_error="skip")
    assert (len(packets), report.skipped) == (9, 2)
    assert all(f"{taps}/{name}" in "".join(report.messages) for name in "ac")


def test_only_files_that_overlap_are_open(tmp_path):
    for i in range(300):
        (tmp_path / str(i)).write_bytes(capture((t * MS, tcp()) for t in (i, i + 2)))
    code = """
import resource, sys, tensorflow_ext as tfe
resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
(times, _), = tfe.numpy.PcapDataset(sys.argv[1], 1000, merge=True)
print(len(times), list(times) == sorted(times))
"""
    assert python(code, tmp_path).stdout.split() == ["600", "True"]


def test_what_cannot_be_merged_is_refused(taps):
    with pytest.raises(ValueError, match="per_file=True keeps them apart"):
        tfe.FlowDataset(taps, merge=True, per_file=True)
    os.mkfifo(taps / "fifo")
    with pytest.raises(tfe.DataError, match="merge=True needs files"):
        list(tfe.numpy.PcapDataset([taps / "a", taps / "fifo"], merge=True))


def test_many_interfaces_are_saved_seldom_and_resume_exactly(tmp_path):
    blocks = (build.interface() + build.enhanced(b"x", i, i) for i in range(20000))
    (tmp_path / "f").write_bytes(build.section() + b"".join(blocks))
    dataset = tfe.numpy.PcapDataset(tmp_path / "f", 32, fields=["interface"])
    iterator, sizes = iter(dataset), set()
    for _ in range(600):
        next(iterator)
        sizes.add(len(state := iterator.get_state()))
    # Each snapshot is larger than the last. One for each batch would take quadratic time.
    assert len(sizes) < 60
    iterator = iter(dataset)
    iterator.set_state(state)
    assert np.concatenate([b["interface"] for b in iterator]).tolist() == list(range(19200, 20000))
