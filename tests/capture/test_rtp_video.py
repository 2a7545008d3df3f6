"""Frames of H.264 and VP8, against PyAV."""

import base64
import functools
import random

import numpy as np
import pytest

import tensorflow_ext as tfe
from call_builders import (
    agreed,
    by_time,
    decode_video,
    encode_video,
    flat,
    h264_payloads,
    read_capture,
    resumed,
    sent,
    units_of,
    video_packets,
    vp8_payloads,
)
from sides import read_on_both_sides
from traffic_builders import MS, START, noise, talk

COUNT = 25
X264 = "scenecut=0:slices={}:bframes={}:b-adapt=0:open-gop={}"
# The rtpmap, and FFmpeg's encoder with its options.
KINDS = {
    "h264": ("H264", "libx264", {"x264-params": X264.format(2, 0, 0)}),
    "b-frames": ("H264", "libx264", {"x264-params": X264.format(1, 2, 0)}),
    "recovery points": ("H264", "libx264", {"x264-params": X264.format(1, 2, 1)}),
    "vp8": ("VP8", "libvpx", {"keyint_min": "10", "auto-alt-ref": "0"}),
}


class Video:
    def __init__(self, kind, size=(48, 80)):
        self.name, encoder, options = KINDS[kind]
        self.frames = encode_video(encoder, COUNT, size, **options)
        self.payloads_of = h264_payloads if self.name == "H264" else vp8_payloads
        self.signals = agreed(f"rtpmap:96 {self.name}/90000", kind="video")

    def packets(self, **options):
        return video_packets(self.frames, self.payloads_of, **options)

    def pictures(self, **scaling):
        return decode_video(self.name.lower(), [frame for _, _, frame in self.frames], **scaling)


video_of = functools.cache(Video)


def timed(packets, start=0):
    return [t for i, own in enumerate(packets) for t in sent(own, start + i * 40 * MS, MS // 10)]


def column(rows, name):
    return [row[name].item() for row in rows]


@pytest.fixture
def read(tmp_path):
    return functools.partial(read_capture, tmp_path, name="RtpVideoDataset")


@pytest.mark.parametrize("kind", KINDS)
def test_frames_are_pyavs_through_disorder_copies_and_restores(read, tmp_path, kind):
    video, rng = video_of(kind), random.Random(0)
    first, *rest = timed(video.packets())
    late = [
        (t + rng.randrange(70 * MS), frame) for t, frame in rest for _ in range(rng.choice([1, 2]))
    ]
    rows, report = read(by_time(video.signals, [first], late))
    np.testing.assert_array_equal([row["frame"] for row in rows], video.pictures())
    assert column(rows, "timestamp_ns") == [START + i * 40 * MS for i in range(COUNT)]
    assert column(rows, "keyframe") == [key for _, key, _ in sorted(video.frames)]
    assert (column(rows, "complete"), report.messages) == ([True] * COUNT, [])
    np.testing.assert_equal(resumed(tmp_path / "call.pcap", "RtpVideoDataset"), rows)


@pytest.mark.parametrize("kind", ["h264", "vp8"])
@pytest.mark.parametrize(
    ("frame", "packet"), [(3, 0), (3, -1), (10, 0), (10, 2), (10, -1), (23, -1)]
)
def test_frames_are_not_complete_from_a_loss_to_the_next_keyframe(read, kind, frame, packet):
    video = video_of(kind)
    packets = video.packets()
    del packets[frame][packet]
    rows, report = read(video.signals + timed(packets))
    complete = {(r["timestamp_ns"] - START) // (40 * MS): r["frame"] for r in rows if r["complete"]}
    # The SDP or an earlier keyframe has the parameter sets too.
    damaged = (
        [] if (kind, frame, packet) == ("h264", 10, 0) else range(frame, frame // 10 * 10 + 10)
    )
    assert list(complete) == [i for i in range(COUNT) if i not in damaged]
    np.testing.assert_array_equal(
        list(complete.values()), np.array(video.pictures())[list(complete)]
    )
    assert report.undecoded["lost video packets"] == 1


@pytest.mark.parametrize("kind", ["h264", "vp8"])
def test_frames_before_the_first_keyframe_are_counted(read, kind):
    video = video_of(kind)
    rows, report = read(video.signals + timed(video.packets()[6:]))
    np.testing.assert_array_equal([row["frame"] for row in rows], video.pictures()[10:])
    assert report.undecoded == {f"frames of {video.name}": 4}


def test_parameter_sets_from_the_sdp(read):
    video = video_of("h264")
    sets = [
        base64.b64encode(u).decode() for u in units_of(video.frames[0][2]) if u[0] & 31 in (7, 8)
    ]
    lines = (
        "rtpmap:96 H264/90000",
        f"fmtp:96 packetization-mode=1; sprop-parameter-sets={','.join(sets)}",
    )
    packets = video_packets(video.frames, lambda f: [p for p in h264_payloads(f) if p[0] != 0x78])
    rows, _ = read(agreed(*lines) + timed(packets))
    np.testing.assert_array_equal([row["frame"] for row in rows], video.pictures())
    coded, _ = read(agreed(*lines) + timed(packets), decode=False)
    np.testing.assert_array_equal(decode_video("h264", column(coded, "data")), video.pictures())


@pytest.mark.parametrize("kind", ["b-frames", "vp8"])
def test_coded_frames_come_as_they_were_sent(read, kind):
    video = video_of(kind)
    (batch,), _ = read(video.signals + timed(video.packets()), batch_size=99, decode=False)
    parts = units_of if video.name == "H264" else bytes
    assert list(map(parts, batch["data"])) == [parts(frame) for _, _, frame in video.frames]


@pytest.mark.parametrize(
    ("fps", "kept"), [(5, range(0, 25, 5)), (12.5, range(0, 25, 2)), (99, range(25))]
)
def test_scaled_batches_at_a_frame_rate(read, fps, kept):
    video = video_of("b-frames")
    batches, _ = read(video.signals + timed(video.packets()), batch_size=4, size=(30, 50), fps=fps)
    expected = np.array(video.pictures(height=30, width=50))[kept]
    np.testing.assert_array_equal(np.concatenate([batch["frame"] for batch in batches]), expected)


def test_a_change_of_size_and_codec_and_a_restart(read):
    parts = [video_of("h264"), video_of("h264", (32, 64)), video_of("vp8")]
    packets = [part.packets() for part in parts]
    packets[2] = [[p[:1] + bytes([p[1] + 1]) + p[2:] for p in own] for own in packets[2]]
    frames = [t for i, own in enumerate(packets) for t in timed(own, i * 3000 * MS)]
    rows, _ = read(frames, payload_types={96: "H264/90000", 97: "VP8"})
    np.testing.assert_equal([row["frame"] for row in rows], flat(p.pictures() for p in parts))
    assert column(rows, "timestamp_ns")[::COUNT] == [START + i * 3000 * MS for i in range(3)]
    assert all(column(rows, "complete"))


def test_video_lines_up_with_audio_and_is_dealt_by_itself(read, tmp_path):
    video = video_of("vp8")
    audio = [sent(talk(noise(8000), ssrc=i), i * 100 * MS) for i in (0, 1)]
    pictures = [timed(video.packets(ssrc=7 + i), (50 + i * 100) * MS) for i in (0, 1)]
    fields = ["ssrc", "timestamp_ns", "call_id", "side", "codec"]
    for index in range(2):
        rows, report = read(
            by_time(video.signals, *audio, *pictures), shard=(index, 2), fields=fields
        )
        assert (column(rows, "ssrc"), report.messages) == ([7 + index] * COUNT, [])
        assert (rows[0]["call_id"], rows[0]["side"], rows[0]["codec"]) == (b"one", 0, b"VP8")
        heard = list(tfe.numpy.RtpAudioDataset(tmp_path / "call.pcap"))[index]
        assert rows[0]["timestamp_ns"] - heard["start_ns"] == 50 * MS


@pytest.mark.parametrize("kind", ["h264", "vp8"])
@pytest.mark.parametrize("decode", [True, False])
def test_encrypted_bytes_give_no_complete_frame(read, kind, decode):
    video = video_of(kind)
    packets = [[p[:12] + noise(len(p), p[3]) for p in own] for own in video.packets()]
    rows, report = read(video.signals + timed(packets), decode=decode)
    assert not any(column(rows, "complete"))
    assert f"malformed {video.name}" in report.undecoded


@pytest.mark.parametrize(
    ("name", "options", "frames"),
    [
        ("ffmpeg_h264", {}, 45),
        ("str0m_vp8", {"payload_types": {96: "VP8/90000"}}, 101),
        ("membrane_h264", {"payload_types": {96: "H264/90000"}}, 142),
    ],
)
def test_the_videos_of_the_corpus(corpus, name, options, frames):
    path = corpus / f"calls/{name}.pcap"
    rows, _ = read_on_both_sides(
        "RtpVideoDataset", path, fields=["complete", "timestamp_ns"], **options
    )
    assert len(rows) == frames
    assert column(rows, "timestamp_ns") == sorted(column(rows, "timestamp_ns"))


def test_the_encrypted_video_of_the_corpus(corpus):
    options = {"payload_types": {96: "H264/90000"}, "decode": False}
    read = functools.partial(
        tfe.numpy.RtpVideoDataset, corpus / "calls/membrane_srtp_h264.pcap", **options
    )
    assert sum(column(read(srtp_keys=[base64.b64encode(b"a" * 30)]), "complete")) > 100
    assert not any(column(read(), "complete"))


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"batch_size": 2}, ValueError, "give size="),
        ({"size": 224}, TypeError, "height, width"),
        ({"size": (16000, 16000)}, ValueError, "pixels"),
        ({"fps": 0}, ValueError, "fps"),
        ({"fps": 5, "decode": False}, ValueError, "decode=True"),
    ],
)
def test_a_bad_argument_is_refused_at_the_call(arguments, error, words):
    with pytest.raises(error, match=words):
        tfe.numpy.RtpVideoDataset([], **arguments)
