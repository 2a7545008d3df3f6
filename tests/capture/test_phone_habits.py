"""Calls as phones really send them: holds, restarts, key presses, and what is not plain RTP."""

import functools
import random
import struct

import numpy as np
import pytest

from call_builders import (
    ANN,
    BOB,
    agreed,
    answered,
    by_time,
    dialog,
    flat,
    heard,
    joined,
    marked,
    message,
    read_capture,
    sdp,
    sent,
    signal,
)
from sides import read_on_both_sides
from traffic_builders import CALLEE, CALLER, MS, ethernet, key_press, noise, rtp, talk, tcp, udp

WAVE = np.frombuffer(noise(2 * 160 * 40), np.int16)
LINEAR = {"payload_types": {96: "L16/8000"}}
KEY = "crypto:1 AES_CM_128_HMAC_SHA1_80 inline:" + "A" * 40


@pytest.fixture
def read(tmp_path):
    return functools.partial(read_capture, tmp_path)


def linear(samples, sequence=0, timestamp=0, payload_type=96, **header):
    return [
        rtp(part.astype(">i2").tobytes(), sequence + i, timestamp + 160 * i, payload_type, **header)
        for i, part in enumerate(samples.reshape(-1, 160))
    ]


@pytest.mark.parametrize(
    ("name", "samples", "keys", "warning"),
    [
        ("srtp_avp_crypto", [], b"", "SRTP"),
        ("srtp_offered_plain_chosen", [480, 480], b"", None),
        ("zrtp_call", [240, 240], b"", "ZRTP"),
        ("rtp_hold", [960], b"", "jumps"),
        ("rtp_sequence_restart", [1600], b"", "jumps"),
        ("dtmf_repeated_end", [720], b"42", None),
        ("dtmf_long_press", [480], b"5", None),
        ("dtmf_moving_timestamp", [720], b"18", None),
        ("rtp_in_tzsp", [640], b"", None),
        ("rtp_over_tcp", [800], b"", None),
        ("rtsp_interleaved", [800], b"", None),
    ],
)
def test_the_shared_faults(corpus, name, samples, keys, warning):
    streams, report = read_on_both_sides("RtpAudioDataset", corpus.parent / f"faults/{name}.pcap")
    assert [len(heard(stream)) for stream in streams] == samples
    assert b"".join(stream["dtmf"].item() for stream in streams) == keys
    assert [warning in line for line in report.messages] == ([True] if warning else [])


@pytest.mark.parametrize("chunk_ms", [None, 20])
@pytest.mark.parametrize("pause_ms", [0, 5000])
@pytest.mark.parametrize("sequence", [1000, 1005, 0, 1020, 30000, 50000])
@pytest.mark.parametrize("timestamp", [16000, 16800, 16037, 19040, 0, 2**31])
def test_a_restart_loses_nothing_and_keeps_the_order(read, chunk_ms, pause_ms, sequence, timestamp):
    first, second = linear(WAVE[:3200], 1000, 16000), linear(WAVE[3200:], sequence, timestamp)
    timed = sent(first) + sent(second, (400 + pause_ms) * MS)
    fields = ["audio", "received", "lost_packets"]
    chunks, _ = read(timed, chunk_ms=chunk_ms, fields=fields, **LINEAR)
    np.testing.assert_array_equal(joined(chunks)[joined(chunks, "received")], WAVE)
    assert len(joined(chunks)) == len(WAVE) + 8 * pause_ms
    assert chunks[-1]["lost_packets"] == 0


def test_a_restart_from_zero_is_no_late_packet(read):
    packets = linear(WAVE[:3200], 200, 32000) + linear(WAVE[3200:])
    (stream,), _ = read(sent(packets), **LINEAR)
    np.testing.assert_array_equal(stream["audio"], WAVE)


def test_the_same_announcement_after_a_hold_is_no_copy(read):
    packets = linear(WAVE[:1600])
    (stream,), _ = read(sent(packets) + sent(packets, 3000 * MS), **LINEAR)
    np.testing.assert_array_equal(heard(stream), np.tile(WAVE[:1600], 2))


# For the ith packet of a press of seven: how far its timestamp has moved, and its duration.
HABITS = {
    "by the book": lambda i: (0, 160 * min(i + 1, 5)),
    "ends stamped anew": lambda i: (160 * max(i - 4, 0), 160 * min(i + 1, 5)),
    "moving timestamp": lambda i: (160 * min(i, 4), 160 * min(i + 1, 5)),
    "all stamped anew": lambda i: (160 * i, 160 * min(i + 1, 5)),
    "from duration zero": lambda i: (160 * min(i, 4), 160 * min(i, 4)),
    "short segments": lambda i: (320 * (min(i, 4) // 2), 160 * (min(i, 4) % 2 + 1)),
}


def presses(keys, habit, marks=(0,), spacing=1600, tail=b""):
    """Returns the packets of each press."""
    every_press = []
    for number, key in enumerate(keys):
        packets = []
        for i in range(7):
            moved, duration = HABITS[habit](i)
            payload = key_press(key, duration, ended=i >= 4) + tail
            packet = rtp(payload, 3 + 7 * number + i, 480 + spacing * number + moved, 101)
            packets.append(marked(packet) if i in marks else packet)
        every_press.append(packets)
    return every_press


def keys_of(read, packets):
    (stream,), _ = read(sent(talk(noise(480)) + packets), fields=["dtmf"])
    return stream["dtmf"].item().decode()


@pytest.mark.parametrize("marks", [(0,), ()])
@pytest.mark.parametrize("habit", HABITS)
def test_each_habit_gives_one_digit_for_a_press(read, habit, marks):
    every_press = presses("1100#1", habit, marks)
    assert keys_of(read, flat(every_press)) == "1100#1"
    for seed in range(4):
        rng = random.Random(seed)
        packets = []
        for press in every_press:
            kept = [
                p for i, p in enumerate(press) if i != rng.randrange(7) for _ in range(1 + seed % 2)
            ]
            at = rng.randrange(len(kept) - 1)
            kept[at : at + 2] = kept[at + 1], kept[at]
            packets += kept
        assert keys_of(read, packets) == "1100#1", seed


def test_odder_habits(read):
    book = functools.partial(presses, "550", "by the book")
    assert keys_of(read, flat(book(spacing=0))) == "550"
    assert keys_of(read, flat(book(marks=range(7)))) == "550"
    assert keys_of(read, flat(book(tail=bytes(8)))) == "550"
    assert keys_of(read, [packet for press in book() for packet in press[4:]]) == "550"
    assert keys_of(read, [packet for press in book() for packet in press[:4]]) == "550"


def test_events_in_one_packet_and_in_info_requests(read):
    both = rtp(key_press("7", 400, True) * 2 + bytes(4), 3, 480, 101)
    (stream,), _ = read(agreed("rtpmap:101 telephone-event/8000") + sent([*talk(noise(480)), both]))
    assert stream["dtmf"] == b"77"

    def info(cseq, body, time, parties=(ANN, BOB)):
        text = message("INFO", body, cseq=f"{cseq} INFO", parties=parties, kind="dtmf-relay")
        return signal(text, time * MS)

    requests = [info(2, "Signal=4\r\nDuration=160\r\n", 30), info(2, "Signal=4\r\n", 31)]
    requests += [info(2, "Signal=9\r\n", 50, (BOB, ANN)), info(3, "Signal= 11\r\n", 500)]
    talking = sent(talk(noise(800))), answered(talk(noise(800)))
    streams, _ = read(by_time(agreed(), requests, *talking), fields=["dtmf", "side"])
    assert {int(s["side"]): s["dtmf"].item() for s in streams} == {0: b"4#", 1: b"9"}


def protected(packets, tag=10):
    return [packet[:12] + noise(len(packet) - 12 + tag, i) for i, packet in enumerate(packets)]


@pytest.mark.parametrize("tag", [4, 10, 16])
@pytest.mark.parametrize("plain", [0, 5])
@pytest.mark.parametrize("payload_type", [0, 9])
def test_unannounced_srtp_is_known_by_its_tags(read, tag, plain, payload_type):
    packets = talk(noise(160 * 20), payload_type=payload_type)
    streams, report = read(sent(packets[:plain] + protected(packets[plain:], tag)))
    assert [len(s["audio"]) * 50 // s["sample_rate"] for s in streams] == ([plain] if plain else [])
    assert report.undecoded == {"SRTP": 20 - plain}
    assert len(report.messages) == 1


def test_a_size_that_only_looks_tagged_is_played(read):
    (stream,), report = read(sent(talk(noise(170 * 20 + 164), samples=170)))
    assert (len(heard(stream)), report.messages) == (170 * 20 + 164, [])


def zrtp(kind):
    return b"\x10\0\0\1ZRTP\0\0\0\1PZ\0\3" + kind + bytes(4)


@pytest.mark.parametrize(
    ("handshake", "name"),
    [
        ([zrtp(b"Hello   "), zrtp(b"Confirm1")], "ZRTP"),
        ([b"\x16\xfe\xfd" + bytes(40)], "DTLS-SRTP"),
        ([zrtp(b"Hello   ")] * 3, None),
        ([zrtp(b"Conf2ACK"), zrtp(b"GoClear "), zrtp(b"ClearACK")], None),
    ],
)
def test_a_key_exchange_ends_the_audio(read, handshake, name):
    packets = talk(noise(1600))
    timed = by_time(agreed(), sent(packets), answered(handshake, 81 * MS, MS))
    (stream,), report = read(timed)
    assert len(stream["audio"]) == (800 if name else 1600)
    assert report.undecoded == ({name: 5} if name else {})


@pytest.mark.parametrize(
    ("offer", "answer", "is_plain"),
    [
        (sdp(CALLER, KEY), sdp(CALLEE, KEY), False),
        (sdp(CALLER, KEY), sdp(CALLEE), True),
        (sdp(CALLER, "m=audio 5004 RTP/SAVP 0", KEY), sdp(CALLEE, "m=audio 0 RTP/SAVP 0"), True),
        (
            sdp(CALLER, "m=audio 5004 RTP/SAVP 0", KEY),
            sdp((CALLEE[0], 0), "m=audio 6004 RTP/SAVP 0", KEY),
            False,
        ),
    ],
    ids=["optional taken", "optional declined", "plain of two", "secure of two"],
)
def test_the_answer_decides_on_encryption(read, offer, answer, is_plain):
    packets = talk(noise(480))
    streams, report = read(by_time(dialog(offer, answer), sent(packets), answered(packets)))
    assert [len(stream["audio"]) for stream in streams] == [480, 480] * is_plain
    assert sum(report.undecoded.values()) == (0 if is_plain else 6)


@pytest.mark.parametrize("status", [488, 491, None])
def test_a_refused_offer_changes_nothing(read, status):
    again = {"cseq": "2 INVITE"}
    other = functools.partial(sdp, transport="RTP/SAVP")
    signals = [signal(message("INVITE", other(CALLER, "rtpmap:96 PCMA/8000"), **again), 90 * MS)]
    if status:
        signals.append(signal(message(status, other(CALLEE), **again), 200 * MS))
    timed = by_time(
        agreed("rtpmap:96 L16/8000"), signals, sent(linear(WAVE)), answered(linear(WAVE))
    )
    streams, report = read(timed)
    np.testing.assert_array_equal([stream["audio"] for stream in streams], [WAVE, WAVE])
    assert report.messages == []


def test_an_accepted_offer_changes_the_types(read):
    lines = "rtpmap:96 L16/16000"
    again = dialog(
        sdp(CALLEE, lines), sdp(CALLER, lines), 90 * MS, cseq="2 INVITE", parties=(BOB, ANN)
    )
    timed = by_time(agreed("rtpmap:96 L16/8000"), again, sent(linear(WAVE)))
    streams, _ = read(timed, fields=["sample_rate", "side", "from_uri"])
    assert [tuple(value.item() for value in s.values()) for s in streams] == [
        (b"sip:ann@example.com", rate, 0) for rate in (8000, 16000)
    ]


@pytest.mark.parametrize("port", [0, 6004, 7000])
def test_bundled_sections_share_their_types(read, port):
    lines = [
        "group:BUNDLE a v",
        "mid:a",
        "rtpmap:96 L16/8000",
        f"m=video {port} RTP/AVP 97",
        "mid:v",
    ]
    offer = sdp(
        ("0.0.0.0", 9), "candidate:1 1 udp 1 192.0.2.2 6004 typ host", *lines, "rtpmap:97 VP9/90000"
    )
    video = sent([rtp(b"video", i, 0, 97, ssrc=2) for i in range(3)])
    (stream,), report = read(by_time([signal(message("INVITE", offer))], video, sent(linear(WAVE))))
    np.testing.assert_array_equal(stream["audio"], WAVE)
    assert report.undecoded == {'RTP "VP9/90000"': 3}


@pytest.mark.parametrize("payload_type", [64, 72, 77, 95])
def test_types_in_the_range_of_rtcp(read, payload_type):
    packets = linear(WAVE, payload_type=payload_type)
    packets[0], packets[9] = marked(packets[0]), marked(packets[9])
    (stream,), _ = read(agreed(f"rtpmap:{payload_type} L16/8000") + sent(packets))
    np.testing.assert_array_equal(stream["audio"], WAVE)
    assert read(sent(packets))[1].undecoded == {f"RTP payload type {payload_type}": 38}


def segments(data, size, ends=(CALLER, CALLEE), start=2**32 - 900):
    syn = tcp(b"", *ends, flags=2, seq=start - 1)
    parts = range(0, len(data), size)
    return [syn] + [tcp(data[at : at + size], *ends, seq=(start + at) % 2**32) for at in parts]


def timed_frames(frames):
    return [(i * MS, frame) for i, frame in enumerate(frames)]


def framed(packets, prefix=b""):
    return b"".join(prefix + struct.pack("!H", len(packet)) + packet for packet in packets)


def disturbed(frames, seed):
    """Repeats some segments, and swaps some with the next. The SYN stays first."""
    rng = random.Random(seed)
    frames = frames[:1] + [frame for frame in frames[1:] for _ in range(rng.choice([1, 1, 2]))]
    for at in rng.sample(range(1, len(frames) - 1), len(frames) // 3):
        frames[at : at + 2] = frames[at + 1], frames[at]
    return frames


@pytest.mark.parametrize("size", [7, 141, 1400])
def test_rtp_over_tcp_through_disorder(read, size):
    report_packet = b"\x81\xc9\0\1" + bytes(4)
    frames = segments(framed([report_packet, *linear(WAVE)]), size)
    signals = agreed("rtpmap:96 L16/8000", transport="TCP/RTP/AVP")
    (stream,), report = read(signals + timed_frames(disturbed(frames, size)))
    np.testing.assert_array_equal(stream["audio"], WAVE)
    assert report.messages == []


@pytest.mark.parametrize("prefix", [b"", b"$\0"])
def test_a_missing_segment_costs_only_its_packets(read, prefix):
    frames = segments(framed(linear(WAVE), prefix), 500)
    (stream,), report = read(timed_frames(frames[1:5] + frames[6:]), **LINEAR)
    np.testing.assert_array_equal(stream["audio"], WAVE * stream["received"])
    assert np.flatnonzero(~stream["received"][::160]).tolist() == [5, 6, 7]
    assert report.undecoded == {"a gap in TCP": 1}


@pytest.mark.parametrize("size", [1, 5, 60])
def test_sip_over_tcp_in_any_pieces(read, size):
    text = message("OPTIONS") + b"\r\n\r\n" + message("INVITE", sdp(CALLEE, "rtpmap:96 L16/8000"))
    frames = disturbed(segments(text, size, (("192.0.2.9", 4000), (CALLEE[0], 5060))), size)
    (stream,), _ = read(timed_frames(frames) + sent(linear(WAVE), 2000 * MS))
    np.testing.assert_array_equal(stream["audio"], WAVE)


@pytest.mark.parametrize("interleaved", [True, False])
def test_rtsp_tells_tracks_with_one_type_apart(read, interleaved):
    client, server = (CALLEE[0], 4000), (CALLER[0], 554)
    lines = [
        "rtpmap:96 MP4V-ES/90000",
        "control:track1",
        "m=audio 0 RTP/AVP 96",
        "rtpmap:96 L16/8000",
    ]
    body = sdp((server[0], 0), *lines, "control:track12", kind="video")
    where = "RTP/AVP/TCP;interleaved=6-7" if interleaved else "RTP/AVP;client_port=6004-6005"
    described = f"RTSP/1.0 200 OK\r\nCSeq: 1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
    setup = f"SETUP rtsp://camera/live/track12 RTSP/1.0\r\nCSeq: 2\r\nTransport: {where}\r\n\r\n"
    rest = f"RTSP/1.0 200 OK\r\nCSeq: 2\r\nTransport: {where}\r\n\r\n".encode()
    packets = linear(WAVE)
    if interleaved:
        alive = b"RTSP/1.0 200 OK\r\nCSeq: 3\r\n\r\n"
        rest += framed(packets[:9], b"$\6") + alive + framed(packets[9:], b"$\6")
    frames = [tcp(described, server, client, seq=0), tcp(setup.encode(), client, server)]
    frames += segments(rest, 300, (server, client), len(described))[1:]
    (stream,), report = read(timed_frames(frames) + ([] if interleaved else sent(packets, 99 * MS)))
    np.testing.assert_array_equal(stream["audio"], WAVE)
    assert report.messages == []


@pytest.mark.parametrize(
    "wrap",
    [
        lambda p: struct.pack("!HH", 0x4001, len(p)) + p,
        lambda p: (
            struct.pack("!HHI12xHH8xHH", 0x17, len(p) + 16, 0x2112A442, 0x12, 8, 0x13, len(p)) + p
        ),
    ],
    ids=["channel", "indication"],
)
def test_rtp_through_a_turn_relay(read, wrap):
    (stream,), _ = read(sent(map(wrap, linear(WAVE))), **LINEAR)
    np.testing.assert_array_equal(stream["audio"], WAVE)


PORTS = struct.pack("!HH", CALLER[1], CALLEE[1])


@pytest.mark.parametrize(
    ("transport", "frame", "name"),
    [
        ("TCP/TLS/RTP/AVP", tcp(b"\x17\3\3" + noise(99)), "RTP over TLS"),
        ("DCCP/RTP/AVP", ethernet(33, PORTS + noise(99), CALLER[0], CALLEE[0]), "RTP over DCCP"),
        ("SCTP/RTP/AVP", ethernet(132, PORTS + noise(99), CALLER[0], CALLEE[0]), "RTP over SCTP"),
        ("RTP/AVP", tcp(b"\x17\3\3" + noise(99), CALLER, (CALLEE[0], 5061)), "SIP over TLS"),
        ("RTP/AVP", udp(noise(99), (CALLER[0], 4569), (CALLEE[0], 4569)), "IAX2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_transport_that_is_not_read_is_counted_and_named_once(read, transport, frame, name):
    streams, report = read(agreed(transport=transport) + timed_frames([frame] * 4))
    assert (streams, report.undecoded) == ([], {name: 4})
    assert [name in line for line in report.messages] == [True]


def test_other_tcp_is_neither_audio_nor_a_warning(read):
    frames = segments(noise(300_000), 100)
    streams, report = read(timed_frames(frames))
    assert (streams, report.undecoded, report.messages) == ([], {}, [])
