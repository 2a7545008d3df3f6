"""A state with a right checksum and wrong content gives an error or an end, for every source.

kernels/core/sources/restore_test.cc does the same under the sanitizers.
"""

import contextlib
import itertools
import random
import struct

import pytest

import tensorflow_ext as tfe
from source_table import KINDS, Source
from tensorflow_ext._src.numpy_side.source import NumpySource

# The magic, the version and the checksum of the order have tests of their own.
HEAD = 24
TELLING = [0, 1, -1, 1000, 2**31 - 1, -(2**31), 2**63 - 1, -(2**63)]
CASES = [(name, {}) for name in KINDS]
CASES += [(name, {"shuffle": True, "epochs": 2}) for name in ("records", "tables", "libsvm")]


def crc_of_byte(value):
    for _ in range(8):
        value = value >> 1 ^ 0x82F63B78 * (value & 1)
    return value


CRC_TABLE = [crc_of_byte(value) for value in range(256)]


def with_checksum(body):
    crc = 0xFFFFFFFF
    for byte in body:
        crc = CRC_TABLE[(crc ^ byte) & 255] ^ crc >> 8
    return bytes(body) + struct.pack("<I", crc ^ 0xFFFFFFFF)


def changed(state, chance):
    body = bytearray(state[:-4])
    at = chance.randrange(HEAD, len(body))
    width = min(chance.choice([1, 2, 4, 8]), len(body) - at)
    kind = chance.randrange(8)
    if kind == 0:
        del body[at : chance.choice([at + width, None])]
    elif kind < 3:
        body[at] ^= 1 << chance.randrange(8)
    else:
        body[at : at + width] = struct.pack("<q", chance.choice(TELLING))[:width]
    return with_checksum(body)


@pytest.mark.parametrize(
    ("name", "options"), CASES, ids=[f"{n}{'-shuffled' * bool(o)}" for n, o in CASES]
)
def test_a_changed_state_gives_an_error_or_an_end(tmp_path, name, options):
    source = Source(KINDS[name], tmp_path)
    files = [source.write("a", range(5)), source.write("b", range(5, 9))]
    dataset = NumpySource()
    dataset._open(source.dataset(files, 2, **options)._request.changed())
    iterator = iter(dataset)
    states = [iterator.get_state() for _ in iterator]
    assert all(with_checksum(state[:-4]) == state for state in states)
    chance, refused = random.Random(1), 0
    for _ in range(400):
        iterator = iter(dataset)
        try:
            iterator.set_state(changed(chance.choice(states), chance))
        except (tfe.DataError, MemoryError):
            refused += 1
            continue
        for step in itertools.count():
            assert step < 2000
            with contextlib.suppress(tfe.DataError, MemoryError):
                if next(iterator, None) is None:
                    break
    assert 0 < refused < 400
