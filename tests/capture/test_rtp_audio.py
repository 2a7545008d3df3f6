import random
import struct
import warnings

import numpy as np
import pytest
import tensorflow as tf
from scapy.layers.inet import UDP
from scapy.layers.inet6 import IPv6
from scapy.utils import rdpcap

import tensorflow_ext as tfe
from helpers import save_and_restore
from scapy_packets import OUTER6, ether
from traffic_builders import (
    CALLEE,
    CALLER,
    MS,
    START,
    address,
    capture,
    every,
    fragments,
    invite,
    key_press,
    noise,
    rows,
    rtp,
    sip,
    talk,
    tcp,
    udp,
)

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)
    import audioop


def linear(codes, law=audioop.ulaw2lin):
    return np.frombuffer(law(codes, 2), np.int16)


@pytest.fixture
def read(tmp_path):
    def read(timed_frames, **options):
        (tmp_path / "f").write_bytes(capture(timed_frames))
        return rows(tfe.RtpAudioDataset(tmp_path / "f", **options))

    return read


def call(packets, *before):
    return [(-MS, frame) for frame in before] + every(20 * MS, map(udp, packets))


def joined(chunks, name="audio"):
    return np.concatenate([chunk[name] for chunk in chunks])


@pytest.mark.parametrize(("payload_type", "law"), [(0, audioop.ulaw2lin), (8, audioop.alaw2lin)])
def test_all_codes_decode_as_audioop_does(read, payload_type, law):
    codes = bytes(range(256)) * 2
    (stream,) = read(call(talk(codes, payload_type=payload_type, ssrc=0xFFFFFFFE)))
    np.testing.assert_array_equal(stream["audio"], linear(codes, law))
    assert stream["received"].tolist() == [True] * 512
    names = ("ssrc", "payload_type", "sample_rate", "start_ns", "dtmf")
    assert [stream[name] for name in names] == [0xFFFFFFFE, payload_type, 8000, START, b""]
    assert (address(stream["src_ip"]), stream["src_port"]) == CALLER
    assert (address(stream["dst_ip"]), stream["dst_port"]) == CALLEE


def test_the_calls_of_the_corpus(corpus):
    path = corpus / "captures" / "sipp_g711a.pcap"
    codes = b"".join(bytes(packet[UDP].payload)[12:] for packet in rdpcap(str(path)))
    (stream,) = rows(tfe.RtpAudioDataset(path))
    np.testing.assert_array_equal(stream["audio"], linear(codes, audioop.alaw2lin))
    for options in ({}, {"chunk_ms": 20}):
        found = rows(tfe.RtpAudioDataset(corpus / "captures" / "sipp_dtmf_2833_5.pcap", **options))
        assert [stream["dtmf"] for stream in found] == [b"5"]


def test_nothing_else_in_the_corpus_is_taken_for_audio(corpus):
    others = [path for path in (corpus / "captures").glob("*.*cap*") if "sipp" not in path.name]
    assert rows(tfe.RtpAudioDataset(others, per_file=True)) == []


@pytest.mark.parametrize("chunk_ms", [None, 20, 7])
@pytest.mark.parametrize("seed", range(12))
def test_loss_reordering_duplicates_and_wrap_around_are_sample_exact(read, seed, chunk_ms):
    rng = random.Random(seed)
    codes = noise(160 * 120, seed)
    packets = talk(codes, 2**16 - rng.randrange(100), 2**32 - rng.randrange(16000))
    arrived = np.array([i in (0, 119) or rng.random() > seed / 30 for i in range(120)])
    timed = [
        (i * 20 * MS + rng.randrange(90 * MS), udp(packets[i]))
        for i in np.flatnonzero(arrived).tolist()
        for _ in range(rng.choice([1, 1, 1, 2]))
    ]
    signalling = [(-MS, sip(invite(CALLEE)))] if seed % 2 else []
    chunks = read(signalling + sorted(timed), chunk_ms=chunk_ms)
    received = np.repeat(arrived, 160)
    np.testing.assert_array_equal(joined(chunks, "received"), received)
    np.testing.assert_array_equal(joined(chunks), linear(codes) * received)
    assert {len(chunk["audio"]) for chunk in chunks[:-1]} == ({8 * chunk_ms} if chunk_ms else set())
    starts = [chunk["start_ns"] - START - min(timed)[0] for chunk in chunks]
    assert starts == [i * (chunk_ms or 0) * MS for i in range(len(chunks))]


def test_a_whole_stream_takes_its_packets_in_any_order(read):
    codes = noise(160 * 250)
    packets = talk(codes) * 2
    random.Random(0).shuffle(packets)
    (stream,) = read(call(packets))
    np.testing.assert_array_equal(stream["audio"], linear(codes))


def test_a_packet_behind_its_chunk_is_reported(read, capfd):
    packets = talk(noise(160 * 30))
    packets.insert(15, packets.pop(5))
    assert np.flatnonzero(~joined(read(call(packets), chunk_ms=20), "received")).tolist() == [
        *range(800, 960)
    ]
    assert "0x00001234 from 192.0.2.1:5004 to 192.0.2.2:6004: 1 packets" in capfd.readouterr().err
    assert joined(read(call(packets), chunk_ms=20, reorder_ms=300), "received").all()


def test_a_pause_is_silence(read):
    timed = [*call(talk(noise(480))), (5060 * MS, udp(rtp(noise(160), 3, 40480)))]
    (stream,) = read(timed)
    assert stream["received"].tolist() == [True] * 480 + [False] * 40000 + [True] * 160


@pytest.mark.parametrize("timestamp", [2**31, 10**7, -(10**7), -160, 0])
@pytest.mark.parametrize("chunk_ms", [None, 20])
def test_a_timestamp_jump_loses_nothing_and_adds_no_silence(read, capfd, timestamp, chunk_ms):
    codes = noise(160 * 12)
    packets = talk(codes[:960]) + talk(codes[960:], 6, timestamp)
    np.testing.assert_array_equal(joined(read(call(packets), chunk_ms=chunk_ms)), linear(codes))
    assert "1 timestamp jumps" in capfd.readouterr().err


def test_a_packet_that_a_jump_has_overtaken_finds_its_place(read):
    codes = noise(160 * 12)
    packets = talk(codes[:960]) + talk(codes[960:], 6, 10**8)
    packets[5:7] = packets[6], packets[5]
    (stream,) = read(call(packets))
    np.testing.assert_array_equal(stream["audio"], linear(codes))


def test_a_sender_that_starts_again_is_not_taken_for_duplicates(read):
    first, second = noise(160 * 200), noise(160 * 50, 1)
    (stream,) = read(call(talk(first) + talk(second)))
    np.testing.assert_array_equal(stream["audio"], linear(first + second))


def test_the_silence_of_jumps_is_limited(read):
    timed = [*call(talk(noise(480))), (50_000 * MS, udp(rtp(noise(160), 3, 400_000)))]
    assert len(read(timed, max_gap_ms=1000)[0]["audio"]) == 480 + 8000 + 160
    leaps = talk(noise(480)) + [rtp(b"x", 3 + i, 400_000 * (i + 1)) for i in range(500)]
    assert len(read(call(leaps))[0]["audio"]) <= 8000 * (60 + 11)


def test_header_options_and_padding_are_not_audio(read):
    codes = noise(480)
    extras = bytes(8) + b"\xbe\xde\0\1" + bytes(4)
    packets = [b"\xb2" + p[1:12] + extras + p[12:] + b"\0\0\3" for p in talk(codes)]
    report = b"\x80\xc8\0\6" + bytes(4) + packets[0][8:12] + bytes(16)
    (stream,) = read(call([*packets, report, rtp(b"\x40", 3, 480, payload_type=13)]))
    np.testing.assert_array_equal(stream["audio"], linear(codes))


WAVE = np.frombuffer(noise(2 * 960), np.int16)
WIDE = [rtp(WAVE[i * 320 :][:320].astype(">i2").tobytes(), i, i * 320, 96) for i in range(3)]
OFFER = invite(CALLEE, "ptime:20", "rtpmap:96 l16/16000", "rtpmap:101 telephone-event/16000")


@pytest.mark.parametrize(
    "signalling",
    [
        [sip(OFFER)],
        [sip(invite(CALLER, "rtpmap:96 L16/16000/1", first_line="SIP/2.0 200 OK"))],
        [sip(invite(CALLEE, "rtpmap:96 opus/48000/2")), sip(OFFER)],
        [
            sip(
                OFFER.replace(b"\r\n", b"\n").replace(
                    b"c=IN IP4 192.0.2.2\n", b"c=IN IP4 10.0.0.1\n"
                )
                + b"c=IN IP4 192.0.2.2"
            )
        ],
        fragments(sip(OFFER), 64)[::-1],
        [tcp(OFFER[at : at + 50], seq=at) for at in (0, 50, 50, 75, 125, 175, 225)],
        [tcp(b"\r\n\r\n" + invite(CALLER) + OFFER)],
    ],
    ids=["offer", "sender", "renegotiated", "media address", "fragments", "tcp", "two messages"],
)
def test_sdp_names_a_dynamic_type(read, signalling):
    (stream,) = read(call(WIDE, *signalling))
    assert (stream["payload_type"], stream["sample_rate"]) == (96, 16000)
    np.testing.assert_array_equal(stream["audio"], WAVE)


def test_with_sdp_one_packet_is_a_stream_over_ipv6_too(read):
    frame = ether() / IPv6(**OUTER6) / UDP(sport=5004, dport=6004) / rtp(noise(160), 0, 0)
    assert read([(0, frame)]) == []
    (stream,) = read([(0, sip(invite((OUTER6["dst"], 6004)))), (0, frame)])
    assert (address(stream["dst_ip"]), len(stream["audio"])) == (OUTER6["dst"], 160)


def test_fragmented_stereo_is_put_together_and_averaged(read):
    pairs = np.frombuffer(noise(4 * 882 * 3), ">i2").reshape(3, 882, 2)
    packets = [udp(rtp(each.tobytes(), i, i * 882, 10)) for i, each in enumerate(pairs)]
    frames = [piece for i, frame in enumerate(packets) for piece in fragments(frame, 1480, i)]
    (stream,) = read(every(MS, frames))
    assert stream["sample_rate"] == 44100
    np.testing.assert_array_equal(stream["audio"], np.trunc(pairs.mean(axis=2)).ravel())


@pytest.mark.parametrize(
    ("timed", "warning"),
    [
        (
            call(talk(noise(480), payload_type=4)),
            'payload type 4 is left out, because it is "G723',
        ),
        (call(WIDE, sip(invite(CALLEE, "rtpmap:96 speex/16000"))), '"speex/16000"'),
        (call(WIDE), "payload_types= can name it"),
        (call(talk(noise(480)), sip(invite(CALLEE, transport="RTP/SAVP"))), "encrypted (SRTP)"),
    ],
    ids=["static", "dynamic", "unknown", "encrypted"],
)
def test_another_codec_is_named_in_one_warning(read, capfd, timed, warning):
    assert read(timed) == []
    assert capfd.readouterr().err.count(warning) == 1


def test_payload_types_stands_in_for_sdp(read):
    (stream,) = read(call(WIDE), payload_types={96: "L16/16000"})
    np.testing.assert_array_equal(stream["audio"], WAVE)


def test_a_change_of_law_goes_on_and_a_change_of_rate_starts_a_row(read):
    codes = noise(480)
    packets = talk(codes) + talk(codes, 3, 480, payload_type=8) + [rtp(bytes(20), 6, 960, 11)]
    narrow, wide = read(call(packets))
    np.testing.assert_array_equal(
        narrow["audio"], [*linear(codes), *linear(codes, audioop.alaw2lin)]
    )
    assert (wide["sample_rate"], len(wide["audio"])) == (44100, 10)


def press(key, sequence, timestamp):
    updates = [key_press(key, 160), key_press(key, 320), *[key_press(key, 480, True)] * 3]
    return [rtp(update, sequence + i, timestamp, 101) for i, update in enumerate(updates)]


def test_each_key_press_counts_once_in_the_chunk_where_it_starts(read):
    packets = talk(noise(480)) + press("1", 3, 480) + press("1", 8, 1280) + press("#", 13, 2080)
    packets += talk(noise(480), 18, 2880) + press("D", 21, 3360)
    packets[7], packets[8] = packets[8], packets[7]
    assert [stream["dtmf"] for stream in read(call(packets))] == [b"11#D"]
    chunks = read(call(packets), chunk_ms=100)
    assert [chunk["dtmf"] for chunk in chunks] == [b"1", b"1", b"#", b"", b"D"]


def test_a_long_press_counts_once(read):
    updates = [(0, 60000, False), (0, 65535, False), (65535, 160, False), (65535, 320, True)]
    packets = [rtp(key_press("7", d, e), i, t, 101) for i, (t, d, e) in enumerate(updates)]
    (stream,) = read(call(packets))
    assert (stream["dtmf"], len(stream["audio"])) == (b"7", 0)


def test_other_udp_is_not_a_stream(read, capfd):
    rng = random.Random(0)
    queries = [
        rng.randbytes(2) + struct.pack("!5H", 256, 1, 0, 0, 0) + b"\3www" for _ in range(2000)
    ]
    assert read(call(queries + [rng.randbytes(100) for _ in range(2000)])) == []
    assert "RTP" not in capfd.readouterr().err


def conference(streams=5, packets=60):
    return sorted(
        (ssrc * 150 * MS + time, udp(packet))
        for ssrc in range(streams)
        for time, packet in every(20 * MS, talk(noise(160 * (packets - ssrc), ssrc), ssrc=ssrc))
    )


def test_streams_are_told_apart_batched_and_sharded(tmp_path):
    (tmp_path / "f").write_bytes(capture(conference()))
    (batch,) = tfe.RtpAudioDataset(tmp_path / "f", 8)
    assert batch["audio"].to_list() == [linear(noise(160 * (60 - i), i)).tolist() for i in range(5)]
    assert batch["received"].row_lengths().numpy().tolist() == [160 * (60 - i) for i in range(5)]
    for index in range(2):
        chunks = rows(tfe.RtpAudioDataset(tmp_path / "f", chunk_ms=500, shard=(index, 2)))
        assert sorted(chunk["ssrc"] for chunk in chunks) == sorted([*range(index, 5, 2)] * 3)


def test_idle_and_surplus_streams_end(read, capfd):
    twice = call(talk(noise(480))) + [
        (2000 * MS + t, f) for t, f in call(talk(noise(480), 3, 16000))
    ]
    assert [len(stream["audio"]) for stream in read(twice, idle_timeout=1)] == [480, 480]
    assert len(read(conference(), max_streams=2)) > 5
    assert "more than max_streams=2" in capfd.readouterr().err


@pytest.mark.parametrize("chunk_ms", [None, 300])
def test_a_checkpoint_resumes_in_the_middle_of_calls(tmp_path, chunk_ms):
    timed = [(-MS, sip(OFFER)), *conference(), *((3000 * MS, udp(packet)) for packet in WIDE)]
    (tmp_path / "f").write_bytes(capture(timed))
    dataset = tfe.RtpAudioDataset(tmp_path / "f", chunk_ms=chunk_ms, idle_timeout=0.1)
    iterator = iter(dataset)
    for expected in rows(dataset):
        np.testing.assert_equal(tf.nest.map_structure(np.asarray, next(iterator)), expected)
        iterator = save_and_restore(iterator, dataset, tmp_path)
    assert expected["sample_rate"] == 16000
    assert list(iterator) == []


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"chunk_ms": 0}, ValueError),
        ({"reorder_ms": 0.5}, TypeError),
        ({"payload_types": {96: "speex/16000"}}, ValueError),
        ({"payload_types": {128: "L16/8000"}}, ValueError),
        ({"payload_types": ["L16/8000"]}, TypeError),
    ],
)
def test_a_bad_argument_is_refused_at_the_call(read, arguments, error):
    with pytest.raises(error):
        read([], **arguments)
