"""The fields from ClientHellos and DNS questions, and the Community ID."""

import csv
import itertools
import random

import pytest
from scapy.layers.inet import ICMP, IP, TCP, UDP
from scapy.layers.l2 import Ether

import tensorflow_ext as tfe
from flow_tables import (
    assert_resumes_at_every_step,
    flows,
    flows_on_both_sides,
    plain_rows,
    written,
)
from hello_builders import (
    QUIC_V1,
    QUIC_V2,
    crypto_frame,
    hello,
    hello_fields,
    initial,
    question,
    records,
    sized,
)
from traffic_builders import CALLEE, CALLER, address, fragments, tcp, udp

HELLO = ["server_name", "alpn", "ja3", "ja4"]
EMPTY = dict.fromkeys(HELLO, b"")
RESOLVER = (CALLEE[0], 53)


def pieces(data, rng, most=6):
    """Returns `(offset, bytes)` of overlapping and repeated pieces, in any order."""
    cuts = sorted({0, len(data), *rng.sample(range(len(data)), rng.randrange(most))})
    parts = [(a, data[a : b + rng.choice([0, 0, 9])]) for a, b in itertools.pairwise(cuts)]
    parts += rng.choices(parts, k=rng.randrange(3))
    return rng.sample(parts, len(parts))


def segments(data, rng, source, destination=CALLEE):
    first = rng.choice([7, 2**32 - 20])
    opening = [tcp(b"", source, destination, 0x02, first - 1)] * rng.randrange(2)
    parts = pieces(data, rng)
    return opening + [
        tcp(part, source, destination, 0x18, (first + at) % 2**32) for at, part in parts
    ]


def mixed(count, seed=0):
    """Returns interleaved flows of each kind, and the fields that each source port must give."""
    rng, queues, expected = random.Random(seed), [], {}
    for port in range(1000, 1000 + count):
        source, name = (CALLER[0], port), b"host%d.example" % port
        message = hello(name, padding=rng.choice([0, 1800]))
        if port % 4 == 0:
            queues.append(segments(records(message, rng.choice([3, 50, 16384])), rng, source))
            expected[port] = hello_fields(name) | {"dns_name": b""}
        elif port % 4 == 1:
            version = rng.choice([QUIC_V1, QUIC_V2])
            parts = enumerate(pieces(message, rng))
            packets = [initial(b"\1\0" + crypto_frame(*part), i, version) for i, part in parts]
            queues.append([udp(packet, source) for packet in packets])
            expected[port] = hello_fields(name, "q") | {"dns_name": b""}
        else:
            over_tcp = segments(sized(question(name)), rng, source, RESOLVER)
            queues.append(over_tcp if port % 2 else [udp(question(name), source, RESOLVER)])
            expected[port] = EMPTY | {"dns_name": name}
    turns = [iter(queue) for queue in queues]
    order = [i for i, queue in enumerate(queues) for _ in queue]
    return [next(turns[i]) for i in rng.sample(order, len(order))], expected


def test_messages_are_found_however_they_are_split_reordered_and_repeated(tmp_path):
    frames, expected = mixed(400)
    found = flows_on_both_sides(written(tmp_path, frames), fields=["src_port", "dns_name", *HELLO])
    assert {row.pop("src_port"): row for row in found} == expected


def test_names_survive_a_checkpoint_at_every_step(tmp_path):
    # Each extra flow is delivered at once, so that there is a step behind every packet.
    frames = [
        each
        for i, frame in enumerate(mixed(12)[0])
        for each in (frame, tcp(source=("10.0.0.1", i), flags=4))
    ]
    path = written(tmp_path, frames)
    options = {"first_packets": 2, "first_bytes": 9, "first_headers": 24, "tcp_end": True}
    fields = [*HELLO, "dns_name", "community_id", "file_index", "first_lengths", "first_headers"]
    assert_resumes_at_every_step(lambda: tfe.numpy.FlowDataset(path, fields=fields, **options))


def test_a_hello_may_come_byte_by_byte_or_behind_plain_text(tmp_path):
    data = records(hello())
    bytewise = [tcp(data[at : at + 1], seq=at) for at in range(len(data))]
    talk = [tcp(b"NOOP\r\n", seq=6 * i) for i in range(50)]
    starttls = [*talk, tcp(data[:70], seq=300), tcp(data[70:], seq=370)]
    second = [tcp(data), tcp(records(hello(b"later")), seq=len(data))]
    for frames in (bytewise, starttls, second):
        assert flows(written(tmp_path, frames), fields=HELLO) == [hello_fields()]


def test_quic_keeps_its_keys_until_a_retry_and_may_coalesce(tmp_path):
    message = hello(padding=900)
    front, back = crypto_frame(0, message[:500]), crypto_frame(500, message[500:])
    acknowledgement = bytes.fromhex("02 05 00 01 00 00 00")
    answer = udp(initial(b"\1", keys_from=b"no client", destination=b"client"), CALLEE, CALLER)
    answered = [
        udp(initial(front)),
        answer,
        udp(initial(acknowledgement + back, 1, destination=b"server")),
    ]
    retried = [udp(initial(crypto_frame(0, hello(b"old", padding=900)[:600])))]
    retried += [udp(initial(frame, keys_from=b"retry id")) for frame in (back, front)]
    for frames in (answered, retried, [udp(initial(front) + initial(back, 1))]):
        assert flows(written(tmp_path, frames), fields=HELLO) == [hello_fields(transport="q")]


def test_a_malformed_or_incomplete_message_gives_empty_strings(tmp_path):
    data, packet = records(hello()), initial(crypto_frame(0, hello()))
    cases = [
        [tcp(data[:-1])],
        [tcp(data[:70]), tcp(data[71:], seq=71)],
        [tcp(data[:-6] + b"\xff\xff" + data[-4:])],
        [
            tcp(records(hello(padding=65400))[at : at + 9000], seq=at)
            for at in range(0, 66000, 9000)
        ],
        [udp(packet[:-1] + bytes([packet[-1] ^ 1]))],
        [udp(question(b"cut.example")[:-1], destination=RESOLVER)],
        [udp(question(b"x")[:12] + b"\xc0\x0c\0\1\0\1", destination=RESOLVER)],
        [udp(question(b".".join([b"x" * 63] * 4)), destination=RESOLVER)],
        [udp(question(b"other.port"))],
    ]
    for frames in cases:
        found = flows(written(tmp_path, frames), fields=[*HELLO, "dns_name"])
        assert found == [EMPTY | {"dns_name": b""}]


def test_a_fragmented_answer_gives_its_question(tmp_path):
    frames = fragments(udp(question(b"big.example") + bytes(200), RESOLVER, CALLER), 96)
    found = flows(written(tmp_path, frames[::-1]), fields=["dns_name", "bidirectional_packets"])
    assert found == [{"dns_name": b"big.example", "bidirectional_packets": 3}]


def test_ja4_writes_an_unusual_alpn_in_hex(tmp_path):
    (row,) = flows(written(tmp_path, [tcp(records(hello(alpn=b"\xab0\xcd")))]), fields=HELLO)
    assert (row["alpn"], row["ja4"][:10]) == (b"\xab0\xcd", b"t13d0207ad")


def test_unfinished_hellos_are_capped_in_total_and_reported(tmp_path):
    data = records(hello(padding=60000))
    frames = [tcp(data[:60000], (CALLER[0], port)) for port in range(1200)]
    frames += [tcp(data[60000:], (CALLER[0], port), seq=60000) for port in (0, 1199)]
    source = tfe.numpy.FlowDataset(written(tmp_path, frames), 2000, fields=["src_port", "ja3"])
    found = plain_rows(source)
    assert (len(found), [row["src_port"] for row in found if row["ja3"]]) == (1200, [1199])
    assert ["more than 64 MiB" in line for line in source.report().messages] == [True]


def test_community_ids_are_those_of_the_specification(tmp_path):
    link = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
    cases = {
        b"1:LQU9qZlK+B5F3KDmev6m5PMibrg=": IP(src="128.232.110.120", dst="66.35.250.204")
        / TCP(sport=34855, dport=80),
        b"1:d/FP5EW3wiY1vCndhwleRRKHowQ=": IP(src="8.8.8.8", dst="192.168.1.52")
        / UDP(sport=53, dport=54585),
        b"1:X0snYXpgwiv9TZtqg64sgzUn6Dk=": IP(src="192.168.0.89", dst="192.168.0.1") / ICMP(type=8),
        b"1:KHlLkgoJW7ifUTyTSgyVfkFHzKw=": IP(src="10.1.12.1", dst="10.1.12.2", proto=46),
    }
    path = written(tmp_path, [bytes(link / packet) for packet in cases.values()])
    assert [row["community_id"] for row in flows(path, fields=["community_id"])] == list(cases)


def test_file_index_is_that_of_the_first_packet(tmp_path):
    other = udp(source=("10.0.0.1", 1))
    paths = [
        written(tmp_path, [(5, udp())], "a.pcap"),
        written(tmp_path, [(1, other), (9, udp())], "b.pcap"),
    ]
    for merge in (False, True):
        found = flows(paths, fields=["src_port", "file_index"], merge=merge)
        assert {row["src_port"]: row["file_index"] for row in found} == {CALLER[1]: 0, 1: 1}


def test_the_corpus_equals_tshark(corpus):
    tables = sorted((corpus / "traffic" / "expected").glob("*.flows.tsv"))
    assert tables
    for table in tables:
        with table.open() as file:
            expected = list(csv.DictReader(file, delimiter="\t"))
        path = corpus / "traffic" / table.name.removesuffix(".flows.tsv")
        options = {"idle_timeout": None, "active_timeout": None, "tunnels": "outer"}
        found = {}
        for row in flows(path, fields=list(expected[0]), **options):
            ends = {(address(row[f"{end}_ip"]), row[f"{end}_port"]) for end in ("src", "dst")}
            found[frozenset(ends), row["protocol"]] = row
        assert len(found) == len(expected), table.name
        for row in expected:
            ends = {(row[f"{end}_ip"], int(row[f"{end}_port"])) for end in ("src", "dst")}
            ours = found[frozenset(ends), int(row["protocol"])]
            assert ours["community_id"].decode() == row["community_id"].split("|")[0]
            assert ours["dns_name"].decode().lower() in row["dns_name"].lower().split("|")
            for name in HELLO:
                assert ours[name].decode() in row[name].split("|"), (table.name, row)


@pytest.mark.parametrize("field", ["first_lengths", "first_headers", "label"])
def test_a_field_needs_its_argument(field, tmp_path):
    with pytest.raises(ValueError, match="a field must be one of"):
        flows(written(tmp_path, [udp()]), fields=[field])
