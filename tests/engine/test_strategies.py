"""Training under tf.distribute sees each example once an epoch."""

import json
import subprocess
import sys

import keras
import pytest
import tensorflow as tf

from helpers import ROOT, free_ports
from source_table import ALL, KINDS, Source

ONCE = [float(number in ALL) for number in range(64)]


class Counter(keras.Model):
    """Trained by plain gradient descent, each weight counts how often its number was seen."""

    def __init__(self):
        super().__init__()
        self.counts = self.add_weight(shape=[len(ONCE)], initializer="zeros")

    def call(self, numbers):
        return tf.one_hot(tf.cast(numbers, tf.int32), len(ONCE)) * self.counts

    def compute_loss(self, x=None, y=None, y_pred=None, sample_weight=None, training=True):
        return -tf.reduce_sum(y_pred)


@pytest.fixture(scope="module")
def mirrored(two_replicas):
    with two_replicas.scope():
        model = Counter()
        model.compile(keras.optimizers.SGD(1.0))
    return model


def counts_by_epoch(model, dataset):
    counts = []
    callback = keras.callbacks.LambdaCallback(
        on_epoch_begin=lambda *_: model.counts.assign(tf.zeros(len(ONCE))),
        on_epoch_end=lambda *_: counts.append(model.counts.numpy().tolist()),
    )
    model.fit(dataset, epochs=2, shuffle=False, verbose=0, callbacks=[callback])
    return counts


# With 23 examples and batches of 2, the last step leaves one replica without any.
@pytest.mark.filterwarnings("ignore:Your input ran out of data")
class TestMirroredStrategy:
    def test_default_options(self, mirrored, source):
        dataset = source.numbered(source.three_files(), 2)
        assert counts_by_epoch(mirrored, dataset) == [ONCE] * 2

    def test_shards(self, mirrored, source):
        files = source.three_files()
        first, second = (source.numbered(files, 2, shard=(i, 2)) for i in range(2))
        dataset = first.concatenate(second)
        assert counts_by_epoch(mirrored, dataset) == [ONCE] * 2

    def test_an_input_context(self, mirrored, source):
        files = source.three_files()
        dataset = mirrored.distribute_strategy.distribute_datasets_from_function(
            lambda context: source.numbered(files, 2, shard=context)
        )
        assert counts_by_epoch(mirrored, dataset) == [ONCE] * 2

    def test_shuffled_records(self, mirrored, tmp_path):
        source = Source(KINDS["records"], tmp_path)
        dataset = source.numbered(source.write("a", ALL), 2, shuffle=True)
        assert counts_by_epoch(mirrored, dataset) == [ONCE] * 2


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory, loopback_only):
    """What each of two processes reports: see multi_worker.py."""
    folder = tmp_path_factory.mktemp("workers")
    for name, kind in KINDS.items():
        Source(kind, folder / name).three_files()
    Source(KINDS["records"], folder / "shuffled").write("a", ALL)
    cluster = {"worker": [f"127.0.0.1:{port}" for port in free_ports(2)]}
    processes = []
    try:
        for i in range(2):
            config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": i}})
            command = [
                sys.executable,
                ROOT / "tests" / "support" / "multi_worker.py",
                folder,
                folder / str(i),
            ]
            processes.append(subprocess.Popen(command, env=loopback_only | {"TF_CONFIG": config}))
        assert [process.wait(400) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    return [json.loads((folder / str(i)).read_text()) for i in range(2)]


@pytest.mark.parametrize("way", ["default", "shard", "context"])
@pytest.mark.parametrize("name", [*KINDS, "shuffled"])
def test_multi_worker_mirrored_strategy(two_workers, name, way):
    epochs = list(zip(*(worker[name][way] for worker in two_workers), strict=True))
    assert len(epochs) == 2
    for first, second in epochs:
        assert first["seen"]
        assert second["seen"]
        assert sorted(first["seen"] + second["seen"]) == ALL
        assert first["weights"] == second["weights"] == ONCE
    assert (epochs[0][0]["seen"] != epochs[1][0]["seen"]) == (name == "shuffled")
