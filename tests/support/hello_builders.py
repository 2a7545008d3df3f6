"""ClientHellos over TCP and QUIC, and DNS questions, with the fields that they must give."""

import hashlib
import hmac
import struct

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

QUIC_V1, QUIC_V2 = 1, 0x6B3343CF
_SALTS = {
    QUIC_V1: "38762cf7f55934b34d179ae6a4c80cadccbb7f0a",
    QUIC_V2: "0dede3def700a6db819381be6e269dcbf9bd2ed9",
}


def sized(data, width=2):
    return len(data).to_bytes(width, "big") + data


def hello(name=b"a.example", alpn=b"h2", padding=0):
    """A handshake message with GREASE in every list, and its name behind the padding."""
    extensions = {
        0x1A1A: b"",
        21: bytes(padding),
        0: sized(b"\0" + sized(name)),
        43: sized(bytes.fromhex("2a2a 0303 0304"), 1),
        10: sized(bytes.fromhex("3a3a 001d 0017")),
        11: b"\1\0",
        16: sized(sized(alpn, 1) + sized(b"http/1.1", 1)),
        13: sized(bytes.fromhex("0804 0403")),
    }
    listed = b"".join(kind.to_bytes(2, "big") + sized(body) for kind, body in extensions.items())
    ciphers = sized(bytes.fromhex("0a0a c02b 1301"))
    return b"\1" + sized(b"\3\3" + b"r" * 32 + b"\0" + ciphers + b"\1\0" + sized(listed), 3)


def hello_fields(name=b"a.example", transport="t"):
    """What `hello` must give, from the texts that JA3 and JA4 are hashes of."""
    ja3 = hashlib.md5(b"771,49195-4865,21-0-43-10-11-16-13,29-23,0").hexdigest()
    texts = (b"1301,c02b", b"000a,000b,000d,0015,002b_0804,0403")
    ja4 = "_".join([f"{transport}13d0207h2", *(hashlib.sha256(t).hexdigest()[:12] for t in texts)])
    return {"server_name": name, "alpn": b"h2", "ja3": ja3.encode(), "ja4": ja4.encode()}


def records(message, size=16384):
    parts = (message[at : at + size] for at in range(0, len(message), size))
    return b"".join(b"\x16\3\1" + sized(part) for part in parts)


def _number(value):
    return (0x80000000 | value).to_bytes(4, "big")


def crypto_frame(offset, data):
    return b"\6" + _number(offset) + _number(len(data)) + data


def _expand(secret, label, size):
    info = size.to_bytes(2, "big") + sized(b"tls13 " + label, 1) + b"\0\1"
    return hmac.digest(secret, info, "sha256")[:size]


def initial(frames, number=0, version=QUIC_V1, keys_from=b"first id", destination=None):
    """A client's protected Initial packet (RFC 9001, 5)."""
    secret = hmac.digest(bytes.fromhex(_SALTS[version]), keys_from, "sha256")
    secret = _expand(secret, b"client in", 32)
    prefix = b"quic " if version == QUIC_V1 else b"quicv2 "
    sizes = {b"key": 16, b"iv": 12, b"hp": 16}
    key, nonce, header_key = (_expand(secret, prefix + name, size) for name, size in sizes.items())
    frames += bytes(4)
    header = struct.pack("!BI", 0xC1 if version == QUIC_V1 else 0xD1, version)
    header += sized(destination or keys_from, 1) + b"\0\0" + _number(len(frames) + 18)
    nonce = (int.from_bytes(nonce, "big") ^ number).to_bytes(12, "big")
    sealed = AESGCM(key).encrypt(nonce, frames, header + number.to_bytes(2, "big"))
    mask = Cipher(algorithms.AES(header_key), modes.ECB()).encryptor().update(sealed[2:18])
    hidden = (number ^ int.from_bytes(mask[1:3], "big")).to_bytes(2, "big")
    return bytes([header[0] ^ mask[0] & 15]) + header[1:] + hidden + sealed


def question(name):
    labels = b"".join(sized(label, 1) for label in name.split(b"."))
    return bytes.fromhex("1234 0100 0001 0000 0000 0000") + labels + b"\0\0\1\0\1"
