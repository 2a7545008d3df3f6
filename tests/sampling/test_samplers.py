import collections
import itertools

import keras
import numpy as np
import pytest
import scipy.stats
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import FIXTURES, save_and_restore
from tensorflow_ext import samplers
from tensorflow_ext.text import END_ID, PAD_ID, START_ID

SENTENCES = [list(range(10 * i + 10, 10 * i + 11 + i % 4)) for i in range(23)]
IDS = [word for sentence in SENTENCES for word in (*sentence, END_ID)]


def plain(elements):
    return [tf.nest.map_structure(lambda t: t.numpy().tolist(), each) for each in elements]


def values(elements):
    return [int(value) for each in elements for value in np.ravel(tf.nest.flatten(each)[0])]


@pytest.fixture(params=["count", "arrays", "records", "gzip records", "stream"])
def ten(request, tmp_path):
    """The numbers below ten, as each kind of data that a sampler takes."""
    if request.param.endswith("records"):
        compression = "gzip" if "gzip" in request.param else None
        tfe.write_records(tmp_path / "r", ({"i": i} for i in range(10)), compression=compression)
        return tfe.RecordDataset(tmp_path / "r")
    return {
        "count": 10,
        "arrays": (np.arange(10), {"other": np.ones((10, 2))}),
        "stream": tf.data.Dataset.range(20).filter(lambda i: i < 10),
    }[request.param]


@pytest.mark.parametrize(("batch_size", "epoch_size"), [(None, 4), (3, 7), (4, 25)])
def test_an_epoch_continues_where_the_last_stopped(ten, batch_size, epoch_size):
    sampler = samplers.sequential(ten, batch_size, epoch_size=epoch_size)
    assert len(sampler) == -(-epoch_size // (batch_size or 1))
    drawn = [value for _ in range(3) for value in values(sampler)]
    assert drawn == [i % 10 for i in range(3 * epoch_size)]


def test_shuffled_epochs_are_stretches_of_whole_permutations(ten):
    sampler = samplers.shuffled(ten, 4, seed=5, epoch_size=6)
    drawn = [value for _ in range(5) for value in values(sampler)]
    passes = [drawn[start : start + 10] for start in (0, 10, 20)]
    assert [sorted(each) for each in passes] == [list(range(10))] * 3
    assert len(set(map(tuple, passes))) == 3
    assert values(samplers.shuffled(ten, seed=5, first_epoch=1)) == passes[1]
    assert values(samplers.shuffled(ten, 3, seed=6)) != passes[0]


def test_a_dropped_remainder_starts_the_next_epoch_of_a_stated_size():
    sampler = samplers.sequential(10, 3, epoch_size=7, drop_remainder=True)
    assert sampler.element_spec.shape == [3]
    assert values(sampler) + values(sampler) == [*range(10), 0, 1]
    whole = samplers.sequential(10, 3, drop_remainder=True)
    assert values(whole) == values(whole) == list(range(9))


def test_a_shard_or_batches_of_records_stay_what_they_are(tmp_path):
    tfe.write_records(tmp_path / "r", ({"i": i} for i in range(6)))
    twice = tfe.RecordDataset(tmp_path / "r", shard=(1, 2), epochs=2)
    assert sorted(values(samplers.shuffled(twice))) == [1, 1, 3, 3, 5, 5]
    in_batches = tfe.RecordDataset(tmp_path / "r", 1)
    assert samplers.shuffled(in_batches).element_spec == in_batches.element_spec


def test_sparse_and_ragged_elements_are_shuffled_too():
    def element(i):
        return tf.sparse.from_dense([0, i + 1]), tf.RaggedTensor.from_tensor([[i]]), i

    drawn = list(samplers.shuffled(tf.data.Dataset.range(8).map(element)))
    assert all(sparse.values[0] - 1 == ragged[0, 0] == i for sparse, ragged, i in drawn)
    order = [int(i) for _, _, i in drawn]
    assert order != sorted(order) == list(range(8))


def test_every_position_comes_once_around_each_power_of_two():
    for count in (1, 2, 3, 255, 256, 257, 2**16, 2**16 + 1, 2**18 + 1):
        (order,) = samplers.shuffled(count, count)
        np.testing.assert_array_equal(np.sort(order), np.arange(count))


def test_the_order_is_that_of_shuffled_records(tmp_path):
    tfe.write_records(tmp_path / "r", ({"i": i} for i in range(50)))
    records = tfe.RecordDataset(tmp_path / "r", 8, shuffle=True, seed=-3, epochs=2)
    assert values(samplers.shuffled(50, 64, seed=-3, epoch_size=100)) == values(records)


def test_a_permutation_keeps_no_trace_of_the_order():
    order = np.array(values(samplers.shuffled(40000, 40000)))
    assert sorted(order) == list(range(40000))
    for pairs in ((np.arange(39999), order[1:]), (order[:-1], order[1:])):
        table = np.histogram2d(*pairs, bins=16)[0]
        assert scipy.stats.chisquare(table.ravel()).pvalue > 1e-3
    firsts = values(samplers.shuffled(50, 50000, epoch_size=10000))[::50]
    assert scipy.stats.chisquare(np.bincount(firsts, minlength=50)).pvalue > 1e-3


def test_balanced_draws_a_class_and_then_a_member_uniformly():
    labels = np.random.default_rng(0).permutation(["a"] * 1 + ["b"] * 4 + ["c"] * 45)
    sampler = samplers.balanced(labels, batch_size=3000)
    assert sampler.cardinality() == tf.data.INFINITE_CARDINALITY
    drawn = values(sampler.take(10))
    expected = [10000 / np.sum(labels == label) for label in labels]
    assert scipy.stats.chisquare(np.bincount(drawn), expected).pvalue > 1e-3
    assert values(sampler.take(10)) != drawn
    assert values(samplers.balanced(labels, batch_size=3000).take(10)) == drawn
    assert values(samplers.balanced(labels, 1, batch_size=3000).take(10)) != drawn


@pytest.mark.parametrize(("count", "rows", "steps"), [(4, 3, 5), (50, 1, 7), (103, 4, 5)])
def test_the_rows_of_a_text_stream_continue(count, rows, steps):
    stream = samplers.text_stream(np.arange(count), rows, steps)
    inputs, targets = (np.concatenate(part, 1) for part in zip(*plain(stream), strict=True))
    assert inputs.ravel().tolist() == list(range((count - 1) // rows * rows))
    assert (targets == inputs + 1).all()
    assert len(stream) == -(-inputs.shape[1] // steps)


def test_a_text_stream_without_remainder_has_a_static_shape():
    stream = samplers.text_stream(np.arange(103), 4, 6, drop_remainder=True)
    assert (stream.element_spec[0].shape, len(stream)) == ([4, 6], 4)


@pytest.mark.parametrize("steps", [None, 1, 3])
def test_sentences_come_once_an_epoch_in_groups_of_one_length(steps):
    sampler = samplers.sentences(IDS, 4, steps)

    def epoch():
        groups, batches = [], plain(sampler)
        assert len(batches) == len(sampler)
        for inputs, targets in batches:
            assert len(targets) <= 4
            assert len(targets[0]) <= (steps or 5)
            (begins,) = set(inputs["begin"])
            pair = np.array([inputs["ids"], targets])
            groups.append(pair if begins else np.concatenate([groups.pop(), pair], axis=2))
        rows = [pair for group in groups for pair in zip(*group.tolist(), strict=True)]
        assert sorted(rows) == [([START_ID, *each], [*each, END_ID]) for each in SENTENCES]
        return [frozenset(group[1, :, 0]) for group in groups]

    first, second = epoch(), epoch()
    assert set(first) != set(second)


def test_only_full_groups_of_sentences_on_request():
    sampler = samplers.sentences(IDS, 4, 1, drop_remainder=True)
    assert sampler.element_spec[0]["begin"].shape == [4]
    assert len(plain(sampler)) == 2 + 3 + 4 + 5


@pytest.mark.parametrize("size", [1, 2, 6])
def test_a_context_has_a_start_and_nothing_of_the_sentence_before(size):
    expected = [
        (([PAD_ID] * size + [START_ID] + sentence[:place])[-size:], target)
        for sentence in [[], *SENTENCES]
        for place, target in enumerate([*sentence, END_ID])
    ]
    windows = samplers.context_windows([END_ID, *IDS], size)
    assert plain(windows) == expected
    (batch,) = plain(samplers.shuffled(windows, 1000))
    assert sorted(zip(*batch, strict=True)) == sorted(expected)


def test_contexts_with_other_markers():
    windows = samplers.context_windows([5, 0, 6, 0], 3, start_id=9, end_id=0, pad_id=-1)
    assert plain([windows.gather([2, 3])]) == [([[-1, -1, 9], [-1, 9, 6]], [6, 0])]


SAMPLERS = {
    "sequential": lambda: samplers.sequential(50, 3, epoch_size=20),
    "shuffled": lambda: samplers.shuffled(np.arange(50), 3, seed=1, epoch_size=20),
    "single": lambda: samplers.shuffled(50, epoch_size=20),
    "stream": lambda: samplers.shuffled(tf.data.Dataset.range(50), 3, epoch_size=20),
    "balanced": lambda: samplers.balanced([0, 1, 1, 2, 2, 2]).take(20),
    "text_stream": lambda: samplers.text_stream(IDS, 2, 3),
    "sentences": lambda: samplers.sentences(IDS, 4, 2),
    "context_windows": lambda: samplers.shuffled(samplers.context_windows(IDS, 2), 8),
}


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_new_sampler_resumes_the_step_and_the_epoch_of_a_checkpoint(name, tmp_path):
    undisturbed, saved, restored = (SAMPLERS[name]() for _ in range(3))
    epochs = [plain(undisturbed) for _ in range(3)]
    assert plain(saved) == epochs[0]
    iterator = iter(saved)
    begun = plain(itertools.islice(iterator, 3))
    assert begun + plain(save_and_restore(iterator, restored, tmp_path)) == epochs[1]
    assert plain(restored) == epochs[2]


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_sampler_is_a_graph_without_python(name):
    graph = SAMPLERS[name]()._as_serialized_graph().numpy()
    assert b"EpochStepsDataset" in graph
    assert b"PyFunc" not in graph


def test_a_checkpoint_of_version_1_resumes():
    options = tf.data.Options()
    options.autotune.enabled = False  # Or what is stored would depend on the number of cores.
    iterator = iter(samplers.sequential(50, 3, epoch_size=20).with_options(options))
    tf.train.Checkpoint(iterator=iterator).read(str(FIXTURES / "samplers1" / "sequential"))
    assert values(iterator) == list(range(26, 40))


def test_a_checkpoint_of_another_sampler_is_refused(tmp_path):
    with pytest.raises(tf.errors.FailedPreconditionError, match="another number of steps"):
        save_and_restore(iter(samplers.shuffled(50, 3)), samplers.shuffled(50, 5), tmp_path)


def test_fit_and_tf_function_each_take_the_next_epoch():
    seen = []

    class Recorder(keras.Model):
        def train_step(self, data):
            seen.extend(values([data]))
            return {}

    model = Recorder()
    model.compile(run_eagerly=True)
    sampler = samplers.sequential(100, 2, epoch_size=5)
    model.fit(sampler, epochs=3, verbose=0, shuffle=False)
    assert seen == list(range(15))
    total = tf.function(lambda: sampler.unbatch().reduce(np.int64(0), lambda a, b: a + b))
    assert [total(), total()] == [sum(range(15, 20)), sum(range(20, 25))]
    assert collections.Counter(values(sampler.repeat(2))) == collections.Counter(range(25, 35))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: samplers.sequential(0), "no examples"),
        (lambda: samplers.sequential(5, 0), "batch_size must be at least 1"),
        (lambda: samplers.sequential(5, 4, epoch_size=3, drop_remainder=True), "at least 4"),
        (lambda: samplers.shuffled(([1, 2], [1])), "same number of rows"),
        (lambda: samplers.shuffled(tf.data.Dataset.range(3).repeat()), "endless"),
        (lambda: samplers.shuffled(5, seed=None), "seed must be an integer"),
        (lambda: samplers.balanced([[0, 1]]), "must be a vector"),
        (lambda: samplers.text_stream([1, 2, 3], 3, 1), "needs 4 ids"),
        (lambda: samplers.text_stream([0.5, 1.5], 1, 1), "must be integers"),
        (lambda: samplers.sentences([5, END_ID, 6], 1), "the last too"),
        (lambda: samplers.sentences(IDS, 50, drop_remainder=True), "no 50 sentences"),
        (lambda: samplers.context_windows([], 1), "not empty"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
