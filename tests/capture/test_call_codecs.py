"""Codecs, resampling and SRTP, against PyAV and libsrtp."""

import base64
import functools
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from pylibsrtp import Policy, Session

import tensorflow_ext as tfe
from call_builders import (
    agreed,
    answered,
    by_time,
    decode,
    dialog,
    encode,
    flat,
    heard,
    joined,
    packed,
    read_capture,
    resample,
    resumed,
    sdp,
    sent,
    tone,
)
from sides import read_on_both_sides
from traffic_builders import CALLEE, CALLER, MS, capture, noise, rtp, talk

COUNT = 50
# By rtpmap: FFmpeg's name, the true rate, and the options of its encoder and decoder.
CODECS = {
    "G722/8000": ("g722", 16000, {}, {}),
    "opus/48000/2": ("libopus", 48000, {"b": 16000, "application": "voip"}, {}),
    "G729/8000": ("g729", 8000, None, {}),
    "GSM/8000": ("gsm", 8000, None, {}),
    "iLBC/8000": ("ilbc", 8000, None, {"block_align": 38}),
    **{
        f"{prefix}G726-{8 * bits}/8000": (
            name,
            8000,
            {"b": 8000 * bits},
            {"bits_per_coded_sample": bits},
        )
        for prefix, name in [("", "g726le"), ("AAL2-", "g726")]
        for bits in (2, 3, 4, 5)
    },
}
# PyAV cannot encode these, and any bits are a frame.
MADE_UP = {
    "g729": lambda i: noise(20, i),
    "gsm": lambda i: b"\xd5" + noise(32, i),
    "ilbc": lambda i: noise(37, i) + b"\0",
}


@pytest.fixture
def read(tmp_path):
    return functools.partial(read_capture, tmp_path)


def payloads_of(rtpmap, count=COUNT):
    name, rate, options, _ = CODECS[rtpmap]
    if options is None:
        return [MADE_UP[name](i) for i in range(count)]
    return encode(name, tone(count / 50, rate), rate, **options)


def samples_of(rtpmap, payloads):
    name, rate, _, options = CODECS[rtpmap]
    return decode(name, payloads, rate, **options)


def ticks_of(rtpmap):
    return int(rtpmap.split("/")[1]) // 50


@pytest.mark.parametrize("chunk_ms", [None, 30])
@pytest.mark.parametrize("rtpmap", CODECS)
def test_samples_are_pyavs_through_loss_disorder_and_copies(read, rtpmap, chunk_ms):
    rng = random.Random(rtpmap)
    payloads = payloads_of(rtpmap)
    packets = packed(payloads, ticks_of(rtpmap), sequence=65530, timestamp=2**32 - 1600)
    arrived = [i for i in range(COUNT) if i not in (7, 20, 21)]
    timed = [
        each
        for i in arrived
        for _ in range(rng.choice([1, 1, 2]))
        for each in sent([packets[i]], i * 20 * MS + rng.randrange(60 * MS))
    ]
    fields = ["audio", "received", "sample_rate", "codec"]
    chunks, report = read(
        by_time(agreed(f"rtpmap:96 {rtpmap}"), timed), chunk_ms=chunk_ms, fields=fields
    )
    rate, received = CODECS[rtpmap][1], joined(chunks, "received")
    assert (chunks[0]["sample_rate"], chunks[0]["codec"]) == (
        rate,
        rtpmap.split("/")[0].upper().encode(),
    )
    np.testing.assert_array_equal(received, np.isin(np.arange(rate) * 50 // rate, arrived))
    expected = samples_of(rtpmap, [payloads[i] for i in arrived])
    np.testing.assert_array_equal(joined(chunks)[received], expected)
    assert report.messages == []


def test_ilbc_of_30_ms_needs_no_parameter(read):
    payloads = [noise(49, i) + b"\0" for i in range(10)]
    (stream,), _ = read(sent(packed(payloads, 240)), payload_types={96: "iLBC/8000"})
    np.testing.assert_array_equal(stream["audio"], decode("ilbc", payloads, 8000, block_align=50))


def test_a_g729_silence_frame_does_not_take_the_speech_along(read):
    speech = payloads_of("G729/8000", 6)
    payloads = [*speech[:3], speech[3][:10] + b"\x12\x34", b"\x12\x34", speech[5]]
    (stream,), report = read(sent(packed(payloads, 160, 18)))
    assert stream["received"][::80].tolist() == [True] * 7 + [False] * 3 + [True] * 2
    expected = samples_of("G729/8000", [*speech[:3], speech[3][:10], speech[5]])
    np.testing.assert_array_equal(heard(stream), expected)
    assert report.messages == []


def octets(bits):
    return np.packbits(np.array(bits, np.uint8)).tobytes()


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize(
    ("rtpmap", "name", "sizes", "silence"),
    [
        ("AMR/8000", "amrnb", {0: 95, 4: 148, 7: 244, 8: 39, 15: 0}, 8),
        ("AMR-WB/16000", "amrwb", {0: 132, 4: 317, 7: 461, 9: 40, 15: 0}, 9),
    ],
)
def test_both_packings_of_amr(read, rtpmap, name, sizes, silence, aligned):
    rng = random.Random(0)
    types = [[7, 7], [0, 4], [4, silence], [15, 7], [0, 0]]
    payloads, stored = [], []
    for pair in types:
        frames = [[rng.getrandbits(1) for _ in range(sizes[kind])] for kind in pair]
        entries = [[i == 0, *map(int, f"{kind:04b}"), 1] for i, kind in enumerate(pair)]
        parts = [[1] * 4, *entries, *frames]
        payloads.append(b"".join(map(octets, parts)) if aligned else octets(flat(parts)))
        stored += [
            bytes([k << 3 | 4]) + octets(f) for k, f in zip(pair, frames, strict=True) if k < 8
        ]
    rate = ticks_of(rtpmap) * 50
    packets = sent(packed(payloads, rate // 25), step=40 * MS)
    described = agreed(f"fmtp:96 octet-align={aligned:d}", f"rtpmap:96 {rtpmap}")
    for timed, options in [(described + packets, {}), (packets, {"payload_types": {96: rtpmap}})]:
        (stream,), _ = read(timed, **options)
        assert stream["received"][:: rate // 50].tolist() == [k < 8 for k in flat(types)]
        np.testing.assert_array_equal(heard(stream), decode(name, stored, rate))


def test_a_payload_that_does_not_fit_its_codec_is_reported(read):
    payloads = payloads_of("GSM/8000", 6)
    payloads[2], payloads[4] = payloads[2][:-1], b"\0" + payloads[4][1:]
    (stream,), report = read(sent(packed(payloads, 160, 3)))
    assert np.flatnonzero(~stream["received"][::160]).tolist() == [2, 4]
    assert (report.undecoded, len(report.messages)) == ({"malformed GSM": 2}, 1)


@pytest.mark.parametrize("chunk_ms", [None, 7, 100])
@pytest.mark.parametrize(
    ("rate", "new_rate"), [(8000, 16000), (48000, 16000), (16000, 44100), (8000, 8000)]
)
def test_resampling_is_pyavs_whatever_the_chunks(read, tmp_path, rate, new_rate, chunk_ms):
    wave = tone(0.4, rate)
    packets = packed([part.astype(">i2").tobytes() for part in np.split(wave, 20)], rate // 50)
    options = {"sample_rate": new_rate, "chunk_ms": chunk_ms, "payload_types": {96: f"L16/{rate}"}}
    chunks, _ = read(sent(packets), **options)
    assert {int(chunk["sample_rate"]) for chunk in chunks} == {new_rate}
    assert joined(chunks, "received").all()
    np.testing.assert_array_equal(joined(chunks), resample(wave, rate, new_rate))
    np.testing.assert_equal(resumed(tmp_path / "call.pcap", **options), chunks)


@pytest.mark.parametrize("chunk_ms", [None, 60])
def test_a_change_of_codec_stays_one_element_at_one_rate(read, chunk_ms):
    order = ["G722/8000", "opus/48000/2", "G726-32/8000", "GSM/8000"]
    types, packets, timestamp, parts = dict(enumerate(order, 96)), [], 0, []
    for payload_type, rtpmap in types.items():
        payloads = payloads_of(rtpmap, 10)
        packets += packed(payloads, ticks_of(rtpmap), payload_type, len(packets), timestamp)
        timestamp += 10 * ticks_of(rtpmap)
        parts.append(samples_of(rtpmap, payloads))
    parts = [parts[0], parts[1], np.concatenate(parts[2:])]
    timed = sent(packets, step=21 * MS)
    streams, _ = read(timed, payload_types=types)
    np.testing.assert_equal([stream["audio"] for stream in streams], parts)
    chunks, report = read(timed, payload_types=types, sample_rate=16000, chunk_ms=chunk_ms)
    expected = [
        resample(p, rate, 16000) for p, rate in zip(parts, (16000, 48000, 8000), strict=True)
    ]
    np.testing.assert_array_equal(joined(chunks), np.concatenate(expected))
    assert (len(chunks), report.messages) == (14 if chunk_ms else 1, [])


@pytest.mark.parametrize("rtpmap", ["G722/8000", "opus/48000/2", "G726-32/8000"])
def test_a_restore_in_mid_call(read, tmp_path, rtpmap):
    packets = packed(payloads_of(rtpmap, 200), ticks_of(rtpmap))
    others = sent(talk(noise(480), ssrc=5), 1000 * MS)
    timed = by_time(agreed(f"rtpmap:96 {rtpmap}"), sent(packets), others)
    whole, _ = read(timed, idle_timeout=0.5)
    np.testing.assert_equal(resumed(tmp_path / "call.pcap", idle_timeout=0.5), whole)
    chunks = [c for c in resumed(tmp_path / "call.pcap", chunk_ms=200) if c["ssrc"] != 5]
    found, expected = joined(chunks).astype(float), whole[1]["audio"]
    exact = 2 * CODECS[rtpmap][1]
    np.testing.assert_array_equal(found[:exact], expected[:exact])
    assert np.std(found - expected) < np.std(expected) / 100


def test_without_ffmpeg_g711_works_and_the_rest_names_the_extra(tmp_path):
    both = sent(talk(noise(480))), answered(talk(noise(480), payload_type=9))
    (tmp_path / "f").write_bytes(capture(by_time(*both)))
    script = """
import tensorflow_ext.numpy as side
print([call["audio"].shape for call in side.RtpAudioDataset("f", per_call=True)])
for source, options in [(side.RtpAudioDataset, {"sample_rate": 16000}), (side.RtpVideoDataset, {})]:
    try:
        source("f", **options)
    except ValueError as error:
        print(error)
"""
    environment = os.environ | {
        "TFE_FFMPEG": str(tmp_path),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.startswith("[(480, 2)]")
    assert done.stdout.count("tensorflow-ext[media]") == 2
    assert '"G722/8000", which needs FFmpeg' in done.stderr


SUITES = {
    "AES_CM_128_HMAC_SHA1_80": (Policy.SRTP_PROFILE_AES128_CM_SHA1_80, 30),
    "AES_CM_128_HMAC_SHA1_32": (Policy.SRTP_PROFILE_AES128_CM_SHA1_32, 30),
    "AEAD_AES_128_GCM": (Policy.SRTP_PROFILE_AEAD_AES_128_GCM, 28),
    "AEAD_AES_256_GCM": (Policy.SRTP_PROFILE_AEAD_AES_256_GCM, 44),
}


def protect(packets, suite="AES_CM_128_HMAC_SHA1_80", seed=1):
    """Returns the packets as SRTP, and the key."""
    profile, size = SUITES[suite]
    key = noise(size, seed)
    session = Session(Policy(key, Policy.SSRC_ANY_OUTBOUND, srtp_profile=profile))
    return [session.protect(packet) for packet in packets], base64.b64encode(key).decode()


def secure_dialog(suite, keys, **options):
    lines = [f"crypto:1 {suite} inline:{key}|2^31" for key in keys]
    both = zip((CALLER, CALLEE), lines, strict=True)
    return dialog(*(sdp(end, line, transport="RTP/SAVP") for end, line in both), **options)


@pytest.mark.parametrize("in_sdp", [True, False])
@pytest.mark.parametrize("suite", SUITES)
def test_srtp_gives_the_plain_calls_samples_across_the_wrap(read, tmp_path, suite, in_sdp):
    plain = [talk(noise(160 * 30, side), 65526) for side in (0, 1)]
    extension = b"\xbe\xde\0\1abcd"
    plain[1] = [b"\xb0" + p[1:12] + extension + p[12:] + b"\0\0\0\4" for p in plain[1]]
    (out, back), keys = zip(*(protect(plain[side], suite, side) for side in (0, 1)), strict=True)
    out[9:11] = out[10], out[9]
    options = {"per_call": True, "chunk_ms": 100, "fields": ["audio", "received"]}
    expected, _ = read(by_time(sent(plain[0]), answered(plain[1])), **options)
    options["srtp_keys"] = None if in_sdp else ["B" * 40, *keys]
    signals = secure_dialog(suite, keys) if in_sdp else []
    chunks, report = read(by_time(signals, sent(out), answered(back)), **options)
    np.testing.assert_equal(chunks, expected)
    assert report.messages == []
    np.testing.assert_equal(resumed(tmp_path / "call.pcap", **options), expected)


def test_srtp_from_within_a_call_and_through_a_new_key(read):
    plain = talk(noise(160 * 20), 100, 1000)
    wraps = [rtp(b"", sequence, 0) for sequence in range(100, 3 * 2**16, 30000)]
    before, first = protect(wraps + plain[:10])
    after, second = protect(plain[10:], seed=2)
    (expected,), _ = read(sent(plain))
    (stream,), _ = read(sent(before[len(wraps) :] + after), srtp_keys=[first, second])
    np.testing.assert_equal(stream, expected)


@pytest.mark.parametrize("rtpmap", ["G722/8000", "opus/48000/2"])
def test_a_wrong_key_or_a_changed_packet_is_reported_without_the_key(read, rtpmap):
    packets, key = protect(packed(payloads_of(rtpmap, 10), ticks_of(rtpmap)))
    wrong, types = base64.b64encode(noise(30, 9)).decode(), {96: rtpmap}
    streams, report = read(sent(packets), srtp_keys=[wrong], payload_types=types)
    assert (streams, report.undecoded) == ([], {"SRTP that fails authentication": 10})
    assert wrong not in report.messages[0]
    packets[4] = packets[4][:20] + bytes([packets[4][20] ^ 1]) + packets[4][21:]
    (stream,), report = read(sent(packets), srtp_keys=[key], payload_types=types)
    assert stream["received"].reshape(10, -1).all(1).tolist() == [i != 4 for i in range(10)]
    assert report.undecoded == {"SRTP that fails authentication": 1}


@pytest.mark.parametrize("side", [tfe, tfe.numpy])
def test_a_key_is_in_no_message_or_repr(side, tmp_path):
    (tmp_path / "f").write_bytes(capture([]))
    for keys, error in [
        (["secret"], ValueError),
        ([("secret",)], TypeError),
        ({"secret": 1}, TypeError),
    ]:
        with pytest.raises(error, match="srtp_keys") as caught:
            side.RtpAudioDataset(tmp_path / "f", srtp_keys=keys)
        assert "secret" not in str(caught.value)
    assert "secret" not in repr(
        side.RtpAudioDataset(tmp_path / "f", srtp_keys=["secret" * 6 + "AAAA"])
    )


@pytest.mark.parametrize(
    ("name", "codec", "streams", "seconds"),
    [
        ("wireshark_g722", b"G722", 1, 8.5),
        ("wireshark_g726", b"G726-16", 8, 8.5),
        ("wireshark_g729a", b"G729", 1, 8.5),
        ("wireshark_gsm", b"GSM", 1, 8.5),
        ("wireshark_ilbc", b"ILBC", 1, 8.52),
        ("wireshark_opus", b"OPUS", 1, 8.5),
        ("ffmpeg_amr", b"AMR", 1, 3.96),
        ("ffmpeg_amr_wb", b"AMR-WB", 1, 3.96),
        ("ffmpeg_srtp_pcmu", b"PCMU", 1, 4),
    ],
)
def test_the_calls_of_the_corpus(corpus, name, codec, streams, seconds):
    fields = ["audio", "received", "sample_rate", "codec"]
    found, report = read_on_both_sides(
        "RtpAudioDataset", corpus / f"calls/{name}.pcap", fields=fields
    )
    assert (found[0]["codec"], report.messages) == (codec, [])
    assert [len(heard(s)) / s["sample_rate"] for s in found] == [seconds] * streams
    # Speech and a sawtooth are smooth, and what a wrong key or packing gives is not.
    assert all(np.corrcoef(s["audio"][1:], s["audio"][:-1])[0, 1] > 0.5 for s in found)
