"""Who is speaking, how well the packets arrive, and both sides of a call together."""

import functools
import itertools
import random
import struct
import wave

import numpy as np
import pytest

import tensorflow_ext as tfe
from call_builders import (
    ANN,
    BOB,
    agreed,
    answered,
    by_time,
    dialog,
    encode,
    joined,
    packed,
    read_capture,
    resumed,
    sdp,
    sent,
    tone,
)
from tensorflow_ext._src.cli.main import main
from traffic_builders import CALLEE, CALLER, MS, START, capture, key_press, noise, rtp, talk

NAMES = ["call_id", "from_uri", "side", "to_uri"]
COUNTS = ["jitter_ms", "lost_packets", "packets"]


@pytest.fixture
def read(tmp_path):
    return functools.partial(read_capture, tmp_path)


def values(elements):
    return [tuple(value.item() for value in element.values()) for element in elements]


def test_sip_names_the_parties_and_sides(read):
    talking = answered(talk(noise(480))), sent(talk(noise(480)), MS)
    ann, bob = b"sip:ann@example.com", b"sip:bob@example.net"
    streams, _ = read(by_time(agreed(), *talking), fields=NAMES)
    assert values(streams) == [(b"one", ann, 1, bob), (b"one", ann, 0, bob)]
    assert values(read(by_time(*talking), fields=NAMES)[0]) == [(b"", b"", -1, b"")] * 2
    within = dialog(sdp(CALLEE), sdp(CALLER), cseq="7 INVITE", parties=(BOB, ANN))
    assert values(read(by_time(within, *talking), fields=["side"])[0]) == [(-1,), (-1,)]


def test_calls_that_share_a_port_or_follow_each_other_on_one(read):
    other = (CALLER[0], 5006)
    packets = talk(noise(1600))
    timed = by_time(
        agreed(),
        sent(packets),
        [(50 * MS, frame) for _, frame in agreed(ends=(other, CALLEE), call="two")],
        sent(packets, 60 * MS, ends=(other, CALLEE)),
        [(300 * MS, frame) for _, frame in agreed(call="three")],
        sent(packets, 310 * MS),
    )
    streams, _ = read(timed, fields=["call_id", "packets"])
    assert values(streams) == [(b"one", 10), (b"two", 10), (b"three", 10)]


@pytest.mark.parametrize("seed", range(5))
def test_loss_and_jitter_follow_rfc_3550(read, seed):
    rng = random.Random(seed)
    arrivals = sorted(
        ((i + 100 * (i > 50)) * 20 * MS + rng.randrange(45 * MS), i)
        for i in range(100)
        for _ in range(1 if i in (0, 99) else rng.choice([0, 1, 1, 1, 1, 1, 2]))
    )
    timed, transits = [], []
    for time, i in arrivals:
        timestamp = 160 * (i + 100 * (i > 50))
        if 30 <= i < 35:
            timed += sent([rtp(key_press("1", 160 * (i - 29)), 65500 + i, 4800, 101)], time)
        else:
            timed += sent([rtp(noise(160, i), 65500 + i, timestamp)], time)
            transits.append(time / MS - timestamp / 8)
    jitter = [0]
    for change in np.abs(np.diff(transits)):
        jitter.append(jitter[-1] + (change - jitter[-1]) / 16)
    streams, _ = read(agreed() + timed, fields=COUNTS)
    assert values(streams) == [(pytest.approx(max(jitter)), 100 - len(timed), len(timed))]


def test_the_figures_of_a_real_call_are_tsharks(corpus):
    streams = tfe.numpy.RtpAudioDataset(corpus / "calls/wireshark_SIP_DTMF2.pcap", fields=COUNTS)
    pressing, lossy = sorted(values(streams))
    assert (lossy, pressing[1:]) == ((pytest.approx(0.019, abs=5e-4), 2, 665), (0, 666))


def mono(read, packets, **options):
    return read(sent(packets), **options)[0][0]["audio"]


@pytest.mark.parametrize("chunk_ms", [None, 20, 130])
@pytest.mark.parametrize("with_sip", [True, False])
def test_the_sides_are_aligned_by_capture_time(read, tmp_path, with_sip, chunk_ms):
    caller, callee = talk(noise(160 * 100, 1), 5, 999), talk(noise(160 * 150, 2), 77, 2**31, ssrc=9)
    expected = np.zeros((160 * 175 + 40, 2), np.int16)
    expected[160 * 75 + 40 :, 0], expected[: 160 * 150, 1] = mono(read, caller), mono(read, callee)
    press = answered([rtp(key_press("4", 160, True), 227, 2**31 + 160 * 150, 101, 9)], 3000 * MS)
    timed = by_time(agreed() * with_sip, sent(caller, 1505 * MS), answered(callee), press)
    fields = ["audio", "received", "dtmf", "start_ns", "src_port", "packets"]
    options = {"per_call": True, "chunk_ms": chunk_ms, "fields": fields}
    chunks, report = read(timed, **options)
    np.testing.assert_array_equal(joined(chunks), expected if with_sip else expected[:, ::-1])
    assert sorted(joined(chunks, "received").sum(0)) == [160 * 100, 160 * 150]
    assert [c["start_ns"] - START for c in chunks] == [
        i * (chunk_ms or 0) * MS for i in range(len(chunks))
    ]
    assert {int(c["src_port"]) for c in chunks} == {CALLER[1] if with_sip else CALLEE[1]}
    assert (b"".join(c["dtmf"].item() for c in chunks), chunks[-1]["packets"]) == (b"4", 251)
    assert report.messages == []
    if chunk_ms != 20:
        np.testing.assert_equal(resumed(tmp_path / "call.pcap", **options), chunks)


@pytest.mark.parametrize("chunk_ms", [None, 100])
def test_a_call_has_the_higher_rate(read, chunk_ms):
    narrow, wide = talk(noise(8000)), packed(encode("g722", tone(1, 16000), 16000), 160, 9)
    expected = [mono(read, packets, sample_rate=16000) for packets in (narrow, wide)]
    chunks, _ = read(
        by_time(agreed(), sent(narrow), answered(wide)), per_call=True, chunk_ms=chunk_ms
    )
    assert {int(chunk["sample_rate"]) for chunk in chunks} == {16000}
    np.testing.assert_array_equal(joined(chunks).T, expected)


@pytest.mark.parametrize("chunk_ms", [None, 100])
def test_a_hold_and_a_new_ssrc_keep_the_sides_aligned(read, chunk_ms):
    codes = noise(160 * 20)
    held = sent(talk(codes)) + sent(talk(codes, 20, 160 * 20), 5000 * MS)
    renewed = answered(talk(codes)) + answered(talk(codes, ssrc=2), 5000 * MS)
    chunks, _ = read(by_time(agreed(), held, renewed), per_call=True, chunk_ms=chunk_ms)
    audio = joined(chunks)
    assert (audio.shape, joined(chunks, "received").sum()) == ((8 * 5400, 2), 4 * len(codes))
    np.testing.assert_array_equal(audio[:, 0], audio[:, 1])


@pytest.mark.parametrize("chunk_ms", [None, 1000])
def test_a_long_silence_is_not_filled_in(read, chunk_ms):
    years = 10**17
    timed = sent(talk(noise(480))) + answered(talk(noise(480)), years)
    chunks, _ = read(timed, per_call=True, chunk_ms=chunk_ms, idle_timeout=None)
    assert [(c["start_ns"] - START, c["received"].sum()) for c in chunks] == [
        (0, 480),
        (years, 480),
    ]


def three_calls():
    timed = []
    for number in range(3):
        ends = (CALLER[0], 5000 + 2 * number), (CALLEE[0], 6000 + 2 * number)
        packets = talk(noise(160 * (10 + number), number))
        timed += agreed(ends=ends, call=str(number))
        timed += sent(packets, ends=ends) + sent(packets, ends=ends[::-1])
    return by_time(timed)


def test_calls_are_batched_and_dealt_whole(read):
    (batch,), _ = read(three_calls(), per_call=True, batch_size=4)
    assert batch["audio"].values.shape == (160 * 33, 2)
    assert np.diff(batch["received"].row_splits).tolist() == [1600, 1760, 1920]
    for index in range(2):
        calls, _ = read(
            three_calls(), per_call=True, shard=(index, 2), fields=["call_id", "packets"]
        )
        assert values(calls) == [(b"%d" % n, 20 + 2 * n) for n in range(index, 3, 2)]


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = CRC_TABLE[(crc ^ byte) & 255] ^ crc >> 8
    return crc ^ 0xFFFFFFFF


CRC_TABLE = [
    functools.reduce(lambda c, _: c >> 1 ^ 0x82F63B78 * (c & 1), range(8), i) for i in range(256)
]


@pytest.mark.parametrize("options", [{}, {"per_call": True}])
def test_changed_state_is_refused_or_harmless(tmp_path, options):
    packets = [*talk(noise(16 * 12), samples=16), rtp(key_press("1", 16), 12, 192, 101)]
    (tmp_path / "f").write_bytes(capture(by_time(agreed(), sent(packets), answered(packets))))
    dataset = tfe.numpy.RtpAudioDataset(tmp_path / "f", chunk_ms=5, max_gap_ms=50, **options)
    iterator = iter(dataset)
    next(iterator)
    state = iterator.get_state()[:-4]

    def rows_after(changed):
        iterator.set_state(changed + struct.pack("<I", crc32c(changed)))
        return sum(1 for _ in itertools.islice(iterator, 200_000))

    with pytest.raises(tfe.DamagedDataError, match="checkpoint is damaged"):
        rows_after(state.replace(struct.pack("<III", 8000, 1, 1), struct.pack("<III", 0, 1, 1)))
    rng, outcomes = random.Random(0), set()
    for _ in range(120):
        at = rng.randrange(state.index(b"\xff" * 8 + b"\2\0\0\0"), len(state) - 8)
        word = rng.choice([bytes(4), b"\xff" * 4, b"\x7f", b"\x80", rng.randbytes(8)])
        try:
            assert rows_after(state[:at] + word + state[at + len(word) :]) < 200_000
            outcomes.add("read")
        except tfe.DataError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_the_command_lists_calls_and_writes_wav_files(read, tmp_path, capsys):
    hostile = "<sip:../../\x1b[2J\u202e$(x)@example.com>"
    packets = talk(noise(1600))
    del packets[4]
    (call,), _ = read(
        by_time(agreed(parties=(hostile, BOB)), sent(packets), answered(packets)), per_call=True
    )
    folder = tmp_path / "out"
    assert main(["calls", str(tmp_path / "call.pcap"), "-o", str(folder)]) == 0
    printed = capsys.readouterr().out
    assert r"sip:../../\x1b[2J\u202e$(x)@example.com -> sip:bob@example.net" in printed
    assert "PCMU, 18 packets, 2 lost (10.0%)" in printed
    (path,) = folder.iterdir()
    assert path.name == "0001-20231114T221320Z-2J_x-bob.wav"
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getframerate()) == (2, 8000)
        assert file.readframes(10**6) == call["audio"].tobytes()
    assert main(["calls", str(tmp_path / "missing.pcap")]) == 2
    (tmp_path / "cut.pcap").write_bytes((tmp_path / "call.pcap").read_bytes()[:-9])
    assert main(["calls", str(tmp_path / "cut.pcap")]) == 1
    assert "17 packets" in capsys.readouterr().out
