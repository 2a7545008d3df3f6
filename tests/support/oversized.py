"""Meets each limit in a process whose memory and time are capped. test_limits.py runs it."""

import functools
import gzip
import json
import re
import resource
import struct
import sys
import time
from pathlib import Path

import numpy as np
import tensorflow as tf
import zstandard

import capture_builders as captures
import record_builders as records
import tensorflow_ext as tfe
import traffic_builders as traffic
from source_table import KINDS

MEMORY = 2 << 30
FOUR_GB = 2**32 - 4
ANY_VECTOR = {"x": tf.TensorSpec([None], tf.float32)}
# 10^12 floats, which repeat the only one that is stored.
HUGE_TENSOR = records.tensor_proto(tf.float32, [10**12], records.message(5, b"\0\0\x80?"))


def file(content):
    Path("input").write_bytes(content)
    return "input"


@functools.cache
def packed(filler, compress):
    return compress(filler * (16 << 20))


def bomb(front, filler, compress=gzip.compress):
    """Some megabytes that unpack to `front` and then 16 GiB of one byte."""
    return file(compress(front) + packed(filler, compress) * 1024)


def record_header(length):
    crc = 0xFFFFFFFF
    for byte in (field := struct.pack("<Q", length)):
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return field + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def pcap_declaring(length):
    return captures.pcap_header(snap_length=FOUR_GB) + struct.pack("<4I", 0, 0, length, length)


def first(kind, path, **options):
    return next(iter(KINDS[kind].dataset(path, 8, **options)))


def parse(tensor, schema=ANY_VECTOR):
    return tfe.parse_records([records.example(x=tensor)], schema)


def tiny_flows(**options):
    """Returns how many of a million flows, all open at once, end for each reason."""
    packet = np.frombuffer(traffic.record(0, traffic.udp()), np.uint8)
    packets = np.tile(packet, (10**6, 1))
    packets[:, 42:46] = np.arange(10**6, dtype=">u4")[:, None].view(np.uint8)
    path = file(traffic.capture([]) + packets.tobytes())
    flows = tfe.FlowDataset(path, 4096, fields=["end_reason"], **options)
    return np.bincount(np.concatenate([batch["end_reason"] for batch in flows])).tolist()


def nested_tunnels(depth):
    frame = traffic.udp()
    for _ in range(depth):
        frame = traffic.ethernet(4, frame[14:], "192.0.2.1", "192.0.2.2")
    return int(tfe.decode_packets(frame, tunnels="inner")["protocol"])


def stacked_vlan_tags():
    frame = traffic.udp()
    return int(tfe.decode_packets(frame[:12] + b"\x81\0\0\1" * 10**6 + frame[12:])["protocol"])


def timestamp_jumps():
    """Returns the seconds of audio that 1000 packets make, each three days after the last."""
    frames = [traffic.sip(traffic.invite(traffic.CALLEE))]
    frames += [traffic.udp(traffic.rtp(bytes(160), i, i * (2**31 - 1))) for i in range(1000)]
    path = file(traffic.capture(traffic.every(20 * traffic.MS, frames)))
    return sum(len(stream["audio"]) for stream in tfe.RtpAudioDataset(path)) // 8000


def dense_column():
    columns = {"v": tfe.columns.Ids("v", 10**12, layout="dense")}
    return next(iter(tfe.TableDataset(file(b"v\n1\n"), columns, 8)))


PCAPNG_4GB = captures.section() + captures.interface() + struct.pack("<II", 6, FOUR_GB) + bytes(99)
GIVES_UP = "DataLoss.*64 MiB of gzip data hold nothing intact, so the rest of the file is not read"
TOO_MANY = r"InvalidArgument.*shape \[1000000000000\] needs over 2 GiB"
TOO_LONG = "InvalidArgument.*row is longer than 268435456 bytes"

# Each gives a result or raises. The pattern must be found in the one or the other.
CASES = {
    "a pcap length of 4 GB": (
        lambda: first("captures", file(pcap_declaring(FOUR_GB))),
        "DataLoss.*length is 4294967292, and the limit is 268435456",
    ),
    "a pcapng length of 4 GB": (
        lambda: first("captures", file(PCAPNG_4GB)),
        "DataLoss.*length is 4294967292, and the limit is 268435456",
    ),
    "a length of 4 GB among flows": (
        lambda: first("flows", file(PCAPNG_4GB)),
        "DataLoss.*length is 4294967292, and the limit is 268435456",
    ),
    "a record length of 4 GB": (
        lambda: first("records", file(record_header(FOUR_GB))),
        "DataLoss.*length is 4294967292, and the limit is 2147483647",
    ),
    "a record length of 2 GB": (
        lambda: first("records", file(record_header(2**31 - 1))),
        "DataLoss.*2147483647 bytes declared",
    ),
    "a record length of 2 GB, shuffled": (
        lambda: first("records", file(record_header(2**31 - 1)), shuffle=True),
        "DataLoss.*2147483647 bytes declared",
    ),
    "a tensor of 10^12 elements": (lambda: parse(HUGE_TENSOR), TOO_MANY),
    "a tensor of 10^12 elements, inferred": (
        lambda: list(
            tfe.RecordDataset(records.write_stock("input", [records.example(x=HUGE_TENSOR)]))
        ),
        TOO_MANY,
    ),
    "a tensor of rank 10,000": (
        lambda: parse(records.tensor_proto(tf.float32, [1] * 10**4)),
        "more than 253 dimensions",
    ),
    "a million nested groups": (
        lambda: tfe.parse_records([b"\x1b" * 10**6], ANY_VECTOR),
        "not a tf.train.Example",
    ),
    "a dense row of 10^12 ids": (
        lambda: tfe.trans_csv_id2dense(["999999999999"], None),
        "max_bytes.*sparse",
    ),
    "a dense column of 10^12 ids": (dense_column, "max_bytes.*sparse"),
    "packet rows of a terabyte": (
        lambda: tfe.packet_bytes([b""] * 10**5, length=10**7),
        "exceed 2 GiB",
    ),
    "a bomb that is no capture": (lambda: first("captures", bomb(b"", b"\0")), "not a pcap"),
    "a bomb in a packet": (
        lambda: first("captures", bomb(pcap_declaring(FOUR_GB), b"\xff")),
        GIVES_UP,
    ),
    "a bomb in a block": (lambda: first("captures", bomb(PCAPNG_4GB, b"\0")), GIVES_UP),
    "a bomb of zeros in a pcap": (
        lambda: first("captures", bomb(captures.pcap_header(), b"\0")),
        GIVES_UP,
    ),
    "a bomb that is no record": (lambda: first("records", bomb(b"", b"\0")), GIVES_UP),
    "a bomb without a schema": (lambda: list(tfe.RecordDataset(bomb(b"", b"\0"))), GIVES_UP),
    "a bomb in a record of 4 GB": (
        lambda: first("records", bomb(record_header(FOUR_GB), b"\0")),
        GIVES_UP,
    ),
    "a bomb in a record of 2 GB": (
        lambda: first("records", bomb(record_header(2**31 - 1), b"\0")),
        "ResourceExhausted.*out of memory",
    ),
    "a bomb in a header line": (lambda: first("tables", bomb(b"", b"x")), TOO_LONG),
    "a bomb in a quoted cell": (lambda: first("tables", bomb(b'i,v,x\n1,2,"', b"x")), TOO_LONG),
    "a bomb in a line": (lambda: first("libsvm", bomb(b"", b"1")), TOO_LONG),
    "a zstd bomb in a line": (
        lambda: first("libsvm", bomb(b"", b"1", zstandard.compress)),
        TOO_LONG,
    ),
    "a zstd window of 2 GiB": (
        lambda: first("captures", file(b"\x28\xb5\x2f\xfd\0\xa8\1\0\0")),
        "InvalidArgument.*window of more than 128 MiB",
    ),
    "a million tiny flows": (tiny_flows, r"^\[1000000\]$"),
    "more flows than max_flows": (lambda: tiny_flows(max_flows=1000), r"^\[1000, 0, 0, 999000\]$"),
    "8 nested tunnels": (lambda: nested_tunnels(8), "^17$"),
    "3000 nested tunnels": (lambda: nested_tunnels(3000), "^4$"),
    "a million VLAN tags": (stacked_vlan_tags, "^17$"),
    "jumps of the RTP timestamp": (timestamp_jumps, "^20$"),
}


def main(names):
    assert len(HUGE_TENSOR) <= 20
    tfe.load_ops()
    list(tf.data.Dataset.range(1))  # Starts TensorFlow's threads, whose stacks count as data.
    used = 1024 * int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    resource.setrlimit(resource.RLIMIT_DATA, (used + MEMORY, used + MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (200, 200))
    for name in names or CASES:
        start = time.process_time()
        try:
            outcome = str(CASES[name][0]())
        except (tf.errors.OpError, ValueError) as error:
            outcome = f"{type(error).__name__}: {getattr(error, 'message', error)}"
        print(json.dumps([name, outcome, time.process_time() - start]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
