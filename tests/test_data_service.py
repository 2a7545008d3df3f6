"""tf.data service, with its dispatcher and workers in this process."""

import pytest
import tensorflow as tf

import capture_builders
import tensorflow_ext as tfe
from helpers import flat

service = tf.data.experimental.service


@pytest.fixture(scope="module")
def distribute():
    dispatcher = service.DispatchServer()
    address = dispatcher.target.split("://")[1]
    workers = [service.WorkerServer(service.WorkerConfig(address)) for _ in range(2)]
    yield service.distribute(service.ShardingPolicy.DYNAMIC, dispatcher.target)
    del workers


def test_each_capture_goes_to_one_worker(tmp_path, distribute):
    for i in range(5):
        (tmp_path / str(i)).write_bytes(capture_builders.pcap(capture_builders.payloads(9, 9 * i)))
    dataset = tfe.PcapDataset(tmp_path, 4).apply(distribute)
    assert sorted(flat(dataset, 1)) == capture_builders.payloads(45)


@pytest.mark.parametrize("shuffle", [False, True])
def test_each_record_comes_once_an_epoch(tmp_path, distribute, shuffle):
    tfe.write_records(tmp_path, ({"i": i} for i in range(2500)), max_file_bytes=20000)
    dataset = tfe.RecordDataset(tmp_path, 100, shuffle=shuffle, epochs=2).apply(distribute)
    assert sorted(flat(dataset, "i")) == sorted([*range(2500)] * 2)
