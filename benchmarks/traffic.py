"""Writes the captures for the rows about packets and flows."""

from __future__ import annotations

import hmac
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

HEADER_BYTES = 54
CALLS, PACKETS_A_CALL = 50, 100


def write_capture(path: Path, count: int, flows: int = 10_000) -> None:
    """Writes TCP packets of 64, 576 and 1500 bytes (7:4:1), in flows that all overlap.

    Half of each payload is random and half is zeros, so that the file compresses somewhat.
    """
    random = np.random.default_rng(0)
    noise = random.bytes(1 << 20)
    columns = (
        random.choice([64, 576, 1500], count, p=np.array([7, 4, 1]) / 12),
        random.integers(0, len(noise) - 1500, count),
        random.integers(0, flows, count),
        random.integers(0, 2, count),
        random.choice([0x10, 0x18, 0x11], count, p=[0.6, 0.39, 0.01]),
    )
    headers = struct.Struct(">12xHBBHIBBHIIHHIIBBHI")
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1))
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for i, (size, start, flow, is_reply, flags) in enumerate(rows):
            seconds, microseconds = divmod(1_700_000_000_000_000 + 37 * i, 10**6)
            ends = [(0x0A000001 + flow, 1024 + flow % 60_000), (0xC6336400 + flow % 200, 443)]
            (source, source_port), (target, target_port) = ends[::-1] if is_reply else ends
            ip = (0x0800, 0x45, 0, size - 14, 0x4000, 64, 6, 0, source, target)
            tcp = (source_port, target_port, i, i, 0x50, flags, 512, 0)
            payload = size - HEADER_BYTES
            file.write(struct.pack("<IIII", seconds, microseconds, size, size))
            file.write(headers.pack(*ip, *tcp))
            file.write(noise[start : start + payload // 2].ljust(payload, b"\0"))


def write_calls(path: Path, blocks: int) -> int:
    """Writes blocks of 50 one-way G.711 calls of two seconds. Returns the number of packets."""
    ip = struct.pack(">BBHHHBBH4s4s", 0x45, 0, 200, 0, 0, 64, 17, 0, b"\x0a\0\0\1", b"\x0a\0\0\2")
    headers = bytes(12) + b"\x08\0" + ip + struct.pack(">HHHH", 0, 20_000, 180, 0) + b"\x80\0"
    packet = struct.pack("<IIII", 0, 0, 214, 214) + headers + bytes(10) + bytes(range(160))
    varying: Any = {
        "names": ["seconds", "microseconds", "port", "sequence", "timestamp", "ssrc"],
        "formats": ["<u4", "<u4", ">u2", ">u2", ">u4", ">u4"],
        "offsets": [0, 4, 50, 60, 62, 66],
        "itemsize": len(packet),
    }
    stored = bytearray(packet * (CALLS * PACKETS_A_CALL))
    packets: Any = np.frombuffer(stored, np.dtype(varying))
    step, call = np.divmod(np.arange(len(packets)), CALLS)
    seconds, packets["microseconds"] = np.divmod(20_000 * step + call, 10**6)
    packets["sequence"], packets["timestamp"] = step, 160 * step
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1))
        for block in range(blocks):
            packets["seconds"] = 1_700_000_000 + 2 * block + seconds
            packets["ssrc"] = number = CALLS * block + call
            packets["port"] = 10_000 + 2 * number % 50_000
            file.write(stored)
    return blocks * len(packets)


def _write_raw(path: Path, packets: Iterable[tuple[int, int, bytes]]) -> None:
    """Takes each packet's client, protocol and IP payload. They are a microsecond apart."""
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101))
        for i, (client, protocol, body) in enumerate(packets):
            size = 20 + len(body)
            file.write(struct.pack("<IIII", 1_700_000_000 + i // 10**6, i % 10**6, size, size))
            ends = (0x0A000001 + client, 0xC6336401)
            file.write(struct.pack(">BBHIBBHII", 0x45, 0, size, 0, 64, protocol, 0, *ends) + body)


def _segment(seq: int, flags: int, payload: bytes) -> bytes:
    return struct.pack(">HHIIBBHI", 40000, 443, seq, 0, 0x50, flags, 512, 0) + payload


def write_syns(path: Path, count: int) -> None:
    """Writes a SYN from each of so many clients."""
    syn = _segment(0, 2, b"")
    _write_raw(path, ((client, 6, syn) for client in range(count)))


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(2, "big") + data


def _hello(name: bytes) -> bytes:
    """About as long as a browser's with a post-quantum key."""
    extensions = {0: _sized(b"\0" + _sized(name)), 16: _sized(b"\2h2"), 51: bytes(1600)}
    extensions |= {10: _sized(bytes(range(8))), 13: _sized(bytes(range(16))), 43: b"\2\3\4"}
    extensions |= dict.fromkeys(range(100, 110), b"")
    listed = b"".join(kind.to_bytes(2, "big") + _sized(body) for kind, body in extensions.items())
    ciphers = _sized(bytes(range(32)))
    return b"\1\0" + _sized(b"\3\3" + bytes(33) + ciphers + b"\1\0" + _sized(listed))


def _initial(connection: bytes, number: int, offset: int, data: bytes) -> bytes:
    """A protected packet of QUIC version 1 with one CRYPTO frame (RFC 9001, 5)."""
    from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

    def expand(secret: bytes, label: bytes, size: int) -> bytes:
        info = bytes([0, size, 6 + len(label)]) + b"tls13 " + label + b"\0\1"
        return hmac.digest(secret, info, "sha256")[:size]

    salt = bytes.fromhex("38762cf7f55934b34d179ae6a4c80cadccbb7f0a")
    secret = expand(hmac.digest(salt, connection, "sha256"), b"client in", 32)
    frame = struct.pack(">BHH", 6, 0x4000 | offset, 0x4000 | len(data)) + data
    header = struct.pack(">BIB8sHHB", 0xC0, 1, 8, connection, 0, 0x4000 | len(frame) + 17, number)
    nonce = expand(secret, b"quic iv", 12)
    nonce = nonce[:-1] + bytes([nonce[-1] ^ number])
    sealed = aead.AESGCM(expand(secret, b"quic key", 16)).encrypt(nonce, frame, header)
    protection = Cipher(algorithms.AES(expand(secret, b"quic hp", 16)), modes.ECB())
    mask = protection.encryptor().update(sealed[3:19])
    return bytes([0xC0 ^ mask[0] & 15]) + header[1:-1] + bytes([number ^ mask[1]]) + sealed


def write_hellos(path: Path, connections: int) -> int:
    """Writes connections of TLS and QUIC in turn, and returns the number of packets."""

    def packets(client: int) -> list[tuple[int, int, bytes]]:
        hello = _hello(b"host%d.example" % client)
        if client % 2 == 0:
            stream = b"\x16\3\1" + _sized(hello)
            parts = [stream[:1200], stream[1200:], *[b"\x17\3\3" + _sized(bytes(295))] * 8]
            starts = [0, 1200, *range(len(stream), len(stream) + 2400, 300)]
            return [
                (client, 6, _segment(at, 0x18, part))
                for at, part in zip(starts, parts, strict=True)
            ]
        name = client.to_bytes(8, "big")
        parts = [_initial(name, i, 1150 * i, hello[1150 * i : 1150 * (i + 1)]) for i in range(2)]
        parts += [b"\x40" + bytes(299)] * 8
        return [
            (client, 17, struct.pack(">HHHH", 40000, 443, 8 + len(part), 0) + part)
            for part in parts
        ]

    _write_raw(path, (packet for client in range(connections) for packet in packets(client)))
    return 10 * connections
