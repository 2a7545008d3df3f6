"""Damage costs only the packets around it, in every container, and a loss is reported."""

import bisect
import itertools
import random
import struct

import pytest

import capture_builders as build
import tensorflow_ext as tfe
from sides import read_on_both_sides
from traffic_builders import CALLER, tcp

START = 1_700_000_000 * 10**6


def behind(header):
    return lambda records: header + b"".join(records)


def pcap(data, time, **options):
    return build.pcap_packet(data, *divmod(START + time, 10**6), **options)


# How to write a packet at so many microseconds, and how to make a file of such records.
CONTAINERS = {
    "pcap": (pcap, behind(build.pcap_header())),
    "big-endian pcap": (
        lambda data, time: pcap(data, time, order=">"),
        behind(build.pcap_header(order=">")),
    ),
    "pcap of headers": (
        lambda data, time: pcap(data[:96], time, wire_length=len(data)),
        behind(build.pcap_header(snap_length=96)),
    ),
    "pcap without wire lengths": (
        lambda data, time: pcap(data, time, wire_length=0),
        behind(build.pcap_header()),
    ),
    "pcap whose clock starts at 0": (
        lambda data, time: build.pcap_packet(data, *divmod(time * 1000, 10**9)),
        behind(build.pcap_header(build.NANOSECONDS)),
    ),
    "pcapng": (
        lambda data, time: build.enhanced(data, START + time),
        behind(build.section() + build.interface()),
    ),
    "snoop": (
        lambda data, time: build.snoop_packet(data, START + time),
        behind(build.snoop_header()),
    ),
    "netmon 2.0": (build.netmon_packet, build.netmon),
    "netmon 2.3": (
        lambda data, time: build.netmon_packet(data, time, b"\1" + bytes(14)),
        lambda records: build.netmon(records, minor=3),
    ),
}
# What takes the place of some bytes.
DAMAGE = {
    "delete": lambda rng, old: b"",
    "insert": lambda rng, old: rng.randbytes(len(old)) + old,
    "zero": lambda rng, old: bytes(len(old)),
    "repeat": lambda rng, old: old + old,
    "flip": lambda rng, old: bytes([old[0] ^ 1 << rng.randrange(8)]) + old[1:],
}


def frames(count, seed=0):
    rng = random.Random(seed)
    return [
        tcp(rng.choice([rng.randbytes, bytes])(rng.randrange(150)), (CALLER[0], i), seq=i)
        for i in range(count)
    ]


@pytest.fixture
def read(tmp_path):
    def read(content):
        """Returns each packet's time, link type and bytes, and the number of faults."""
        (tmp_path / "f").write_bytes(content)
        fields = ["timestamp_ns", "link_type", "data"]
        dataset = tfe.numpy.PcapDataset(tmp_path / "f", 2000, fields=fields, on_error="skip")
        packets = [row for batch in dataset for row in zip(*map(batch.get, fields), strict=True)]
        return packets, dataset.report().skipped

    return read


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("container", CONTAINERS)
def test_packets_away_from_damage_arrive_and_a_loss_is_reported(read, container, damage):
    record, file = CONTAINERS[container]
    records = [record(data, 1250 * i) for i, data in enumerate(frames(50))]
    content = file(records)
    starts = list(itertools.accumulate(map(len, records), initial=content.index(records[0])))
    clean, faults = read(content)
    assert (len(clean), faults) == (50, 0)
    rng = random.Random(f"{container} {damage}")
    for _ in range(80):
        # Headers are a small part of a file, and the part that matters.
        at = max(starts[0], starts[rng.randrange(40)] + rng.randrange(-30, rng.choice([30, 150])))
        size = 1 if damage == "flip" else rng.choice([1, 2, 4, 8, 16, 50, rng.randrange(1, 600)])
        new = DAMAGE[damage](rng, content[at : at + size])
        found, faults = read(content[:at] + new + content[at + size :])
        # Added bytes can complete the header of an empty packet. Only sixteen leave no fault.
        if len(found) == 51 and b"" in (data for *_, data in found):
            found, faults = [packet for packet in found if packet[2]], faults + (size == 16)
        first, last = (bisect.bisect(starts, place) - 1 for place in (at, at + size - 1))
        before, after = clean[: max(first - 1, 0)], clean[last + 2 :]
        assert found[: len(before)] == before, (at, size)
        assert found[len(found) - len(after) :] == after, (at, size)
        assert len(found) <= 50 + (last - first if damage == "repeat" else 0), (at, size)
        # No reader can tell that the bytes of whole records are gone or doubled.
        whole = any(size == b - a for a, b in itertools.combinations(starts[first : last + 3], 2))
        if (len(found) != 50 or len(new) != size) and not whole:
            assert faults > 0, (at, size)


@pytest.mark.parametrize("container", CONTAINERS)
def test_four_lost_bytes_cost_their_packet(read, tmp_path, container):
    record, file = CONTAINERS[container]
    records = [record(data, 1250 * i) for i, data in enumerate(frames(1000))]
    clean, _ = read(file(records))
    at = file(records).index(records[10]) + 50
    found, faults = read(file(records)[:at] + file(records)[at + 4 :])
    assert (found, faults) == (clean[:10] + clean[11:], 1)
    with pytest.raises(tfe.DamagedDataError, match=f"packet 11 at byte {at - 50} is damaged"):
        list(tfe.numpy.PcapDataset(tmp_path / "f"))
    assert read_on_both_sides("PcapDataset", tmp_path / "f", 300, on_error="skip")[1].skipped == 1


def test_zeros_around_a_time_cost_a_few_packets(read):
    record, file = CONTAINERS["pcap"]
    records = [record(data, 1250 * i) for i, data in enumerate(frames(1000))]
    content = file(records)
    clean, _ = read(content)
    for at in range(content.index(records[10]) - 49, content.index(records[10]) + 8):
        found, faults = read(content[:at] + bytes(50) + content[at + 50 :])
        assert (found[:9], found[-989:]) == (clean[:9], clean[11:])
        assert len(found) == 1000 or faults == 1


def test_a_wrong_time_does_not_hide_the_packets_behind_damage(read):
    records = [pcap(data, 1250 * i) for i, data in enumerate(frames(30))]
    records[5] = build.pcap_packet(b"from 1970", 7)
    records[7] = records[7][:8] + b"\xff" * 8 + records[7][16:]
    records[6] = build.pcap_packet(b"so is this", 8)
    found, faults = read(build.pcap_header() + b"".join(records))
    assert ([data for *_, data in found[7:]], faults) == (frames(30)[8:], 1)


def test_clocks_that_jump_are_no_damage(read):
    rng = random.Random(0)
    packets = frames(200)
    records = [build.pcap_packet(data, rng.randrange(2**32)) for data in packets]
    found, faults = read(build.pcap_header() + b"".join(records))
    assert ([data for *_, data in found], faults) == (packets, 0)


def test_a_capture_inside_a_damaged_block_does_not_replace_the_interfaces(read):
    inner = build.section() + build.interface(113, resolution=0) + build.enhanced(b"inner", 1)
    blocks = [build.enhanced(data, 5) for data in (b"first", b"head" + inner + b"tail", b"last")]
    blocks[1] = blocks[1][:-4] + bytes(4)
    assert read(build.section() + build.interface() + b"".join(blocks)) == (
        [(5000, 1, b"first"), (5000, 1, b"last")],
        1,
    )


def test_packets_never_take_another_interfaces_description(read):
    descriptions = b"".join(build.interface(link_type) for link_type in (1, 101, 113))
    head = build.section() + descriptions
    packets = b"".join(build.enhanced(b"%d" % i, 0, i) for i in range(3))
    clean, _ = read(head + packets)
    size = len(build.interface())
    for at in range(len(build.section()), len(head) - size, size):
        for zeroed in (4, 8, size, size + 8):
            found, faults = read(head[:at] + bytes(zeroed) + head[at + zeroed :] + packets)
            assert set(found) < set(clean), (at, zeroed)
            assert faults > 3 - len(found)


def test_a_damaged_byte_order_mark_costs_no_packet(read):
    content = bytearray(build.section(">") + build.interface(order=">"))
    struct.pack_into("I", content, 8, 0)
    assert read(content + build.enhanced(b"abc", order=">")) == ([(0, 1, b"abc")], 1)
