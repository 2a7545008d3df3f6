import csv
import datetime
import itertools
import statistics

import pytest
from scapy.layers.inet import ICMP, IP
from scapy.layers.inet6 import UDP, IPv6
from scapy.layers.l2 import Dot1Q

from flow_tables import flows, flows_on_both_sides, written
from scapy_packets import ether
from traffic_builders import CALLEE, CALLER, MS, START, address, tcp, udp

CIC = {"profile": "cicflowmeter"}
SECOND = 1000 * MS
# The columns in which CICFlowMeter has bugs, always or where it writes 0.
DIFFERENT = ("Flow ID", "Label", "Subflow", "Active", "Retrans")
DIFFERENT_IF_ZERO = ("Fwd Seg Size Min", "Bwd Seg Size Min", "FWD Init Win Bytes")


def test_the_columns_of_a_connection(tmp_path):
    times = [0, 10, 20, 30, 40, 50, 60, 6060, 6100, 6090]
    frames = [tcp(flags=2, seq=9), tcp(b"", CALLEE, CALLER, 0x12)]
    frames += [tcp(bytes(100), flags=0x18, seq=seq) for seq in (10, 110, 210, 210, 310)]
    frames += [
        tcp(bytes(7), CALLEE, CALLER, seq=1),
        tcp(flags=0x11, seq=410),
        tcp(b"", CALLEE, CALLER, 4),
    ]
    path = written(
        tmp_path, [(time * MS, frame) for time, frame in zip(times, frames, strict=True)]
    )
    (row,) = flows_on_both_sides(path, **CIC)
    gaps = [1000 * (b - a) for a, b in itertools.pairwise(times)]
    expected = {
        "Src Port": CALLER[1],
        "Timestamp": START // 1000,
        "Flow Duration": 6_090_000,
        "Total Fwd Packet": 7,
        "Total Bwd packets": 3,
        "Total Length of Fwd Packet": 500,
        "Bwd Packet Length Max": 7,
        "Packet Length Variance": statistics.variance([100] * 5 + [7, 0, 0, 0, 0]),
        "Flow Bytes/s": 507 / 6.09,
        "Flow IAT Std": statistics.stdev(gaps),
        "Flow IAT Min": -10_000,
        "Bwd IAT Total": 6_080_000,
        "Fwd PSH Flags": 5,
        "Bwd RST Flags": 1,
        "Fwd Header Length": 140,
        "Down/Up Ratio": 3 / 7,
        "Fwd Bytes/Bulk Avg": 500,
        "Fwd Packet/Bulk Avg": 5,
        "Fwd Bulk Rate Avg": 500 / 0.04,
        "Bwd Bulk Rate Avg": 0,
        "Subflow Fwd Bytes": 250,
        "Bwd Seg Size Min": 20,
        "Bwd Init Win Bytes": 512,
        "Fwd Act Data Pkts": 5,
        "Active Mean": 45_000,
        "Idle Max": 6_000_000,
        "ICMP Type": -1,
        "Fwd TCP Retrans. Count": 1,
        "Total TCP Retrans. Count": 1,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert row["Flow ID"] == b"192.0.2.1-192.0.2.2-5004-6004-6"
    assert (len(row), *list(row)[:3]) == (93, "Flow ID", "Src IP", "Src Port")


def chain(path, **options):
    """Returns each flow's source port, packets and seconds of connection."""
    return [
        (
            row["Src Port"],
            row["Total Fwd Packet"] + row["Total Bwd packets"],
            row["Total Connection Flow Time"] / 1e6,
        )
        for row in flows(path, **CIC, **options)
    ]


def test_a_flow_goes_on_behind_the_timeout(tmp_path):
    def conversation(build):
        timed = [(0, build()), *((t * SECOND, build(b"", CALLEE, CALLER)) for t in (120, 121, 500))]
        return written(tmp_path, timed)

    assert chain(conversation(udp)) == [(5004, 2, 120), (5004, 1, 121), (6004, 1, 0)]
    path = conversation(tcp)
    assert chain(path) == [(5004, 2, 120), (5004, 1, 121), (5004, 1, 500)]
    assert chain(path, active_timeout=1800) == [(5004, 4, 500)]
    assert chain(path, active_timeout=None, idle_timeout=300) == [(5004, 3, 121), (6004, 1, 0)]


def test_stragglers_join_a_closed_flow_until_a_syn(tmp_path):
    frames = [tcp(flags=2), tcp(flags=4), tcp(), tcp(flags=0x12)]
    assert chain(written(tmp_path, frames)) == [(5004, 3, 0.002), (6004, 1, 0)]


def test_flows_end_with_their_file_unless_merged(tmp_path):
    paths = [written(tmp_path, [(i * SECOND, tcp())], f"{i}.pcap") for i in range(2)]
    assert chain(paths) == [(5004, 1, 0)] * 2
    assert chain(paths, merge=True) == [(5004, 2, 1)]


def test_ipv6_vlans_and_icmp(tmp_path):
    six = IPv6(src="2001:db8::2", dst="2001:db8::1") / UDP(sport=1, dport=2) / b"abc"
    four = IP(src="10.0.0.1", dst="10.0.0.2")
    frames = [ether() / six, ether() / Dot1Q(vlan=4) / six]
    frames += [
        ether() / four / ICMP(type=kind, code=code) for kind, code in ((8, 0), (0, 0), (3, 1))
    ]
    found = flows(written(tmp_path, frames), **CIC)
    names = ["Total Fwd Packet", "Total Length of Fwd Packet", "ICMP Type"]
    assert sorted([address(row["Src IP"]), *map(row.get, names)] for row in found) == [
        ["10.0.0.1", 1, 0, 3],
        ["10.0.0.1", 2, 0, 8],
        ["2001:db8::2", 2, 6, -1],
    ]


def microseconds(text):
    whole, _, fraction = text.partition(".")
    moment = datetime.datetime.fromisoformat(whole + "+00:00")
    return int(moment.timestamp()) * 10**6 + int(fraction.ljust(6, "0"))


def test_the_corpus_equals_cicflowmeter(corpus):
    tables = sorted((corpus / "traffic" / "expected").glob("*.cicflowmeter.csv"))
    assert tables
    for table in tables:
        with table.open() as file:
            expected = [row for row in csv.DictReader(file) if row["Protocol"] in ("1", "6", "17")]
        found = {}
        for row in flows(corpus / "traffic" / table.name.removesuffix(".cicflowmeter.csv"), **CIC):
            assert list(row) == list(expected[0])[:-1]
            ends = address(row["Src IP"]), address(row["Dst IP"])
            if row["Protocol"] in (1, 6, 17) and ":" not in ends[0]:
                found[(*ends, row["Src Port"], row["Dst Port"], row["Timestamp"])] = row
        assert len(found) == len(expected), table.name
        for row in expected:
            key = row.pop("Src IP"), row.pop("Dst IP"), int(row["Src Port"]), int(row["Dst Port"])
            ours = found[(*key, microseconds(row.pop("Timestamp")))]
            required = {
                name: float(cell)
                for name, cell in row.items()
                if not any(part in name for part in DIFFERENT)
                and not (name in DIFFERENT_IF_ZERO and cell == "0")
            }
            assert {name: ours[name] for name in required} == pytest.approx(required, rel=1e-6), key
