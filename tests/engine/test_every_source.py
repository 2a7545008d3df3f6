"""The rules that all file sources share, tested on each."""

import gzip
import itertools
import os

import pytest
import tensorflow as tf

from helpers import save_and_restore, until_error
from source_table import ALL


def test_each_way_to_name_files(source, monkeypatch):
    files = source.three_files()
    (source.folder / "README.md").write_text("notes")
    (source.folder / "_SUCCESS").touch()
    names = list(map(str, files))
    for named in (
        files,
        names,
        tf.constant(names),
        source.folder,
        f"{source.folder}/*",
        iter(files),
    ):
        assert source.numbers(source.dataset(named, 5)) == ALL
    order = list if source.kind.ignores_time else lambda found: (found[0], sorted(found))
    assert order(source.numbers(source.dataset(files[::-1]))) == order(ALL[7:] + ALL[:7])
    monkeypatch.chdir(source.folder)
    relative = source.dataset("a")
    monkeypatch.chdir("/")
    assert source.numbers(relative) == ALL[:7]


def test_data_named_like_a_note_or_a_pattern_is_read(source):
    source.write("x.txt", [0])
    odd = source.write(os.fsdecode(b"y[1] \xff"), [1])
    assert source.numbers(source.dataset(source.folder)) == [0, 1]
    assert source.numbers(source.dataset(odd)) == [1]


def test_a_pattern_is_resolved_once(source):
    source.write("a", [0])
    dataset = source.dataset(source.folder / "*")
    source.write("b", [1])
    assert source.numbers(dataset) == [0]


def test_a_name_that_matches_nothing_is_an_error(source):
    with pytest.raises(FileNotFoundError, match=r"data/\*\.none"):
        source.dataset([source.write("a", [0]), source.folder / "*.none"])
    (source.folder / "empty").mkdir()
    with pytest.raises(FileNotFoundError, match="empty: the directory holds no data file"):
        source.dataset(source.folder / "empty")
    with pytest.raises(ValueError, match="filenames is empty"):
        source.dataset([])
    with pytest.raises(TypeError, match="filenames must be"):
        source.dataset(None)
    symbolic = tf.data.Dataset.from_tensors("/no/such*").flat_map(lambda x: source.dataset(x))
    assert "/no/such*" in until_error(symbolic)[1].message


def test_a_vanished_file_is_an_error_even_under_skip(source):
    path = source.write("a", [0])
    dataset = source.dataset(path, on_error="skip")
    path.unlink()
    assert isinstance(until_error(dataset)[1], tf.errors.NotFoundError)


@pytest.mark.parametrize("scheme", ["ram", "file"])
def test_tensorflow_file_systems(source, scheme):
    folder = f"{scheme}://{source.folder}"
    for path in source.three_files():
        content = path.read_bytes()
        with tf.io.gfile.GFile(f"{folder}/{path.name}", "wb") as file:
            file.write(content)
    assert source.numbers(source.dataset(f"{folder}/[abc]", 4)) == ALL


def test_batches_span_files(source):
    files = source.three_files()
    assert source.batches(source.dataset(files, 10)) == [ALL[:10], ALL[10:20], ALL[20:]]
    assert source.batches(source.dataset(files, 10, drop_remainder=True)) == [ALL[:10], ALL[10:20]]
    assert source.batches(source.dataset(files, 2**40)) == [ALL]


def test_a_second_epoch(source):
    dataset = source.dataset(source.three_files(), 5)
    assert source.numbers(dataset) == source.numbers(dataset) == ALL
    assert source.numbers(dataset.repeat(2)) == ALL * 2


@pytest.mark.parametrize("calls", [None, 2])
def test_interleave(source, calls):
    names = [str(source.write("a", [0, 2, 4])), str(source.write("b", [1, 3]))]
    dataset = tf.data.Dataset.from_tensor_slices(names).interleave(
        lambda name: source.dataset(name), cycle_length=2, num_parallel_calls=calls
    )
    assert source.numbers(dataset) == [0, 1, 2, 3, 4]
    whole = tf.data.Dataset.from_tensors(str(source.folder)).flat_map(lambda x: source.dataset(x))
    order = list if source.kind.ignores_time else sorted
    assert order(source.numbers(whole)) == order([0, 2, 4, 1, 3])


def test_composes_with_stock_transformations(source):
    key = source.kind.key
    dataset = source.dataset(source.three_files(), 4).unbatch().map(lambda x: x[key]).cache()
    even = dataset.filter(lambda i: i % 2 == 0).shuffle(9).skip(0).prefetch(2)
    assert sorted(even.as_numpy_iterator()) == ALL[::2]
    windows = dataset.window(3, 10).flat_map(lambda window: window.batch(3))
    assert [w.tolist() for w in windows.as_numpy_iterator()] == [ALL[:3], ALL[10:13], ALL[20:]]


@pytest.mark.parametrize("count", [1, 2, 5])
def test_each_element_reaches_exactly_one_shard(source, count):
    files = source.three_files()
    shards = [source.numbers(source.dataset(files, 3, shard=(i, count))) for i in range(count)]
    assert sorted(itertools.chain(*shards)) == ALL
    if source.kind.deals_in_turn:
        assert shards == [ALL[i::count] for i in range(count)]
    else:
        assert max(map(len, shards)) <= 2 * len(ALL) / count + 3


def test_more_shards_than_elements(source):
    path = source.write("a", [0, 1])
    shards = [source.numbers(source.dataset(path, 3, shard=(i, 4))) for i in range(4)]
    assert sorted(itertools.chain(*shards)) == [0, 1]


def test_an_input_context_shards_and_turns_auto_sharding_off(source):
    context = tf.distribute.InputContext(num_input_pipelines=3, input_pipeline_id=1)
    files = source.three_files()
    dataset = source.dataset(files, 2, shard=context).prefetch(1)
    assert source.numbers(dataset) == source.numbers(source.dataset(files, shard=(1, 3)))
    policy = dataset.options().experimental_distribute.auto_shard_policy
    assert policy == tf.data.experimental.AutoShardPolicy.OFF


def test_a_fault_comes_after_all_before_it_and_the_iterator_advances(source):
    files = [source.write("a", range(9), bad=[5]), source.write("b", range(9, 12))]
    found = list(source.results(iter(source.dataset(files, 3))))
    assert found == [[0, 1, 2], [3, 4], "error", [6, 7, 8], [9, 10, 11]]
    found = list(source.results(iter(source.dataset(files, 3, drop_remainder=True))))
    assert found == [[0, 1, 2], "error", [3, 4, 6], [7, 8, 9]]
    assert source.numbers(source.dataset(files, 3).ignore_errors()) == ALL[:5] + ALL[6:12]


def test_skip_refills_the_batch_and_logs(source, capfd):
    path = source.write("a", range(7), bad=[1])
    assert source.batches(source.dataset(path, 3, on_error="skip")) == [[0, 2, 3], [4, 5, 6]]
    assert f"skipped {path}: " in capfd.readouterr().err


@pytest.mark.parametrize(
    "options",
    [{}, {"batch_size": 3}, {"batch_size": 3, "drop_remainder": True}, {"shard": (1, 2)}],
    ids=str,
)
def test_resumes_exactly_from_every_place(source, tmp_path, options):
    files = [
        source.write("a", range(6), bad=[3]),
        source.write("b", range(6, 13), gzip.compress, [7, 9]),
    ]
    dataset = source.dataset(files, **options)
    everything = list(source.results(iter(dataset)))
    assert "error" in everything
    for done in range(len(everything) + 2):
        iterator = iter(dataset)
        list(itertools.islice(source.results(iterator), done))
        restored = save_and_restore(iterator, source.dataset(files, **options), tmp_path)
        assert list(source.results(restored)) == everything[done:]


@pytest.mark.parametrize("symbolic", [False, True])
def test_resumes_inside_a_pipeline(source, tmp_path, symbolic):
    options = tf.data.Options()
    options.experimental_symbolic_checkpoint = symbolic
    dataset = source.dataset(source.three_files(), 2).repeat(2).prefetch(3).with_options(options)
    iterator = iter(dataset)
    first = source.numbers(itertools.islice(iterator, 7))
    assert first + source.numbers(save_and_restore(iterator, dataset, tmp_path)) == ALL * 2


def test_a_checkpoint_follows_moved_data_and_a_new_batch_size(source, tmp_path):
    source.three_files()
    iterator = iter(source.dataset(source.folder, 5))
    next(iterator)
    moved = source.dataset(source.folder.rename(tmp_path / "moved"), 100)
    assert source.batches(save_and_restore(iterator, moved, tmp_path)) == [ALL[5:]]


def test_a_checkpoint_of_other_data_is_refused(source, tmp_path):
    path = source.write("a", range(40))
    iterator = iter(source.dataset(path, 5))
    next(iterator)
    with pytest.raises(tf.errors.FailedPreconditionError, match="another dataset"):
        save_and_restore(iterator, source.dataset(path, 5, shard=(0, 2)), tmp_path)
    source.write("a", range(1, 41))
    with pytest.raises(tf.errors.FailedPreconditionError, match="has changed"):
        save_and_restore(iterator, source.dataset(path, 5), tmp_path)


def test_inside_tf_function(source):
    files, key = source.three_files(), source.kind.key

    def total(dataset):
        result = tf.constant(0, tf.int64)
        for batch in dataset:
            result += tf.reduce_sum(tf.cast(batch[key], tf.int64))
        return result

    captured = source.dataset(files, 4)
    assert tf.function(total)(captured) == sum(ALL)
    assert tf.function(lambda: total(captured))() == sum(ALL)
    assert tf.function(lambda: total(source.dataset(files, 4)))() == sum(ALL)
    assert tf.function(lambda x: total(source.dataset(x, 4)))(tf.constant(str(files[0]))) == 21
    assert tf.function(lambda: next(iter(captured))[key])().numpy().tolist() == ALL[:4]


@pytest.mark.parametrize("one_shot", [True, False])
def test_in_a_v1_graph(source, one_shot):
    files = source.three_files()
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        dataset = source.dataset(files, 20)
        if one_shot:
            iterator = tf.compat.v1.data.make_one_shot_iterator(dataset)
        else:
            iterator = tf.compat.v1.data.make_initializable_iterator(dataset)
            session.run(iterator.initializer)
        batch = iterator.get_next()[source.kind.key]
        assert [*session.run(batch), *session.run(batch)] == ALL
        with pytest.raises(tf.errors.OutOfRangeError):
            session.run(batch)
