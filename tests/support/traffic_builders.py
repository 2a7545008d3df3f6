"""Packets, flows and calls, packed by hand so that many can be made quickly."""

import ipaddress
import struct

import numpy as np

from capture_builders import NANOSECONDS, pcap_header, pcap_packet

START = 1_700_000_000 * 10**9
MS = 10**6
CALLER, CALLEE = ("192.0.2.1", 5004), ("192.0.2.2", 6004)


def ethernet(protocol, body, source, destination, ident=0, fragment=0):
    addresses = b"".join(ipaddress.ip_address(each).packed for each in (source, destination))
    header = struct.pack("!BBHHHBBH", 0x45, 0, 20 + len(body), ident, fragment, 64, protocol, 0)
    return b"\2\0\0\0\0\2\2\0\0\0\0\1\x08\0" + header + addresses + body


def udp(payload=b"", source=CALLER, destination=CALLEE):
    header = struct.pack("!HHHH", source[1], destination[1], 8 + len(payload), 0)
    return ethernet(17, header + payload, source[0], destination[0])


def tcp(payload=b"", source=CALLER, destination=CALLEE, flags=0x10, seq=0):
    header = struct.pack("!HHIIBBHHH", source[1], destination[1], seq, 0, 0x50, flags, 512, 0, 0)
    return ethernet(6, header + payload, source[0], destination[0])


def fragments(frame, size, ident=7):
    """Cuts a frame of `udp` or `tcp`."""
    body = frame[34:]
    return [
        ethernet(
            frame[23],
            body[at : at + size],
            frame[26:30],
            frame[30:34],
            ident,
            at // 8 | (0x2000 if at + size < len(body) else 0),
        )
        for at in range(0, len(body), size)
    ]


def record(time, frame):
    return pcap_packet(bytes(frame), *divmod(START + time, 10**9))


def capture(timed_frames, link_type=1):
    """Takes pairs of nanoseconds after START and a frame."""
    records = (record(time, frame) for time, frame in timed_frames)
    return pcap_header(NANOSECONDS, link_type=link_type) + b"".join(records)


def every(nanoseconds, frames):
    return [(i * nanoseconds, frame) for i, frame in enumerate(frames)]


def rtp(payload, sequence, timestamp, payload_type=0, ssrc=0x1234):
    return (
        struct.pack("!BBHII", 0x80, payload_type, sequence % 2**16, timestamp % 2**32, ssrc)
        + payload
    )


def key_press(key, duration, ended=False):
    return struct.pack("!BBH", "0123456789*#ABCD".index(key), 10 | 0x80 * ended, duration)


def talk(codes, sequence=0, timestamp=0, samples=160, **header):
    """Returns the RTP packets of G.711 codes."""
    return [
        rtp(codes[at : at + samples], sequence + i, timestamp + at, **header)
        for i, at in enumerate(range(0, len(codes), samples))
    ]


def noise(samples, seed=0):
    return np.random.default_rng(seed).bytes(samples)


def invite(endpoint, *attributes, transport="RTP/AVP", first_line="INVITE sip:b@example SIP/2.0"):
    family = "IP6" if ":" in endpoint[0] else "IP4"
    lines = ["v=0", "s=-", f"c=IN {family} {endpoint[0]}", "t=0 0"]
    lines += [f"m=audio {endpoint[1]} {transport} 0 96 101", *(f"a={a}" for a in attributes)]
    body = "".join(line + "\r\n" for line in lines)
    headers = f"Call-ID: 1\r\nContent-Type: application/sdp\r\nContent-Length: {len(body)}\r\n"
    return f"{first_line}\r\n{headers}\r\n{body}".encode()


def sip(message):
    return udp(message, (CALLEE[0], 5060), (CALLER[0], 5060))


def numbered_flows(numbers):
    """A capture with a flow of one packet for each number, which is its `src_port`."""
    return capture((i * MS, udp(source=(CALLER[0], i))) for i in numbers)


def numbered_calls(numbers):
    """A capture with a stream of three packets for each number, which is its `ssrc`."""
    return capture(
        (i * 60 * MS + time, udp(packet))
        for i in numbers
        for time, packet in every(20 * MS, talk(noise(480, i), ssrc=i))
    )


def address(array):
    found = ipaddress.ip_address(bytes(array))
    return str(found.ipv4_mapped or found)


def rows(dataset):
    """Returns the elements of an unbatched dataset as dicts of NumPy values."""
    return list(dataset.as_numpy_iterator())
