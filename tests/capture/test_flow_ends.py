"""tcp_end, emit_after, and the headers and lengths of the first packets."""

import random

import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from flow_tables import assert_resumes_at_every_step, flows, flows_on_both_sides, written
from sides import steps
from tensorflow_ext import FlowEnd
from traffic_builders import CALLEE, CALLER, MS, fragments, tcp, udp

FLAGS = {"F": 1, "S": 2, "R": 4, "A": 16}
SECOND = 1000 * MS


def talk(script, source=CALLER):
    """Takes a word of flags for each packet: in capitals from the caller, else from the callee."""
    return [
        tcp(
            b"",
            *((source, CALLEE) if word.isupper() else (CALLEE, source)),
            sum(map(FLAGS.get, word.upper())),
        )
        for word in script.split()
    ]


def ends(path, read=flows, **options):
    found = read(path, fields=["bidirectional_packets", "end_reason"], **options)
    return [(row["bidirectional_packets"], row["end_reason"]) for row in found]


def busy(seed):
    rng = random.Random(seed)
    words = ["S", "sa", "A", "a", "A", "a", "FA", "fa", "r"]
    frames = [talk(rng.choice(words), (CALLER[0], rng.randrange(6)))[0] for _ in range(150)]
    frames += fragments(udp(bytes(90)), 32)
    rng.shuffle(frames)
    return [(i * 100 * MS, frame) for i, frame in enumerate(frames)]


@pytest.mark.parametrize(
    ("script", "expected", "stragglers"),
    [
        ("S sa A FA fa A", [(6, FlowEnd.CLOSED)], 0),
        ("S sa A FA a a fa a A fa A", [(9, FlowEnd.CLOSED)], 2),
        ("S sa A FA a A a", [(7, FlowEnd.END_OF_INPUT)], 0),
        ("A FA FA a fa FA", [(6, FlowEnd.END_OF_INPUT)], 0),
        ("S ra sa R S sa", [(2, FlowEnd.CLOSED), (2, FlowEnd.END_OF_INPUT)], 2),
        ("A FA fa S", [(3, FlowEnd.CLOSED), (1, FlowEnd.END_OF_INPUT)], 0),
    ],
)
def test_tcp_end(script, expected, stragglers, tmp_path):
    path = written(tmp_path, talk(script))
    assert ends(path, flows_on_both_sides, tcp_end=True) == expected
    assert ends(path) == [(len(script.split()), FlowEnd.END_OF_INPUT)]
    source = tfe.numpy.FlowDataset(path, tcp_end=True)
    assert len(list(source)) == len(expected)
    assert sum(source.report().undecoded.values()) == stragglers


def test_a_closed_flow_is_forgotten_after_the_idle_timeout(tmp_path):
    path = written(tmp_path, list(zip([0, SECOND, 20 * SECOND], talk("R A A"), strict=True)))
    assert ends(path, tcp_end=True, idle_timeout=10) == [
        (1, FlowEnd.CLOSED),
        (1, FlowEnd.END_OF_INPUT),
    ]


@pytest.mark.parametrize("options", [{}, {"tcp_end": True}, {"max_flows": 3}])
def test_emit_after_gives_each_flow_once_as_it_was_at_that_packet(options, tmp_path):
    path = written(tmp_path, busy(0))
    options |= {"first_packets": 3, "idle_timeout": 1, "active_timeout": 3}

    def summary(row):
        return row["bidirectional_first_seen_ms"], row["splt_ps"], row["splt_piat_ms"]

    early = flows_on_both_sides(path, emit_after=3, **options)
    assert sorted(map(summary, early)) == sorted(map(summary, flows(path, **options)))
    counts = {(row["bidirectional_packets"], row["end_reason"] == FlowEnd.EARLY) for row in early}
    assert counts == {(1, False), (2, False), (3, True)}


def test_asking_for_a_new_field_changes_no_other(tmp_path):
    path = written(tmp_path, busy(1))
    options = {
        "first_packets": 4,
        "first_bytes": 30,
        "idle_timeout": 1,
        "active_timeout": 3,
        "max_flows": 4,
    }
    for shard in (None, (1, 2)):
        detailed = flows(path, first_headers=8, shard=shard, **options)
        assert all(row.pop("first_headers") for row in detailed)
        assert detailed == flows(path, shard=shard, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"tcp_end": True},
        {"tcp_end": True, "emit_after": 2, "idle_timeout": 1},
        {"profile": "cicflowmeter", "active_timeout": 2},
        {"profile": "cicflowmeter", "active_timeout": 2, "emit_after": 2, "labels": "file"},
    ],
)
def test_flow_ends_survive_a_checkpoint_at_every_step(options, tmp_path):
    path = written(tmp_path, busy(2))
    assert_resumes_at_every_step(lambda: tfe.numpy.FlowDataset(path, 2, **options))
    other = iter(tfe.numpy.FlowDataset(path, 2))
    with pytest.raises(tfe.DataError):
        other.set_state(iter(tfe.numpy.FlowDataset(path, 2, **options)).get_state())


def test_tf_data_checkpoints_the_new_state(tmp_path):
    path = written(tmp_path, busy(3))
    options = {"tcp_end": True, "emit_after": 4, "fields": ["end_reason", "community_id"]}
    first, second = (iter(tfe.FlowDataset(path, 3, **options)) for _ in range(2))
    next(first)
    saved = tf.train.Checkpoint(iterator=first).write(str(tmp_path / "state"))
    tf.train.Checkpoint(iterator=second).read(saved).assert_consumed()
    assert list(steps(second)) == list(steps(first)) != []


def test_first_headers_and_lengths(tmp_path):
    frames = [tcp(b"hello"), tcp(), *fragments(udp(bytes(range(1, 25))), 16)[::-1]]
    options = {"first_packets": 3, "first_bytes": 12, "first_headers": 44, "start": "payload"}
    fields = ["first_headers", "first_lengths"]
    found = flows_on_both_sides(written(tmp_path, frames), fields=fields, mask=["ip"], **options)

    def headers(frame, size):
        return list((frame[14:26] + bytes(8) + frame[34:])[:size].ljust(44, b"\0"))

    assert found == [
        {
            "first_headers": [headers(frames[0], 40), headers(frames[1], 40), [0] * 44],
            "first_lengths": [5, 0, 0],
        },
        {
            "first_headers": [headers(frames[2], 20), headers(frames[3], 28), [0] * 44],
            "first_lengths": [12, 8, 0],
        },
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"emit_after": 0}, "emit_after must be at least 1"),
        ({"first_headers": 40}, "first_headers needs first_packets"),
        ({"profile": "zeek"}, "profile must be one of"),
        ({"profile": "cicflowmeter", "tcp_end": True}, "leave out tcp_end"),
    ],
)
def test_bad_arguments(options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        flows(written(tmp_path, [udp()]), **options)
