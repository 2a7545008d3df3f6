"""SIP dialogs, and media that PyAV has encoded, for the tests of calls."""

import struct

import av
import numpy as np

import tensorflow_ext as tfe
from sides import read_on_both_sides
from traffic_builders import CALLEE, CALLER, MS, capture, every, rtp, udp

ANN, BOB = '"Ann <1>" <sip:ann@example.com>', "<sip:bob@example.net>"


def sdp(endpoint, *lines, transport="RTP/AVP", kind="audio"):
    """Lines without "=" in second place are attributes."""
    first = ["v=0", f"c=IN IP4 {endpoint[0]}", f"m={kind} {endpoint[1]} {transport} 0 96"]
    return "".join(f"{a if a[1] == '=' else 'a=' + a}\r\n" for a in [*first, *lines])


def message(start, body="", *, cseq="1 INVITE", call="one", parties=(ANN, BOB), kind="sdp"):
    """`start` is a method or a status. The first of the parties sends the request."""
    first = f"SIP/2.0 {start} X" if isinstance(start, int) else f"{start} sip:b@example SIP/2.0"
    tags = ["a", "b"] if parties[0] != BOB else ["b", "a"]
    to_tag = "" if (start, cseq) == ("INVITE", "1 INVITE") else f";tag={tags[1]}"
    headers = [first, f"From: {parties[0]};tag={tags[0]}", f"To: {parties[1]}{to_tag}"]
    headers += [f"Call-ID: {call}", f"CSeq: {cseq}", f"Content-Type: application/{kind}"]
    return "\r\n".join([*headers, f"Content-Length: {len(body)}", "", body]).encode()


def signal(text, time=-MS):
    return time, udp(text, (CALLER[0], 5060), (CALLEE[0], 5060))


def dialog(offer, answer, time=-MS, **options):
    return [
        signal(message("INVITE", offer, **options), time),
        signal(message(200, answer, **options), time),
    ]


def agreed(*lines, ends=(CALLER, CALLEE), call="one", parties=(ANN, BOB), **options):
    """A dialog in which both sides say the same."""
    return dialog(*(sdp(end, *lines, **options) for end in ends), call=call, parties=parties)


def sent(packets, start=0, step=20 * MS, ends=(CALLER, CALLEE)):
    return [(start + time, udp(packet, *ends)) for time, packet in every(step, packets)]


def answered(packets, start=0, step=20 * MS):
    return sent(packets, start, step, (CALLEE, CALLER))


def marked(packet):
    return packet[:1] + bytes([packet[1] | 0x80]) + packet[2:]


def flat(lists):
    return [item for items in lists for item in items]


def by_time(*timed):
    return sorted(flat(timed), key=lambda each: each[0])


def read_capture(folder, timed, name="RtpAudioDataset", **options):
    """Returns the elements and the report, which are the same on both sides."""
    (folder / "call.pcap").write_bytes(capture(timed))
    return read_on_both_sides(name, folder / "call.pcap", **options)


def resumed(path, name="RtpAudioDataset", **options):
    """Returns the elements, each read by a new iterator from the state of the last."""
    elements, iterator = [], iter(getattr(tfe.numpy, name)(path, **options))
    while (element := next(iterator, None)) is not None:
        elements.append(element)
        state, iterator = iterator.get_state(), iter(getattr(tfe.numpy, name)(path, **options))
        iterator.set_state(state)
    return elements


def joined(chunks, name="audio"):
    return np.concatenate([chunk[name] for chunk in chunks])


def heard(element):
    return element["audio"][element["received"]]


def tone(seconds, rate, hertz=440):
    time = np.arange(round(seconds * rate)) / rate
    return (9000 * np.sin(2 * np.pi * hertz * time * (1 + time / 8))).astype(np.int16)


def audio_frame(samples, rate):
    frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
    frame.sample_rate = rate
    return frame


def audio_codec(name, mode, rate, **options):
    codec = av.CodecContext.create(name, mode)
    codec.sample_rate, codec.layout = rate, "mono"
    codec.options = {name: str(value) for name, value in options.items()}
    return codec


def encode(name, samples, rate, **options):
    """Returns payloads of 20 ms."""
    encoder = audio_codec(name, "w", rate, **options)
    encoder.format = "s16"
    packets = [bytes(p) for p in encoder.encode(audio_frame(samples, rate)) + encoder.encode(None)]
    count = len(samples) * 50 // rate
    if name == "libopus":
        return packets[:count]
    whole = b"".join(packets)
    size = len(whole) // count
    return [whole[i * size :][:size] for i in range(count)]


def decode(name, frames, rate, **options):
    decoder = audio_codec(name, "r", rate, **options)
    to_short = av.AudioResampler("s16", "mono", rate)
    decoded = (frame for each in frames for frame in decoder.decode(av.Packet(each)))
    return np.concatenate([f.to_ndarray()[0] for each in decoded for f in to_short.resample(each)])


def resample(samples, rate, new_rate):
    resampler = av.AudioResampler("s16", "mono", new_rate)
    frames = resampler.resample(audio_frame(samples, rate)) + resampler.resample(None)
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def packed(payloads, ticks, payload_type=96, sequence=0, timestamp=0, **header):
    return [
        rtp(payload, sequence + i, timestamp + i * ticks, payload_type, **header)
        for i, payload in enumerate(payloads)
    ]


def encode_video(name, count, size=(48, 80), **options):
    """Returns the number, keyframe flag and bytes of each frame, in the order of decoding."""
    encoder = av.CodecContext.create(name, "w")
    encoder.height, encoder.width = size
    encoder.pix_fmt, encoder.framerate, encoder.gop_size = "yuv420p", 25, 10
    encoder.thread_count, encoder.options = 1, options
    texture = np.random.default_rng(0).integers(0, 255, (size[0] // 4, size[1] // 4, 3), np.uint8)
    packets = []
    for number in range(count):
        pixels = np.roll(texture.repeat(4, 0).repeat(4, 1), number, 1)
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(format="yuv420p")
        frame.pts = number
        packets += encoder.encode(frame)
    return [(p.pts, p.is_keyframe, bytes(p)) for p in packets + encoder.encode(None)]


def decode_video(name, frames, **scaling):
    decoder = av.CodecContext.create(name, "r")
    shown = [f for each in frames for f in decoder.decode(av.Packet(each))] + decoder.decode(None)
    return [frame.to_ndarray(format="rgb24", **scaling) for frame in shown]


def units_of(frame):
    return [unit.rstrip(b"\0") for unit in frame.split(b"\0\0\1")[1:]]


def h264_payloads(frame, size=200):
    """Parameter sets are aggregated, and units above that size fragmented."""
    sets = [unit for unit in units_of(frame) if unit[0] & 31 in (7, 8)]
    payloads = [b"\x78" + b"".join(struct.pack("!H", len(u)) + u for u in sets)] if sets else []
    for unit in units_of(frame):
        if len(unit) > size:
            for at in range(1, len(unit), size):
                flags = 0x80 * (at == 1) | 0x40 * (at + size >= len(unit)) | unit[0] & 31
                payloads.append(bytes([unit[0] & 0xE0 | 28, flags]) + unit[at : at + size])
        elif unit not in sets:
            payloads.append(unit)
    return payloads


def vp8_payloads(frame, size=200):
    """Each has a picture id of two bytes, and the layer fields."""
    return [
        bytes([0x80 | 0x10 * (at == 0), 0xE0, 0x81, 2, 3, 4]) + frame[at : at + size]
        for at in range(0, len(frame), size)
    ]


def video_packets(frames, payloads_of, sequence=65500, ssrc=7):
    """Returns for each frame its RTP packets."""
    packets = []
    for number, _, frame in frames:
        own = packed(payloads_of(frame), 0, 96, sequence, 2**32 - 9000 + 3600 * number, ssrc=ssrc)
        packets.append([*own[:-1], marked(own[-1])])
        sequence += len(own)
    return packets
