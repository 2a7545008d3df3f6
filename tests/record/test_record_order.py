"""Length, shuffling, epochs, shards, checkpoints and gather."""

import itertools
import os
import resource

import keras
import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import flat, python, save_and_restore

COUNT = 50
ALL = list(range(COUNT))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    samples = ({"i": i, "x": np.full((1 + i % 7, 2), i, np.float32), "label": i % 2} for i in ALL)
    tfe.write_records(folder, samples, max_file_bytes=2000)
    return folder


def shuffled(path, batch_size=8, **options):
    return tfe.RecordDataset(path, batch_size, shuffle=True, **options)


@pytest.fixture(scope="module")
def epochs(path):
    """The order of each epoch, each from a new dataset."""
    orders = [flat(shuffled(path, first_epoch=epoch), "i") for epoch in range(12)]
    assert all(sorted(order) == ALL for order in orders)
    assert len({tuple(order) for order in orders}) == 12
    return orders


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("drop_remainder", [False, True])
def test_len_is_exact_and_shards_partition_the_records(path, shuffle, drop_remainder):
    for batch_size, count, repeats in [
        (None, 1, 1),
        (7, 1, 3),
        (17, 3, 1),
        (13, 4, 2),
        (1, 8, 1),
        (99, 2, 0),
    ]:
        options = {"shuffle": shuffle, "drop_remainder": drop_remainder, "epochs": repeats}
        shards = [
            tfe.RecordDataset(path, batch_size, shard=(i, count), **options) for i in range(count)
        ]
        batches = [list(shard) for shard in shards]
        assert [len(shard) for shard in shards] == list(map(len, batches))
        found = sorted(flat(itertools.chain(*batches), "i"))
        if drop_remainder:
            assert {len(each) for each in batches} == {
                COUNT // count // (batch_size or 1) * repeats
            }
            assert np.bincount(found, minlength=1).max() <= repeats
        else:
            assert found == sorted(ALL * repeats)
        assert shards[0].num_records == COUNT


def test_the_length_is_unknown_under_skip_and_infinite_without_epochs(path):
    assert shuffled(path, on_error="skip").cardinality() == tf.data.UNKNOWN_CARDINALITY
    assert shuffled(path, epochs=None).cardinality() == tf.data.INFINITE_CARDINALITY
    assert list(shuffled(path, 99, epochs=None, drop_remainder=True)) == []


def test_the_order_depends_on_seed_and_epoch_alone(path, epochs):
    assert flat(shuffled(path, None), "i") == flat(shuffled(path, 50, pad=True), "i") == epochs[0]
    assert flat(shuffled(path, seed=1), "i") not in epochs
    assert flat(shuffled(path, shard=(1, 3), first_epoch=2), "i") == epochs[2][1::3]


def test_the_shuffle_is_global(tmp_path):
    tfe.write_records(tmp_path, ({"i": i} for i in range(5000)), max_file_bytes=20_000)
    order = np.array(flat(shuffled(tmp_path, 500), "i"))
    assert sorted(order) == [*range(5000)]
    assert abs(np.corrcoef(order, np.arange(5000))[0, 1]) < 0.05
    assert abs(np.corrcoef(order[1:], order[:-1])[0, 1]) < 0.05


def test_each_iteration_is_the_next_epoch_however_it_is_made(path, epochs):
    dataset = shuffled(path)

    def collect(batches):
        return batches.reduce(tf.zeros([0], tf.int64), lambda seen, x: tf.concat([seen, x["i"]], 0))

    captured, passed = tf.function(lambda: collect(dataset)), tf.function(collect)
    unread = [iter(dataset), iter(dataset.prefetch(2))]
    found = [
        flat(dataset, "i"),
        flat(dataset.map(lambda x: x), "i"),
        flat(dataset.prefetch(1), "i"),
    ]
    found += [each.numpy().tolist() for each in (captured(), captured(), passed(dataset))]
    assert found == epochs[:6]
    assert flat(dataset.repeat(2), "i") == epochs[6] + epochs[7]
    assert flat(unread[0], "i") == epochs[8]


def test_a_dataset_made_inside_a_function_or_graph_keeps_counting(path, epochs):
    function = tf.function(lambda: next(iter(shuffled(path, COUNT)))["i"])
    assert [function().numpy().tolist() for _ in range(3)] == epochs[:3]
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        iterator = tf.compat.v1.data.make_initializable_iterator(shuffled(path, COUNT))
        batch = iterator.get_next()["i"]
        for expected in epochs[:2]:
            session.run(iterator.initializer)
            assert session.run(batch).tolist() == expected


def test_several_epochs_in_one_iteration(path, epochs):
    dataset = shuffled(path, 30, epochs=2, first_epoch=1)
    assert [len(batch["i"]) for batch in dataset] == [30, 20, 30, 20]
    assert flat(dataset, "i") == epochs[3] + epochs[4]
    endless = shuffled(path, 30, epochs=None)
    assert flat(endless.take(5), "i") == epochs[0] + epochs[1] + epochs[2][:30]
    assert flat(endless.take(2), "i") == epochs[1]


@pytest.mark.parametrize("done", [0, 3, 7, 8])
def test_a_checkpoint_resumes_the_epoch_and_those_after_it(path, epochs, tmp_path, done):
    dataset = shuffled(path)
    list(dataset)
    iterator = iter(dataset)
    first = flat(itertools.islice(iterator, done), "i")
    resumed = shuffled(path)
    assert first + flat(save_and_restore(iterator, resumed, tmp_path), "i") == epochs[1]
    assert flat(resumed, "i") == epochs[2]
    with pytest.raises(tf.errors.FailedPreconditionError, match="another dataset"):
        save_and_restore(iterator, shuffled(path, seed=1), tmp_path)


@pytest.mark.parametrize("shuffle", [False, True])
def test_a_checkpoint_is_small_whatever_the_data(tmp_path, shuffle):
    samples = ({"x": np.zeros(5000 + i)} for i in range(600))
    tfe.write_records(tmp_path / "data", samples, max_file_bytes=100_000)
    iterator = iter(tfe.RecordDataset(tmp_path / "data", 16, shuffle=shuffle))
    for _ in range(5):
        next(iterator)
    tf.train.Checkpoint(iterator=iterator).write(str(tmp_path / "saved"))
    assert 0 < sum(file.stat().st_size for file in tmp_path.glob("saved.*")) < 4096


def test_more_files_than_descriptors(tmp_path):
    tfe.write_records(tmp_path, ({"i": i} for i in range(900)), max_file_bytes=70)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/proc/self/fd")) + 200, limits[1]))
    try:
        assert sorted(flat(shuffled(tmp_path, 100), "i")) == [*range(900)]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_gather(path):
    dataset = shuffled(path, shard=(1, 2), label="label", keys=["i", "x"])
    features, labels = dataset.gather([49, 0, 0, 22])
    assert features["i"].numpy().tolist() == [49, 0, 0, 22]
    assert features["x"][3].numpy().tolist() == [[22, 22]] * 2
    assert labels.numpy().tolist() == [1, 0, 0, 0]
    assert dataset.gather(np.int32(8))[0]["x"].shape == (2, 2)
    assert dataset.gather([])[1].shape == (0,)
    assert tf.function(dataset.gather)(tf.constant([5]))[0]["i"].numpy() == [5]
    gathered = dataset.gather(tf.data.Dataset.range(49, -1, -1).batch(16))
    assert len(gathered) == 4
    assert flat((features for features, _ in gathered), "i") == ALL[::-1]
    for bad in (-1, 50):
        with pytest.raises(
            tf.errors.InvalidArgumentError, match=f"is {bad}, and the dataset has 50"
        ):
            list(dataset.gather(tf.data.Dataset.from_tensors([0, bad])))
    with pytest.raises(TypeError, match="integers"):
        dataset.gather([0.5])


class Witness(keras.Model):
    """Learns from "x", and notes each record's place in the order."""

    def __init__(self):
        super().__init__()
        self.dense = keras.layers.Dense(1)
        self.seen = []

    def call(self, features, training=False):
        if training:
            tf.numpy_function(lambda i: self.seen.append(i.tolist()), [features["i"]], [])
        return self.dense(tf.reduce_mean(features["x"], 1))


@pytest.mark.parametrize("mirrored", [False, True])
def test_fit_sees_every_epoch_whole_and_in_a_new_order(path, mirrored, two_replicas):
    strategy = two_replicas if mirrored else tf.distribute.get_strategy()
    with strategy.scope():
        model = Witness()
        model.compile("sgd", "mse")
    orders = []

    def end_epoch(epoch, logs):
        # Replicas report in either order.
        steps = zip(*[iter(model.seen)] * strategy.num_replicas_in_sync, strict=True)
        orders.append([sorted(itertools.chain(*step)) for step in steps])
        model.seen.clear()

    dataset = tfe.RecordDataset(path, 32, label="label", shuffle=True, pad=True)
    callback = keras.callbacks.LambdaCallback(on_epoch_end=end_epoch)
    model.fit(dataset, epochs=3, verbose=0, callbacks=[callback])
    assert [sorted(itertools.chain(*order)) for order in orders] == [ALL] * 3
    assert len({str(order) for order in orders}) == 3


def test_each_replica_can_have_its_own_shard(path, epochs, two_replicas):
    steps = two_replicas.distribute_datasets_from_function(
        lambda context: shuffled(path, 5, shard=context, keys=["i"])
    )
    for expected in epochs[:2]:
        assert [int(i) for step in steps for part in step["i"].values for i in part] == expected


COUNT_COMPILATIONS = """
import glob, sys, keras, tensorflow_ext as tfe
path, dumps = sys.argv[1:]
for pad in ({"x": [7, 2]}, True):
    inputs = {"x": keras.Input([None, 2], name="x")}
    model = keras.Model(inputs, keras.layers.Dense(1)(keras.layers.GlobalMaxPool1D()(inputs["x"])))
    model.compile("sgd", "mse", jit_compile=True)
    options = dict(keys=["x"], label="label", shuffle=True, pad=pad, drop_remainder=True)
    model.fit(tfe.RecordDataset(path, 3, **options), epochs=3, verbose=0)
    print(len(glob.glob(dumps + "/*before_optimizations.txt")))
"""


def test_a_fixed_pad_shape_compiles_once(path, tmp_path):
    environment = os.environ | {"XLA_FLAGS": f"--xla_dump_to={tmp_path}"}
    fixed, total = map(
        int, python(COUNT_COMPILATIONS, path, tmp_path, env=environment).stdout.split()
    )
    assert fixed == 1
    assert total - fixed > 1
