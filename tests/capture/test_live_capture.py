"""Real traffic on loopback, filtered to a port that the test has bound."""

import contextlib
import itertools
import os
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import tensorflow_ext as tfe
from hello_builders import crypto_frame, hello, hello_fields, initial, records
from helpers import flat
from traffic_builders import capture, every, noise, rows, talk, udp


class Loopback:
    def __init__(self, port):
        port.bind(("127.0.0.1", 0))
        self._socket, self.port = port, port.getsockname()[1]
        self.filter = f"udp and host 127.0.0.1 and port {self.port}"

    def send(self, payload):
        self._socket.sendto(payload, ("127.0.0.1", self.port))

    @contextlib.contextmanager
    def sniff(self, **options):
        with tfe.sniff("lo", filter=self.filter, **options) as live:
            # If the dataset waits for more than it should, the test fails and does not hang.
            watchdog = threading.Timer(30, live.stop)
            watchdog.start()
            try:
                yield live
                assert not watchdog.finished.is_set()
            finally:
                watchdog.cancel()


@pytest.fixture
def loopback():
    with socket.socket(type=socket.SOCK_DGRAM) as port:
        loopback = Loopback(port)
        try:
            with loopback.sniff():
                pass
        except PermissionError:
            pytest.skip("capturing takes root or CAP_NET_RAW")
        yield loopback


def test_a_packet_arrives_without_a_full_batch(loopback):
    with loopback.sniff() as live:
        fields = ["data", "dst_port", "timestamp"]
        batches = iter(tfe.PcapDataset(live, 1000, fields=fields, max_wait_ms=10))
        for payload in (b"first", b"second"):
            loopback.send(payload)
            batch = next(batches)
            assert [data[42:] for data in flat([batch], "data")] == [payload]
            assert flat([batch], "dst_port") == [loopback.port]
            assert flat([batch], "timestamp") == [pytest.approx(time.time(), abs=30)]
        with pytest.raises(ValueError, match="read by one dataset"):
            tfe.FlowDataset(live)
        loopback.send(b"last")
    assert [data[42:] for data in flat(batches, "data")] == [b"last"]
    assert not any(thread.name == "tfe.sniff" for thread in threading.enumerate())


def test_a_quic_flow_is_named_and_delivered_early(loopback):
    message, expected = hello(padding=1500), hello_fields(transport="q")
    with loopback.sniff() as live:
        flows = iter(tfe.FlowDataset(live, emit_after=2, fields=[*expected, "end_reason"]))
        loopback.send(initial(crypto_frame(1000, message[1000:])))
        loopback.send(initial(crypto_frame(0, message[:1000]), 1))
        found = {name: value.numpy() for name, value in next(flows).items()}
        assert found == expected | {"end_reason": tfe.FlowEnd.EARLY}
        loopback.send(b"more")
    assert list(flows) == []


@pytest.mark.usefixtures("loopback")
def test_a_tcp_flow_is_named_and_delivered_when_it_closes():
    expected, data = hello_fields(), records(hello())
    with socket.socket() as server:
        own = Loopback(server)
        own.filter = own.filter.replace("udp", "tcp")
        server.listen()
        with own.sniff() as live:
            fields = [*expected, "end_reason"]
            flows = iter(tfe.numpy.FlowDataset(live, tcp_end=True, fields=fields))
            with (
                socket.create_connection(("127.0.0.1", own.port)) as client,
                server.accept()[0] as peer,
            ):
                for part in (data[:50], data[50:]):
                    client.sendall(part)
                    assert peer.recv(len(part), socket.MSG_WAITALL) == part
            found = {name: value.item() for name, value in next(flows).items()}
            assert found == expected | {"end_reason": tfe.FlowEnd.CLOSED}
    assert list(flows) == []


TCPDUMP_STAND_IN = """
import os, sys
import tensorflow_ext as tfe
with tfe.sniff("lo", filter=sys.argv[1]) as live:
    print(flush=True)
    with open(live, "rb", buffering=0) as source, open(sys.argv[2], "wb", buffering=0) as target:
        while chunk := source.read(4096):
            target.write(chunk)
"""


def test_a_packet_arrives_through_another_programs_fifo(loopback, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    command = [sys.executable, "-c", TCPDUMP_STAND_IN, loopback.filter, tmp_path / "fifo"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as child:
        watchdog = threading.Timer(30, child.kill)
        watchdog.start()
        try:
            child.stdout.readline()
            loopback.send(b"hello")
            _, data = next(iter(tfe.PcapDataset(tmp_path / "fifo", 1000, max_wait_ms=10)))
            assert child.poll() is None
        finally:
            watchdog.cancel()
            child.kill()
    assert [packet[42:] for packet in data.numpy()] == [b"hello"]


def test_count_ends_the_capture_and_a_burst_is_not_lost(loopback):
    with loopback.sniff(count=5000) as live:
        for i in range(5100):
            loopback.send(bytes(i % 100))
        (flow,) = rows(tfe.FlowDataset(live))
    assert (flow["bidirectional_packets"], live.dropped) == (5000, 0)


def test_packets_that_the_kernel_drops_are_reported(loopback, capfd):
    with loopback.sniff() as live:
        for _ in range(1500):
            loopback.send(bytes(60_000))
        packets = iter(tfe.PcapDataset(live, fields=["wire_length"]))
        next(packets)
        live.stop()
        taken = 1 + len(list(packets))
    assert 0 < taken < 1500
    assert f"sniff has lost {live.dropped} packets" in capfd.readouterr().err


def test_a_call_yields_chunks_while_it_is_going_on(loopback, tmp_path):
    packets = talk(noise(160 * 1500))
    hang_up = threading.Event()

    def speak():
        for packet in packets:
            loopback.send(packet)
            if hang_up.wait(0.02):
                return

    caller = threading.Thread(target=speak)
    with loopback.sniff() as live:
        chunks = tfe.RtpAudioDataset(live, chunk_ms=20).as_numpy_iterator()
        caller.start()
        try:
            heard = list(itertools.islice(chunks, 25))
            assert caller.is_alive()
        finally:
            hang_up.set()
            caller.join()
    (tmp_path / "f").write_bytes(capture(every(1, map(udp, packets[:25]))))
    (whole,) = rows(tfe.RtpAudioDataset(tmp_path / "f"))
    np.testing.assert_array_equal(
        [chunk["audio"] for chunk in heard], whole["audio"].reshape(25, 160)
    )


def test_leaving_the_block_ends_a_dataset_that_waits_or_lags(loopback, capfd):
    with loopback.sniff() as live:
        found = []
        reader = threading.Thread(target=found.extend, args=[tfe.PcapDataset(live)])
        reader.start()
        while not live._is_taken:
            time.sleep(0.01)
    reader.join(30)
    assert (reader.is_alive(), found) == (False, [])

    with loopback.sniff() as live:
        for _ in range(300):
            loopback.send(bytes(60_000))
        lagging = iter(tfe.PcapDataset(live, fields=["bytes"]))
        next(lagging)
    assert "packets that the dataset did not take" in capfd.readouterr().err


def test_bad_arguments_are_refused_at_the_start(loopback):
    with (
        pytest.raises(OSError, match="cannot capture on no-such-device"),
        tfe.sniff("no-such-device", filter=loopback.filter),
    ):
        pass
    with (
        pytest.raises(ValueError, match="does not compile"),
        tfe.sniff("lo", filter=loopback.filter + " and and"),
    ):
        pass
    with pytest.raises(ValueError, match="count must be at least 1"), loopback.sniff(count=0):
        pass
