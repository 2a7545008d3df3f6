"""The iterator that every source shares: its eager `next()`, its buffers and its threads."""

import gc

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe

COUNT = 40


def sample(i):
    return {
        "z": np.full((300, 100), i, np.int32),
        "ragged": np.arange(i % 4, dtype=np.float32),
        "grid": np.ones((i % 3, i % 2), np.uint8),
        "rows": np.full((i % 3, 2), i, np.int16),
        "text": b"t" * i,
        "a": i,
    }


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("iterator")
    tfe.write_records(folder, map(sample, range(COUNT)))
    return folder


def described(element):
    tensors = tf.nest.flatten(element, expand_composites=True)
    specs = tf.nest.map_structure(tf.type_spec_from_value, element)
    return repr(specs), [(each.dtype, np.asarray(each).tolist()) for each in tensors]


def assert_next_is_like_get_next(dataset):
    found, stock = [described(element) for element in dataset], iter(dataset)
    assert found == [described(stock.get_next()) for _ in found]
    assert not stock.get_next_as_optional().has_value()
    # Behind another stage, a `map` makes the elements.
    assert found == [described(element) for element in dataset.take(-1)]


@pytest.mark.parametrize(
    "arguments",
    [
        {"keys": ["text", "a"]},
        {"keys": ["text", "ragged", "rows"], "batch_size": 7, "label": "a"},
        {"keys": ["rows", "ragged"], "batch_size": 7, "drop_remainder": True, "label": ["a"]},
        {"keys": ["grid", "a"], "batch_size": 7},
        {"keys": ["grid", "ragged", "rows"], "label": "a"},
    ],
)
def test_next_gives_what_tensorflows_own_get_next_gives(path, arguments):
    assert_next_is_like_get_next(tfe.RecordDataset(path, **arguments))


@pytest.mark.parametrize("batch_size", [None, 2])
def test_next_builds_sparse_tensors_as_tensorflow_does(tmp_path, batch_size):
    (tmp_path / "rows").write_text("1 0:1 7:2\n0\n1 3:4\n0\n0\n")
    assert_next_is_like_get_next(tfe.LibsvmDataset(tmp_path / "rows", 9, batch_size))


def test_next_sets_every_attribute_that_tensorflow_sets(path, tmp_path):
    def attributes(value):
        if isinstance(value, tf.Tensor):
            return value.numpy().tolist()
        if isinstance(value, tf.__internal__.CompositeTensor):
            return {name: attributes(part) for name, part in vars(value).items()}
        return value

    (tmp_path / "rows").write_text("1 0:1 7:2\n0\n")
    ragged = tfe.RecordDataset(path, 7, keys=["ragged", "rows"])
    for dataset in (ragged, tfe.LibsvmDataset(tmp_path / "rows", 9, 2)):
        ours, stock = next(iter(dataset)), iter(dataset).get_next()
        assert [*map(attributes, tf.nest.flatten(ours))] == [
            *map(attributes, tf.nest.flatten(stock))
        ]


def test_eager_and_traced_steps_share_one_place(path):
    iterator = iter(tfe.RecordDataset(path, keys=["a"]))
    assert isinstance(iterator, tf.data.Iterator)
    passed, captured = tf.function(lambda it: next(it)), tf.function(lambda: next(iterator))
    steps = [next(iterator), passed(iterator), captured(), next(iterator)]
    assert [int(step["a"]) for step in steps] == [0, 1, 2, 3]


def test_asynchronous_execution_still_ends(path):
    with tf.experimental.async_scope():
        assert [int(x["a"]) for x in tfe.RecordDataset(path, keys=["a"])] == list(range(COUNT))


def test_kept_batches_are_never_recycled_and_outlive_the_iterator(path):
    kept = [batch["z"] for i, batch in enumerate(tfe.RecordDataset(path, 2)) if i % 3 == 0]
    gc.collect()
    assert [np.unique(each).tolist() for each in kept] == [[i, i + 1] for i in range(0, COUNT, 6)]


@pytest.mark.parametrize("shuffle", [False, True])
def test_thread_settings_do_not_change_the_output(path, shuffle):
    def read(**threading):
        options = tf.data.Options()
        for name, value in threading.items():
            setattr(options.threading, name, value)
        dataset = tfe.RecordDataset(path, 16, keys=["z"], shuffle=shuffle).with_options(options)
        return np.concatenate([batch["z"] for batch in dataset])

    alone = read(max_intra_op_parallelism=1)
    assert sorted(alone.mean((1, 2))) == list(range(COUNT))
    for size in (1, 4):
        np.testing.assert_array_equal(read(private_threadpool_size=size), alone)
