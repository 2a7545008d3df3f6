"""Running out of memory, descriptors or disk gives an error, and a signal loses nothing."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import capture_builders
import record_builders
import scarcity
import tensorflow_ext as tfe
from helpers import ROOT
from image_builders import shade, write_tree


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scarcity")
    command = [sys.executable, scarcity.__file__, folder]
    # Further arenas are reserved in advance, and would hide the limit.
    settings = {"MALLOC_ARENA_MAX": "1", "PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": str(folder)}
    result = subprocess.run(
        command, capture_output=True, text=True, timeout=600, env=os.environ | settings
    )
    shutil.rmtree(folder)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_without_memory_a_batch_is_whole_or_an_error(outcomes):
    for name, outcome in outcomes["without_memory"].items():
        error = "ResourceExhaustedError" if name.startswith("tf") else "MemoryError"
        assert str(outcome).split(":")[0] in ("whole", error), name
    assert set(outcomes["without_memory"].values()) != {"whole"}


def test_without_descriptors_nothing_is_skipped(outcomes):
    for name, outcome in outcomes["without_descriptors"].items():
        assert "Too many open files" in str(outcome), name


def full_disk():
    """Python ignores SIGXFSZ, so a write past the limit fails as on a full disk."""
    return scarcity.limited(resource.RLIMIT_FSIZE, 64)


@pytest.mark.parametrize("side", scarcity.SIDES.values())
def test_an_index_that_finds_no_room_costs_no_record(tmp_path, side):
    examples = [record_builders.example(i=i) for i in range(50)]
    path = record_builders.write_stock(tmp_path / "r", examples)
    with full_disk():
        dataset = side.RecordDataset(path, 50, shuffle=True)
        [batch] = dataset
    assert sorted(np.asarray(batch["i"])) == list(range(50))
    assert "cannot be stored" in dataset.report().messages[0]
    assert os.listdir(tmp_path) == ["r"]


def test_a_cache_of_images_that_finds_no_room_is_an_error_and_is_not_kept(tmp_path):
    folder = tfe.images.ImageFolder(write_tree(tmp_path / "d", {"a/1.png": shade(1)}))
    with full_disk(), pytest.raises(OSError, match="too large"):
        folder.cached(8, tmp_path / "cache")
    assert [int(image[0, 0, 0]) for image, _ in folder.cached(8, tmp_path / "cache")] == [1]


READERS = {
    "numpy": lambda path: tfe.numpy.PcapDataset(path, fields=["captured_length"]),
    "tf": lambda path: tfe.PcapDataset(path, fields=["captured_length"]),
    "mapped": lambda path: READERS["tf"](path).map(lambda packet: packet),
    "prefetched": lambda path: READERS["tf"](path).prefetch(2),
}


@pytest.fixture
def interrupted(tmp_path):
    """Returns a function that reads a FIFO of two packets, with SIGINT between them."""
    os.mkfifo(tmp_path / "fifo")
    has_first = threading.Event()

    def write():
        with open(tmp_path / "fifo", "wb", buffering=0) as fifo:
            fifo.write(capture_builders.pcap([b"a"]))
            has_first.wait(60)
            time.sleep(0.2)
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.2)
            fifo.write(capture_builders.pcap_packet(b"bc"))

    writer, before = threading.Thread(target=write), signal.getsignal(signal.SIGINT)

    def begin(reader, handler):
        signal.signal(signal.SIGINT, handler)
        iterator = iter(READERS[reader](tmp_path / "fifo"))
        writer.start()
        assert int(next(iterator)["captured_length"]) == 1
        has_first.set()
        return iterator

    yield begin
    writer.join()
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("reader", READERS)
def test_the_wait_goes_on_after_a_handler_that_returns(interrupted, reader):
    signals = []
    iterator = interrupted(reader, lambda number, frame: signals.append(number))
    assert [int(packet["captured_length"]) for packet in iterator] == [2]
    assert signals == [signal.SIGINT]


@pytest.mark.parametrize("reader", ["numpy", "tf"])
def test_a_handler_that_raises_ends_the_wait_and_loses_nothing(interrupted, reader):
    iterator = interrupted(reader, lambda number, frame: sys.exit(3))
    with pytest.raises(SystemExit):
        next(iterator)
    assert [int(packet["captured_length"]) for packet in iterator] == [2]
