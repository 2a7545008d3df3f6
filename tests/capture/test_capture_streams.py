"""FIFOs and standard input. The writer stays open, so a reader that waits for more would hang."""

import os
import signal
import subprocess
import sys
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from capture_builders import block, enhanced, interface, payloads, pcap, pcapng, section
from helpers import flat, until_error
from traffic_builders import MS, capture, every, noise, record, talk, tcp, udp


class Fifo:
    def __init__(self, path):
        os.mkfifo(path)
        self.path, self._end = path, os.open(path, os.O_RDWR)
        self._pool = ThreadPoolExecutor(1)

    def write(self, data):
        assert os.write(self._end, data) == len(data)

    def take(self, iterator):
        return self._pool.submit(next, iterator, None).result(timeout=30)

    def close(self):
        if self._end is not None:
            os.close(self._end)
        self._end = None


@pytest.fixture
def fifo(tmp_path):
    fifo = Fifo(tmp_path / "fifo")
    yield fifo
    fifo.close()


def data(batch):
    return batch[1].numpy().tolist()


@pytest.mark.parametrize("pack", [pcap, pcapng])
def test_a_fifo_gives_what_a_file_does_however_the_bytes_arrive(tmp_path, pack):
    os.mkfifo(tmp_path / "fifo")
    content = pack(payloads(40))

    def trickle():
        time.sleep(0.1)  # The reader comes first.
        with (tmp_path / "fifo").open("wb", buffering=0) as pipe:
            for at in range(0, len(content), 3):
                pipe.write(content[at : at + 3])
                time.sleep(0.03 if at % 300 == 0 else 0)

    threading.Thread(target=trickle, daemon=True).start()
    batches = list(map(data, tfe.PcapDataset(tmp_path / "fifo", 32)))
    assert batches == [payloads(32), payloads(8, 32)]


@pytest.mark.parametrize("compressed", [False, True])
def test_max_wait_ms_releases_a_partial_batch_in_the_middle_of_a_packet(fifo, compressed):
    packer = zlib.compressobj(wbits=31)

    def write(part):
        fifo.write(packer.compress(part) + packer.flush(zlib.Z_SYNC_FLUSH) if compressed else part)

    second = block(5, bytes(12)) + enhanced(b"second")
    write(section() + interface() + enhanced(b"first") + second[:-9])
    batches = iter(tfe.PcapDataset(fifo.path, 100, max_wait_ms=20))
    assert data(fifo.take(batches)) == [b"first"]
    write(second[-9:])
    assert data(fifo.take(batches)) == [b"second"]
    fifo.write(packer.flush() if compressed else b"")
    fifo.close()
    assert fifo.take(batches) is None


def test_a_single_packet_needs_no_max_wait_ms_even_behind_a_filter(fifo):
    fifo.write(capture(every(MS, [tcp(), udp(), tcp()])))
    assert fifo.take(iter(tfe.PcapDataset(fifo.path, filter="udp")))[1] == udp()


def test_an_idle_flow_expires_on_a_silent_stream(fifo):
    fifo.write(capture(every(MS, [udp(), udp()])))
    flows = fifo.take(iter(tfe.FlowDataset(fifo.path, 64, idle_timeout=0.2, max_wait_ms=0)))
    assert flat([flows], "bidirectional_packets") == [2]
    assert flat([flows], "end_reason") == [tfe.FlowEnd.IDLE]


def test_a_chunk_is_released_on_a_silent_stream(fifo):
    packets = every(20 * MS, map(udp, talk(noise(160 * 5))))
    fifo.write(capture(packets[:3]))
    chunks = iter(tfe.RtpAudioDataset(fifo.path, chunk_ms=20))
    assert [len(fifo.take(chunks)["audio"]) for _ in range(3)] == [160] * 3
    fifo.write(record(*packets[3]))
    assert fifo.take(chunks)["received"].numpy().tolist() == [True] * 160


def test_a_cut_stream_is_an_error(fifo):
    fifo.write(pcap([b"first", b"second"])[:-1])
    packets = iter(tfe.PcapDataset(fifo.path))
    assert fifo.take(packets)[1] == b"first"
    fifo.close()
    assert "packet 2 at byte 45 is cut short" in until_error(packets)[1].message


@pytest.mark.parametrize("source", [tfe.PcapDataset, tfe.FlowDataset, tfe.RtpAudioDataset])
def test_a_stream_refuses_checkpoints(fifo, tmp_path, source):
    checkpoint = tf.train.Checkpoint(iterator=iter(source(fifo.path)))
    with pytest.raises(tf.errors.FailedPreconditionError, match="a stream has no checkpoints"):
        checkpoint.write(str(tmp_path / "checkpoint"))


def test_a_stream_refuses_a_second_pass_and_a_second_reader(fifo):
    fifo.write(pcap([b"first"]))
    dataset = tfe.PcapDataset(fifo.path)
    first = iter(dataset)
    fifo.take(first)
    assert "can be read only once" in until_error(dataset.map(lambda t, _: t))[1].message
    assert "another dataset is reading" in until_error(tfe.PcapDataset(fifo.path))[1].message


@pytest.mark.parametrize("written", [0, 2, 24, 50, 60], ids=lambda size: f"{size} bytes")
def test_dropping_an_iterator_that_waits_does_not_hang(fifo, written):
    fifo.write(pcap([b"first", b"second"])[:written])
    waiting = tfe.PcapDataset(fifo.path, 9).map(lambda t, _: t).prefetch(1)
    ready = tf.data.Dataset.from_tensors(tf.zeros([1], tf.float64))
    both = tf.data.Dataset.from_tensor_slices([ready, waiting])
    held = [iter(both.interleave(lambda d: d, 2, num_parallel_calls=2))]
    fifo.take(held[0])
    time.sleep(0.05)
    dropping = threading.Thread(target=held.clear, daemon=True)
    dropping.start()
    dropping.join(30)
    assert not dropping.is_alive()


FROM_STANDARD_INPUT = """
import tensorflow_ext as tfe
packets = iter(tfe.PcapDataset("-", 8, max_wait_ms=1))
try:
    for _, data in packets:
        print(data.numpy().tolist(), flush=True)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_standard_input_is_read_and_ctrl_c_ends_the_wait():
    command = [
        sys.executable,
        "-c",
        "import signal; signal.signal(2, signal.default_int_handler)\n" + FROM_STANDARD_INPUT,
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as child:
        child.stdin.write(pcap([b"a", b"b"]))
        assert child.stdout.readline() == b"[b'a', b'b']\n"
        time.sleep(0.5)
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 0
        assert child.stdout.read() == b"interrupted\n"
