import gzip
import json
import random
import statistics

import numpy as np
import pytest
import tensorflow as tf
from scapy.layers.inet import ICMP, IP, TCP, UDP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import ARP, Dot1Q
from scapy.layers.vxlan import VXLAN

import tensorflow_ext as tfe
from helpers import python, save_and_restore, until_error
from scapy_packets import LINKS, OUTER, OUTER6, A, ether
from traffic_builders import (
    CALLEE,
    CALLER,
    MS,
    START,
    address,
    capture,
    every,
    fragments,
    numbered_flows,
    record,
    rows,
    tcp,
    udp,
)

SECOND = 1000 * MS
End = tfe.FlowEnd


@pytest.fixture
def write(tmp_path):
    def write(timed_frames, name="f", **options):
        (tmp_path / name).write_bytes(capture(timed_frames, **options))
        return tmp_path / name

    return write


def table(path, *names, **options):
    found = rows(tfe.FlowDataset(path, fields=names, **options))
    return [tuple(flow[name].tolist() for name in names) for flow in found]


def from_port(port, payload=b""):
    return udp(payload, (CALLER[0], port))


def traffic(seed, flows=30, packets=600, step=3 * MS):
    rng = random.Random(seed)
    clients = [(f"10.0.{i % 3}.{i % 250 + 1}", 1024 + i) for i in range(flows)]
    time, timed = 0, []
    for _ in range(packets):
        time += rng.randrange(4) * step
        client = rng.choice(clients)
        ends = rng.choice([(client, CALLEE), (CALLEE, client)])
        payload = rng.randbytes(rng.randrange(300))
        flags = rng.getrandbits(8) | 0x10
        timed.append((time, tcp(payload, *ends, flags) if client[1] % 3 else udp(payload, *ends)))
    return timed


NFSTREAM = """
import json, sys
from nfstream import NFStreamer
found = []
for path, idle, active in json.loads(sys.argv[1]):
    flows = NFStreamer(path, statistical_analysis=True, splt_analysis=6, n_dissections=0,
                       n_meters=1, idle_timeout=idle, active_timeout=active)
    found.append([{key: getattr(flow, key) for key in flow.keys()} for flow in flows])
print(json.dumps(found))
"""


def assert_equal_to_nfstream(cases, tolerance_ms):
    cases = [(str(path), *timeouts) for path, *timeouts in cases]
    for (path, idle, active), theirs in zip(
        cases, json.loads(python(NFSTREAM, json.dumps(cases)).stdout), strict=True
    ):
        ours = rows(
            tfe.FlowDataset(path, idle_timeout=idle, active_timeout=active, first_packets=6)
        )
        for flow in ours:
            flow |= {name: address(flow[name]) for name in ("src_ip", "dst_ip")}

        def order(flow):
            identity = ("src_ip", "dst_ip", "src_port", "dst_port", "protocol", "vlan_id")
            return [flow[name] for name in (*identity, "bidirectional_first_seen_ms")]

        assert len(ours) == len(theirs) > 0, path
        for own, other in zip(sorted(ours, key=order), sorted(theirs, key=order), strict=True):
            for name in own.keys() - {"end_reason", "src_ip", "dst_ip"}:
                expected = json.loads(other[name]) if isinstance(other[name], str) else other[name]
                margin = tolerance_ms if name.endswith("_ms") else 0
                assert own[name] == pytest.approx(expected, rel=1e-13, abs=margin + 1e-9), (
                    path,
                    name,
                )
            assert order(own)[:2] == order(other)[:2]


def test_statistics_equal_nfstreams(write):
    ping = IP(**OUTER) / ICMP()
    others = [ether() / Dot1Q(vlan=5) / Dot1Q(vlan=6) / ping, ether() / Dot1Q(vlan=7) / ping]
    others += [ether() / IPv6(**OUTER6) / TCP(), ether() / ping]
    busy, slow = write(traffic(0), "busy"), write(traffic(1, step=40 * MS), "slow")
    assert_equal_to_nfstream(
        [(busy, 120, 1800), (slow, 3, 10), (write(every(MS, others * 2)), 120, 1800)], 0
    )


def test_statistics_of_the_corpus_equal_nfstreams(corpus):
    names = ["nfstream_google_ssl.pcap", "tfio_http.pcap", "pcpp_one_http_stream_fin.pcap"]
    names += ["sipp_g711a.pcap", "pcpp_gtp-u.pcap", "pcpp_raw_ip.pcap"]
    assert_equal_to_nfstream([(corpus / "captures" / name, 120, 1800) for name in names], 1)


@pytest.mark.parametrize("tunnels", ["inner", "outer"])
def test_the_flows_of_each_corpus_file_add_up_to_its_ip_packets(corpus, tunnels):
    for expected in (corpus / "captures" / "expected").iterdir():
        path = corpus / "captures" / expected.stem
        packets = sum(line.split("\t")[3] != "" for line in expected.read_text().splitlines()[1:])
        flows = tfe.FlowDataset(path, 1000, tunnels=tunnels, fields=["bidirectional_packets"])
        assert sum(np.sum(batch["bidirectional_packets"]) for batch in flows) == packets, path.name


def test_times_keep_their_fractions(write):
    (flow,) = rows(tfe.FlowDataset(write([(500, udp()), (100_500, udp())]), first_packets=3))
    assert flow["bidirectional_mean_piat_ms"] == flow["src2dst_duration_ms"] == 0.1
    assert flow["splt_piat_ms"].tolist() == [0, 0.1, -1]
    assert flow["src2dst_first_seen_ms"] == START // MS + 0.0005
    assert (flow["dst2src_first_seen_ms"], flow["dst2src_min_ps"]) == (0, 0)


def test_the_deviation_of_long_regular_gaps_is_exact(write):
    gaps = [100 * SECOND + i % 3 for i in range(15)]
    path = write((int(time), udp()) for time in np.cumsum([0, *gaps]))
    ((found,),) = table(path, "bidirectional_stddev_piat_ms")
    assert found == pytest.approx(statistics.stdev(gaps) / MS, rel=1e-14)


def test_the_first_packet_is_counted_once(write):
    names = ("bidirectional_packets", "src2dst_bytes", "src2dst_syn_packets", "splt_ps")
    assert table(write([(0, tcp(flags=2))]), *names, first_packets=2) == [(1, 54, 1, [54, -1])]


def test_a_syn_ack_stored_before_its_syn_leaves_the_client_as_source(write):
    timed = [(2 * MS, tcp(b"", CALLEE, CALLER, 0x12)), (MS, tcp(flags=2)), (3 * MS, tcp(b"x"))]
    (flow,) = rows(tfe.FlowDataset(write(timed), first_packets=3))
    assert (address(flow["src_ip"]), flow["src_port"], flow["src2dst_packets"]) == (*CALLER, 2)
    assert flow["splt_direction"].tolist() == [1, 0, 0]
    assert flow["splt_piat_ms"].tolist() == [0, 0, 1]
    assert (flow["bidirectional_min_piat_ms"], flow["bidirectional_duration_ms"]) == (0, 2)


@pytest.mark.parametrize("link", ["ethernet", "raw", "sll2"])
def test_flows_over_ipv6_raw_ip_and_sll2_appear(write, link):
    link_type, headers, *_ = LINKS[link]
    packets = [IPv6(**OUTER6) / UDP(sport=1, dport=2), IP(**OUTER) / TCP(sport=3, dport=4)]
    path = write(every(MS, [bytes(headers(ip)) + bytes(ip) for ip in packets]), link_type=link_type)
    assert table(path, "ip_version", "protocol", "dst_port") == [(6, 17, 2), (4, 6, 4)]


def test_a_tunnel_counts_as_its_content_where_that_is_ip(write):
    tunnel = ether() / IP(**OUTER) / UDP(sport=9, dport=4789) / VXLAN(flags=8)
    arp = ether() / ARP(hwsrc=A, psrc="10.0.0.1")
    path = write(every(MS, [tunnel / udp(), tunnel / arp, arp, udp()[:30]]))
    names = ("dst_port", "bidirectional_packets")
    assert table(path, *names) == [(6004, 1), (4789, 1), (0, 1)]
    assert table(path, *names, tunnels="outer") == [(4789, 2), (0, 1)]


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0], [1, 0, 2, 2]])
def test_fragments_join_their_flow_in_any_order(write, order):
    pieces = fragments(udp(bytes(100)), 40)
    frames = [pieces[i] for i in order]
    (flow,) = rows(tfe.FlowDataset(write(every(MS, frames)), first_packets=3, first_bytes=9))
    assert (flow["dst_port"], flow["src2dst_packets"]) == (6004, len(order))
    assert [row.tobytes() for row in flow["first_bytes"]] == [frame[14:23] for frame in frames[:3]]


def test_fragments_of_a_tunnel_join_the_inner_flow_and_orphans_are_counted(write):
    pieces = fragments(udp(b"\x08" + bytes(7) + tcp(bytes(99)), destination=(CALLEE[0], 4789)), 80)
    path = write(every(MS, pieces + fragments(udp(bytes(100)), 40, ident=8)[1:]))
    assert table(path, "protocol", "dst_port", "src2dst_packets") == [(6, 6004, 3), (17, 0, 2)]


def test_timeouts_end_flows_and_fin_does_not(write):
    timed = [(0, tcp(flags=0x11)), (SECOND, tcp()), (SECOND, from_port(1))]
    timed += [(t * SECOND, from_port(2)) for t in range(2, 14, 2)]
    names = ("src_port", "bidirectional_packets", "end_reason")
    assert table(write(timed), *names, idle_timeout=2.5, active_timeout=8) == [
        (5004, 2, End.IDLE),
        (1, 1, End.IDLE),
        (2, 4, End.ACTIVE),
        (2, 2, End.END_OF_INPUT),
    ]
    assert len(table(write(timed), *names, idle_timeout=None, active_timeout=float("inf"))) == 3


def test_at_max_flows_the_longest_idle_flow_is_evicted(write):
    path = write(every(MS, map(from_port, [1, 2, 1, 3, 2])))
    found = table(path, "src_port", "bidirectional_packets", "end_reason", max_flows=2)
    assert found == [(2, 1, End.EVICTED), (1, 2, End.EVICTED), (3, 1, 0), (2, 1, 0)]


def test_files_are_one_timeline_unless_per_file(write):
    files = [write([(0, udp())], "a"), write([], "b"), write([(MS, udp())], "c")]
    assert table(files, "bidirectional_packets") == [(2,)]
    assert table(files, "bidirectional_packets", per_file=True) == [(1,), (1,)]


def test_an_earlier_file_after_a_later_one_keeps_its_flows_whole(write):
    later = write([(9000 * SECOND, from_port(port)) for port in (1, 2)], "a")
    earlier = write([*every(MS, map(from_port, [3, 2, 3, 2, 3])), (500 * SECOND, udp())], "b")
    found = table([later, earlier], "src_port", "bidirectional_packets")
    assert sorted(found) == [(1, 1), (2, 1), (2, 2), (3, 3), (5004, 1)]


def test_first_bytes_are_what_packet_bytes_gives(write):
    frames = [tcp(b"hello"), tcp(bytes(range(90)), CALLEE, CALLER)]
    options = {"mask": ["ip", "ports"], "start": "link"}
    flows = tfe.FlowDataset(write(every(MS, frames)), 4, first_packets=3, first_bytes=70, **options)
    assert flows.element_spec["first_bytes"] == tf.TensorSpec([None, 3, 70], tf.uint8)
    expected, _ = tfe.packet_bytes([*frames, b""], length=70, **options)
    np.testing.assert_array_equal(next(iter(flows))["first_bytes"], [expected])


def test_shards_split_by_flow(write):
    path = write(traffic(2) + every(MS, fragments(udp(bytes(100)), 40)[::-1]))
    names = ("src_port", "dst_port", "bidirectional_bytes")
    shards = [table(path, *names, shard=(i, 3)) for i in range(3)]
    assert sorted(flow for shard in shards for flow in shard) == sorted(table(path, *names))
    assert min(map(len, shards)) >= 5


def test_open_flows_are_delivered_before_an_error_and_go_on_under_skip(write, capfd):
    cut, whole = write(every(MS, [udp()] * 3), "cut"), write([(9 * MS, udp())], "whole")
    cut.write_bytes(cut.read_bytes()[:-5])
    found, error = until_error(tfe.FlowDataset([cut, whole], 8))
    assert [batch["bidirectional_packets"].numpy().tolist() for batch in found] == [[2]]
    assert "cut: packet 3 at byte 140 is cut short" in error.message
    assert table([cut, whole], "bidirectional_packets", on_error="skip") == [(3,)]
    assert "packet 3 at byte 140" in capfd.readouterr().err


def results(iterator):
    while True:
        try:
            batch = next(iterator)
        except StopIteration:
            return
        except tf.errors.DataLossError:
            yield "error"
        else:
            yield {name: value.numpy().tolist() for name, value in batch.items()}


@pytest.mark.parametrize("per_file", [False, True])
def test_a_checkpoint_resumes_with_the_open_flows(write, tmp_path, per_file):
    timed = traffic(3, flows=12, packets=900, step=20 * MS)
    orphan = fragments(udp(bytes(100)), 40)
    files = [
        write([(0, orphan[1]), *timed[:500], (timed[499][0], orphan[0])], "a"),
        write(timed[500:], "b"),
    ]
    files[0].write_bytes(gzip.compress(files[0].read_bytes() + b"cut"))
    options = {"idle_timeout": 1, "first_packets": 2, "first_bytes": 8, "per_file": per_file}
    dataset = tfe.FlowDataset(files, 7, **options)
    expected = list(results(iter(dataset)))
    assert len(expected) > 8
    assert "error" in expected
    iterator, found = iter(dataset), []
    for _ in expected:
        found.append(next(results(iterator)))
        iterator = save_and_restore(iterator, dataset, tmp_path)
    assert found == expected
    assert list(iterator) == []
    with pytest.raises(tf.errors.FailedPreconditionError, match="another dataset"):
        save_and_restore(
            iterator, tfe.FlowDataset(files, 7, **options | {"idle_timeout": 2}), tmp_path
        )


def test_a_checkpoint_holds_the_open_flows_and_takes_another_batch_size(tmp_path):
    path = tmp_path / "f"
    path.write_bytes(content := numbered_flows(range(100)) + record(SECOND, bytes(4096)))
    iterator = iter(tfe.FlowDataset(path, 10))
    assert [int(next(iterator)["src_port"][0]) for _ in range(3)] == [0, 10, 20]
    # Only the ends, by which the file is recognised, can be read again.
    path.write_bytes(content[:256] + bytes(len(content) - 256 - 4096) + content[-4096:])
    restored = save_and_restore(iterator, tfe.FlowDataset(path, 64), tmp_path)
    assert [batch["src_port"].numpy().tolist() for batch in restored] == [
        [*range(30, 94)],
        [*range(94, 100)],
    ]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"idle_timeout": -1}, ValueError),
        ({"active_timeout": "1"}, TypeError),
        ({"first_bytes": 8}, ValueError),
        ({"first_packets": 1 << 20, "first_bytes": 100}, ValueError),
        ({"max_flows": 0}, ValueError),
        ({"fields": ["splt_ps"]}, ValueError),
        ({"mask": ["address"]}, ValueError),
        ({"max_wait_ms": 5, "drop_remainder": True}, ValueError),
    ],
)
def test_a_bad_argument_is_refused_at_the_call(write, arguments, error):
    with pytest.raises(error):
        tfe.FlowDataset(write([]), 4, **arguments)
