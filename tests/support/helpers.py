import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
# Before any test changes it.
ORIGINAL_ENVIRONMENT = dict(os.environ)


def python(code, *arguments, check=True, **options):
    """Runs code in a new interpreter."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def free_ports(count):
    probes = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


def until_error(elements):
    """Returns the elements before the first error, and that error or None."""
    found = []
    try:
        for element in elements:
            found.append(element)
    except tf.errors.OpError as error:
        return found, error
    return found, None


def flat(batches, key):
    """Returns one field of batches, or of single elements, as a list."""
    return [value for batch in batches for value in np.atleast_1d(batch[key].numpy()).tolist()]


def flipped(data, bit):
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


def save_and_restore(iterator, dataset, folder):
    """Returns a new iterator over `dataset`, at the place of `iterator`."""
    prefix = tf.train.Checkpoint(iterator=iterator).write(str(folder / "checkpoint"))
    restored = iter(dataset)
    tf.train.Checkpoint(iterator=restored).read(prefix).assert_consumed()
    return restored
