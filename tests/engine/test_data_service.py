"""tf.data service, with a dispatcher and two workers that our command starts."""

import signal
import socket
import subprocess
import sys

import numpy as np
import psutil
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import flat, free_ports, python, until_error
from source_table import KINDS, Source
from table_formats import SortedTable
from tensorflow_ext import cli

service = tf.data.experimental.service


class Cluster:
    def __init__(self, environment, work_dir):
        self.environment, self.work_dir, self.processes = environment, work_dir, []
        self.port, *self.worker_ports = free_ports(3)
        self.address = f"127.0.0.1:{self.port}"

    def command(self, *arguments):
        command = [sys.executable, "-m", "tensorflow_ext", *map(str, arguments)]
        process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)
        self.processes.append(process)
        return process

    def start_worker(self, number):
        options = ["--host", "127.0.0.1", "--port", self.worker_ports[number]]
        return self.command("worker", self.address, *options)

    def start_dispatcher(self):
        self.dispatcher = self.command(
            "dispatcher", "--port", self.port, "--work-dir", self.work_dir
        )

    def start(self):
        self.start_dispatcher()
        self.workers = [self.start_worker(number) for number in range(2)]
        assert self.dispatcher.stdout.readline() == f"dispatcher ready on port {self.port}\n"
        for worker in self.workers:
            assert worker.stdout.readline() == f"worker ready for {self.address}\n"

    def stop(self):
        for process in self.processes:
            process.kill()
            process.communicate()

    def read(self, dataset, **options):
        policy = service.ShardingPolicy.DYNAMIC
        return dataset.apply(service.distribute(policy, f"grpc://{self.address}", **options))


@pytest.fixture(scope="module")
def cluster(loopback_only, tmp_path_factory):
    cluster = Cluster(loopback_only, tmp_path_factory.mktemp("journal"))
    try:
        cluster.start()
        yield cluster
        cluster.dispatcher.send_signal(signal.SIGINT)
        assert cluster.dispatcher.wait(60) == -signal.SIGINT
    finally:
        cluster.stop()


def test_the_servers_of_these_tests_listen_on_loopback_only(cluster):
    for process in (cluster.dispatcher, *cluster.workers):
        sockets = psutil.Process(process.pid).net_connections()
        hosts = {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
        assert {host.removeprefix("::ffff:") for host in hosts} == {"127.0.0.1"}


def test_each_element_comes_once(cluster, source):
    for i in range(6):
        source.write(str(i), range(9 * i, 9 * i + 9))
    found = source.numbers(cluster.read(source.dataset(source.folder, 4)))
    assert sorted(found) == list(range(54))


@pytest.mark.parametrize("name", ["flows", "calls"])
def test_flows_and_calls_are_cut_at_files_only_on_request(cluster, tmp_path, name):
    source = Source(KINDS[name], tmp_path)
    for i in range(4):
        source.write(str(i), [7])
    assert source.numbers(cluster.read(source.dataset(tmp_path, 2))) == [7]
    assert source.numbers(cluster.read(source.dataset(tmp_path, 2, per_file=True))) == [7] * 4


def test_damage_reaches_the_trainer(cluster, source):
    path = source.write("a", range(9), bad=[5])
    _, error = until_error(cluster.read(source.dataset(path, 4)))
    assert str(path) in error.message
    found = source.numbers(cluster.read(source.dataset(path, 4, on_error="skip")))
    assert sorted(found) == [0, 1, 2, 3, 4, 6, 7, 8]


def test_static_shards_are_refused(cluster, source):
    dataset = source.dataset(source.three_files(), 4, shard=(0, 2))
    with pytest.raises(tf.errors.InvalidArgumentError, match="shard= cannot be combined"):
        list(cluster.read(dataset))


@pytest.mark.parametrize("shuffle", [False, True])
def test_each_record_comes_once_an_epoch(cluster, tmp_path, shuffle):
    tfe.write_records(tmp_path, ({"i": i} for i in range(2500)), max_file_bytes=20000)
    dataset = tfe.RecordDataset(tmp_path, 100, shuffle=shuffle, epochs=2)
    assert sorted(flat(cluster.read(dataset), "i")) == sorted([*range(2500)] * 2)


def test_each_iteration_is_a_new_epoch(cluster, tmp_path):
    tfe.write_records(tmp_path, ({"i": i} for i in range(100)))
    local, shared = (tfe.RecordDataset(tmp_path, 100, shuffle=True) for _ in range(2))
    shared = cluster.read(shared)
    assert [flat(shared, "i") for _ in range(3)] == [flat(local, "i") for _ in range(3)]


@pytest.mark.parametrize("format", ["csv", "parquet"])
@pytest.mark.parametrize("order", [{"shard_by": "block"}, {"shuffle": True, "shuffle_bytes": 9999}])
def test_blocks_of_a_table_are_dealt(cluster, tmp_path, format, order):
    table = SortedTable(tmp_path, format, files=1)
    dataset = table.open(16, tfe, group_by="qid", epochs=2, **order)
    assert sorted(table.ids(cluster.read(dataset))) == sorted([*range(table.rows)] * 2)


SPLIT = 1024


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    """Far more than a worker reads ahead, so that each gets a share."""
    folder = tmp_path_factory.mktemp("large")
    tfe.write_records(folder, ({"i": i, "x": np.zeros(2000, np.uint8)} for i in range(40 * SPLIT)))
    return folder


def ranges_of_the_order(folder):
    return [flat([batch], "i") for batch in tfe.RecordDataset(folder, SPLIT, shuffle=True)]


def counted_by_each_worker(dataset):
    """Yields (n, numbers) for the nth batch that a worker makes."""
    return dataset.scan(0, lambda n, batch: (n + 1, (n, batch["i"])))


def test_workers_share_one_shuffled_file_by_ranges_of_its_order(cluster, large_file):
    dataset = counted_by_each_worker(tfe.RecordDataset(large_file, SPLIT, shuffle=True))
    found = list(cluster.read(dataset).as_numpy_iterator())
    assert sorted(batch.tolist() for _, batch in found) == sorted(ranges_of_the_order(large_file))
    assert [n for n, _ in found].count(0) == 2


def test_a_port_in_use_is_reported(loopback_only):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code = "import sys; from tensorflow_ext import cli; sys.exit(cli.main())"
        port = taken.getsockname()[1]
        result = python(code, "dispatcher", "--port", port, env=loopback_only, check=False)
    assert result.returncode == 2
    assert "the dispatcher cannot start" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("arguments", ["worker nowhere", "worker a:0", "dispatcher --port 70000"])
def test_a_bad_address_is_refused(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(arguments.split())
    assert "is not" in capsys.readouterr().err


def test_a_killed_worker_loses_only_what_it_had_taken(cluster, large_file):
    """The service promises each element at most once, and waits for the worker to come back."""
    dataset = counted_by_each_worker(tfe.RecordDataset(large_file, 256, shuffle=True))
    batches = cluster.read(dataset, max_outstanding_requests=2).as_numpy_iterator()
    found = []
    while [n for n, _ in found].count(0) < 2:
        found.append(next(batches))
    cluster.workers[0].kill()
    cluster.workers[0].wait()
    cluster.workers[0] = cluster.start_worker(0)
    numbers = np.concatenate([batch for _, batch in [*found, *batches]]).tolist()

    seen = set(numbers)
    assert len(seen) == len(numbers)
    incomplete = [each for each in ranges_of_the_order(large_file) if not seen.issuperset(each)]
    assert 1 <= len(incomplete) <= 8
    next_epoch = cluster.read(dataset).as_numpy_iterator()
    assert sorted(np.concatenate([batch for _, batch in next_epoch])) == list(range(40 * SPLIT))


def test_a_restarted_dispatcher_goes_on_from_its_journal(cluster, large_file):
    dataset = tfe.RecordDataset(large_file, 256, shuffle=True).map(lambda batch: batch["i"])
    batches = cluster.read(dataset, max_outstanding_requests=2).as_numpy_iterator()
    found = [next(batches) for _ in range(10)]
    cluster.dispatcher.kill()
    cluster.dispatcher.wait()
    cluster.start_dispatcher()
    numbers = np.concatenate([*found, *batches]).tolist()
    # Each worker may miss the one split that was on its way.
    assert len(set(numbers)) == len(numbers) >= 38 * SPLIT
