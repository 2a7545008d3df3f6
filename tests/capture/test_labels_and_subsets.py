import datetime
import gzip
import random

import pytest
import tensorflow as tf
from scapy.layers.inet6 import UDP, IPv6
from scapy.layers.l2 import ARP

import tensorflow_ext as tfe
from flow_tables import (
    assert_resumes_at_every_step,
    flows,
    flows_on_both_sides,
    plain_rows,
    written,
)
from scapy_packets import ether
from sides import read_on_both_sides
from tensorflow_ext import LabelRule
from traffic_builders import CALLEE, CALLER, MS, START, fragments, numbered_flows, tcp, udp

PARTS = [(0, 0.5), (0.5, 0.8), (0.8, 1)]


def packets(path, fields=("timestamp_ns",), **options):
    return plain_rows(tfe.numpy.PcapDataset(path, 64, fields=fields, **options))


def column(rows, name):
    return [row[name] for row in rows]


def test_files_are_classes_and_no_flow_spans_two(tmp_path):
    for name in ("web.pcap", "web.pcap1", "example.com.PCAPNG", "voice.raw"):
        written(tmp_path, [udp(), udp()], name)
    (tmp_path / "chat.pcap.gz").write_bytes(gzip.compress((tmp_path / "web.pcap").read_bytes()))
    for side in (tfe, tfe.numpy):
        names = side.FlowDataset(tmp_path, labels="file").class_names
        assert names == ["chat", "example.com", "voice", "web"]
    for merge in (False, True):
        found = flows_on_both_sides(
            tmp_path, labels="file", fields=["bidirectional_packets"], merge=merge
        )
        assert {row["label"]: row["bidirectional_packets"] for row in found} == {
            0: 2,
            1: 2,
            2: 2,
            3: 4,
        }
    assert column(packets(tmp_path, labels="file"), "label") == [0, 0, 1, 1, 2, 2, 3, 3, 3, 3]


def test_directories_are_classes_and_subfolders_are_searched(tmp_path):
    for name in ("train/web/1.pcap", "train/voice/1.pcap", "more/web/2.pcap", ".hidden/3.pcap"):
        written(tmp_path, [udp(), udp()], name)
    (tmp_path / "empty").mkdir()
    (tmp_path / "README.md").write_text("notes")
    batches, report = read_on_both_sides(
        "FlowDataset", tmp_path, 9, labels="directory", label="label", fields=["file_index"]
    )
    ((features, labels),) = batches
    assert sorted(zip(features["file_index"], labels, strict=True)) == [(0, 1), (1, 0)]
    assert (list(features), labels.dtype, list(report.messages)) == (["file_index"], "int32", [])
    source = tfe.PcapDataset(tmp_path / "t*", fields=["data"], labels="directory")
    assert source.class_names == ["voice", "web"]
    with pytest.raises(FileNotFoundError, match="holds no data file"):
        flows(tmp_path / "empty", labels="directory")


def test_the_first_rule_that_fits_in_either_direction_wins(tmp_path):
    six = bytes(ether() / IPv6(src="2001:db8::1", dst="2001:db8::2") / UDP(sport=1, dport=2))
    frames = [tcp(b"", CALLEE, CALLER), udp(), udp(source=("10.1.2.3", 1)), six]
    frames += [
        udp(source=("10.2.0.0", 1)),
        udp(source=("10.3.0.0", 1)),
        udp(source=("10.2.0.0", 1)),
    ]
    moment = datetime.datetime.fromtimestamp(
        START // 10**9, datetime.timezone(datetime.timedelta(hours=-3))
    )
    rules = [
        LabelRule("swapped", src=CALLER[0], src_port=CALLEE[1]),
        LabelRule("web", src=CALLER[0], dst_port=CALLEE[1], protocol="TCP"),
        LabelRule("inside", dst="::/0"),
        LabelRule("inside", src="10.1.0.0/16"),
        LabelRule("window", start=moment + datetime.timedelta(milliseconds=4), end=1700000000.005),
        LabelRule("late", protocol=17, src="10.0.0.0/8"),
    ]
    path = written(tmp_path, [*frames, ether() / ARP(hwsrc="02:00:00:00:00:01", psrc="10.1.0.1")])
    options = {"labels": rules, "fields": ["timestamp_ns"]}
    batches, report = read_on_both_sides("PcapDataset", path, 64, **options)
    assert column(plain_rows(batches), "label") == [1, -1, 2, 2, 3, 4, 4, -1]
    assert [line.count("'swapped'") for line in report.messages] == [1]
    source = tfe.numpy.FlowDataset(path, 64, labels=rules)
    assert source.class_names == ["swapped", "web", "inside", "window", "late"]
    assert column(plain_rows(source), "label") == [1, -1, 2, 2, 4, 3]
    assert sum("matches nothing" in line for line in source.report().messages) == 1


def test_a_rule_that_fits_another_shard_subset_or_file_is_not_warned_of(tmp_path):
    paths = [written(tmp_path, [udp(source=(CALLER[0], i))], f"{i}.pcap") for i in range(8)]
    options = {"labels": [LabelRule("a", src_port=i) for i in range(8)], "fields": ["src_port"]}
    options |= {"shard": (0, 2), "subset": (0, 0.5)}
    for source in (
        tfe.numpy.PcapDataset(paths, **options),
        tfe.numpy.FlowDataset(paths, per_file=True, **options),
    ):
        assert len(list(source)) < 8
        assert not source.report().messages


def traffic(folder):
    """Returns files whose flows each have one size of packet, but for their fragments."""
    rng, paths = random.Random(0), []
    for file in range(8):
        frames = [
            bytes(
                ether(src=f"02:00:00:00:01:{file:02}")
                / ARP(hwsrc="02:00:00:00:00:01", psrc="10.0.0.1")
            )
        ]
        for flow in range(15):
            source = (f"10.{file}.0.{flow % 5}", flow)
            frames += [
                udp(b"", source),
                udp(b"", CALLEE, source),
                *fragments(udp(bytes(40), source), 16, flow),
            ]
        frames.append(fragments(udp(bytes(40), (f"10.{file}.9.9", 1)), 16)[1])
        rng.shuffle(frames)
        timed = [((file * 100 + i) * MS, frame) for i, frame in enumerate(frames)]
        paths.append(written(folder, timed, f"{file}.pcap"))
    return paths


@pytest.mark.parametrize("by", ["flow", "hosts", "file"])
def test_subsets_are_disjoint_complete_and_the_same_for_packets_and_flows(by, tmp_path):
    paths, all_flows, all_times, groups = traffic(tmp_path), [], [], []
    fields = ["src_ip", "dst_ip", "src_port", "dst_port", "file_index", "bidirectional_bytes"]
    for subset in PARTS:
        options = {"subset": subset, "subset_by": by}
        found = flows_on_both_sides(paths, fields=fields, **options)
        chosen = packets(paths, ["timestamp_ns", "wire_length", "ip_version"], **options)
        on_ip = sum(row["wire_length"] for row in chosen if row["ip_version"] == 4)
        assert sum(column(found, "bidirectional_bytes")) == on_ip > 0
        shards = [row for i in range(3) for row in packets(paths, shard=(i, 3), **options)]
        assert sorted(column(shards, "timestamp_ns")) == sorted(column(chosen, "timestamp_ns"))
        all_flows += found
        all_times += column(chosen, "timestamp_ns")
        hosts = {frozenset([bytes(row["src_ip"]), bytes(row["dst_ip"])]) for row in found}
        groups.append(set(column(found, "file_index")) if by == "file" else hosts)
    assert sorted(map(repr, all_flows)) == sorted(map(repr, flows(paths, fields=fields)))
    assert sorted(all_times) == column(packets(paths), "timestamp_ns")
    assert (sum(map(len, groups)) == len(set.union(*groups))) == (by != "flow")


def test_a_subset_of_packets_resumes_with_fragments_waiting(tmp_path):
    paths = traffic(tmp_path)[:2]
    options = {
        "fields": ["data", "timestamp"],
        "subset": (0, 0.5),
        "labels": [LabelRule("a", src_port=3)],
    }
    assert_resumes_at_every_step(lambda: tfe.numpy.PcapDataset(paths, 2, **options))


def test_the_draws_never_change(tmp_path):
    """Users' splits depend on these. They are not to be updated."""
    (tmp_path / "ports.pcap").write_bytes(numbered_flows(range(24)))
    by_flow = flows(tmp_path / "ports.pcap", subset=(0, 0.5))
    paths = [written(tmp_path, [udp(source=(f"10.0.0.{i}", i))], f"{i}.pcap") for i in range(24)]
    by_hosts, by_file = (flows(paths, subset=(0, 0.5), subset_by=by) for by in ("hosts", "file"))
    assert [column(found, "src_port") for found in (by_flow, by_hosts, by_file)] == [
        [3, 5, 6, 9, 13, 14, 16, 17, 22, 23],
        [0, 2, 3, 9, 10, 11, 12, 13, 15, 16, 17, 19, 22, 23],
        [6, 7, 9, 10, 12, 13, 14, 15, 16, 19, 20, 21, 22],
    ]


def test_a_subset_has_its_share(tmp_path):
    (tmp_path / "ports.pcap").write_bytes(numbered_flows(range(5000)))
    found = flows(tmp_path / "ports.pcap", subset=(0.1, 0.3), fields=["src_port"])
    assert len(found) == pytest.approx(1000, abs=100)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda _: LabelRule("a", src="10.0.0.300"), "src must be an IP address"),
        (lambda _: LabelRule("a", dst_port=70000), "dst_port must be at most"),
        (lambda _: LabelRule("a", protocol="http"), "protocol must be one of"),
        (lambda _: LabelRule("a", start=datetime.datetime(2020, 1, 1)), "needs a time zone"),
        (lambda _: LabelRule("a", start=2, end=1), "ends before it starts"),
        (lambda path: tfe.PcapDataset(path, labels="file"), "need fields"),
        (lambda path: tfe.FlowDataset(path, labels="folder"), "labels must be one of"),
        (lambda path: tfe.FlowDataset(path, labels=["a"]), "a list of LabelRule"),
        (lambda path: tfe.FlowDataset(path, label="label"), "needs labels="),
        (lambda path: tfe.FlowDataset(path, subset_by="port"), "subset_by must be one of"),
        (
            lambda path: tf.data.Dataset.from_tensors(str(path)).flat_map(
                lambda name: tfe.FlowDataset(name, labels="file")
            ),
            "known now",
        ),
    ],
)
def test_bad_arguments(make, message, tmp_path):
    with pytest.raises((TypeError, ValueError), match=message):
        make(written(tmp_path, [udp()]))
