"""Appends, batches, nested samples and missing keys."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import python
from sides import both, comparable, read_on_both_sides

RELEASED = Path(__file__).parents[1] / "fixtures" / "release1" / "data"


def numbers(values):
    return ({"i": i} for i in values)


def read(path):
    return [int(record["i"]) for record in tfe.numpy.RecordDataset(path)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_append_adds_files_and_leaves_the_old_ones(tmp_path):
    assert tfe.write_records(tmp_path, numbers(range(3)), append=True) == 3
    before, earlier = contents(tmp_path), tfe.numpy.RecordDataset(tmp_path)
    with tfe.RecordWriter(tmp_path, append=True) as writer:
        writer.write({"i": np.int64(3)})
        assert read(tmp_path) == [0, 1, 2]
    assert (read(tmp_path), len(list(earlier))) == ([0, 1, 2, 3], 3)
    after = contents(tmp_path)
    assert [name for name in before if before[name] != after[name]] == ["manifest.json"]
    stock = tf.data.TFRecordDataset([str(path) for path in tmp_path.glob("*.tfrecord")])
    feature = {"i": tf.io.FixedLenFeature([], tf.int64)}
    assert sorted(int(tf.io.parse_example(each, feature)["i"]) for each in stock) == [0, 1, 2, 3]
    tfe.write_records(tmp_path, [], append=True)
    assert contents(tmp_path) == after


@pytest.mark.parametrize(
    ("sample", "options", "text"),
    [
        ({"i": 0.5}, {}, "expected int64"),
        ({"i": [1]}, {}, r"found int64 \[1\]"),
        ({"i": 1, "j": 2}, {}, "'j': it is not one of"),
        ({"i": 1}, {"schema": {"i": tfe.Field([], "int32")}}, "disagree in key 'i'"),
        ({"i": 1}, {"schema": {"j": tfe.Field([], "int32")}}, "not one of the dataset's keys"),
        ({"i": 1}, {"overwrite": True}, "pass one"),
    ],
)
def test_an_append_that_conflicts_changes_nothing(tmp_path, sample, options, text):
    tfe.write_records(tmp_path, numbers([7]))
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=text):
        tfe.write_records(tmp_path, [{"i": 8}, sample], append=True, **options)
    assert contents(tmp_path) == before


def test_files_without_a_manifest_take_no_append(tmp_path):
    (tmp_path / "a.tfrecord").touch()
    with pytest.raises(FileExistsError, match="with a manifest"):
        tfe.write_records(tmp_path, numbers([1]), append=True)


def test_of_appends_at_once_each_lands_or_is_refused(tmp_path):
    tfe.write_records(tmp_path, numbers([-1]))

    def append(i):
        try:
            return [i] * tfe.write_records(tmp_path, numbers([i] * 50), append=True)
        except FileExistsError:
            return []

    with ThreadPoolExecutor(4) as pool:
        landed = [i for written in pool.map(append, range(24)) for i in written]
    assert landed
    assert sorted(read(tmp_path)) == [-1, *landed]


def test_parts_append_together_and_never_replace_the_dataset(tmp_path):
    tfe.write_records(tmp_path, numbers([0]))
    for part in (2, 1):
        tfe.write_records(tmp_path, numbers([part]), part=part, append=True)
    with pytest.raises(FileExistsError, match="waiting for merge_records"):
        tfe.write_records(tmp_path, numbers([9]), append=True)
    with pytest.raises(ValueError, match="pass append=True"):
        tfe.merge_records(tmp_path)
    assert read(tmp_path) == [0]
    assert tfe.merge_records(tmp_path, append=True) == tfe.merge_records(tmp_path, append=True) == 3
    assert read(tmp_path) == [0, 1, 2]


# Each child dies at a later step that changes the directory, until one gets through.
DIE_AT_EACH_STEP = """
import itertools, os, shutil, sys, tensorflow_ext as tfe
def read(): return [int(record["i"]) for record in tfe.numpy.RecordDataset(path)]
write, seen = tfe.write_records, set()
for step in itertools.count():
    path = f"{sys.argv[1]}/{step}"
    write(path, [{"i": 0}])
    if (child := os.fork()) == 0:
        steps = itertools.count()
        changes = ("open", "os.rename", "os.remove", "os.mkdir", "os.rmdir")
        sys.addaudithook(lambda event, _: event in changes and next(steps) == step and os._exit(9))
        write(path, [{"i": 1}, {"i": 2}], append=True, max_file_bytes=1)
        os._exit(0)
    died = os.waitpid(child, 0)[1]
    found = read()
    seen.add(tuple(found))
    write(path, [{"i": 3}], append=True)
    assert read() == [*found, 3]
    assert len(os.listdir(path)) == 2 * len(found) + 3
    if not died:
        break
assert step > 10 and seen == {(0,), (0, 1, 2)}, (step, seen)
"""


def test_a_killed_append_lands_whole_or_not_at_all(tmp_path):
    python(DIE_AT_EACH_STEP, tmp_path)
    assert read(tmp_path / "0") == [0, 3]


def test_an_append_that_runs_out_of_space_changes_nothing(tmp_path):
    tfe.write_records(tmp_path, numbers([7]))
    before = contents(tmp_path)
    code = """
import resource, sys, pytest, tensorflow_ext as tfe
for limit, count in ((5000, 1000), (200, 1)):  # In the data, and in the manifest.
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    with pytest.raises(OSError, match="File too large"):
        tfe.write_records(sys.argv[1], [{"i": 1}] * count, append=True)
"""
    python(code, tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["records", "records_gzip"])
def test_a_released_dataset_takes_an_append(tmp_path, name):
    folder = shutil.copytree(RELEASED / name, tmp_path / name)
    old = list(map(comparable, tfe.numpy.RecordDataset(folder)))
    tfe.write_records(folder, tfe.numpy.RecordDataset(folder, 4), batched=True, append=True)
    assert list(map(comparable, tfe.numpy.RecordDataset(folder))) == old * 2


def varied(i):
    return {
        "i": i,
        "name": f"n{i}",
        "dense": np.full((2, 3), i, np.float16),
        "user": {
            "ids": np.arange(i % 3, dtype=np.int32),
            "words": np.array(["a"] * (i % 2), object),
        },
        "grid": np.ones((i % 3, 1 + i % 2 if i % 3 else 0, 2), np.uint8),
    }


def test_the_batches_of_either_side_are_written_as_their_rows(tmp_path):
    tfe.write_records(tmp_path / "a", map(varied, range(11)))
    expected = list(map(comparable, tfe.numpy.RecordDataset(tmp_path / "a")))
    for number, batches in enumerate(both("RecordDataset", tmp_path / "a", 4)):
        assert tfe.write_records(tmp_path / str(number), batches, batched=True) == 11
        copy = tfe.numpy.RecordDataset(tmp_path / str(number))
        assert list(map(comparable, copy)) == expected


@pytest.mark.parametrize(
    ("batch", "error", "text"),
    [
        ({"i": [1, 2], "j": [1]}, ValueError, "differ in their number of rows"),
        ({"i": np.int64(1)}, ValueError, "key 'i': a batch needs a first dimension"),
        ({"i": tf.ragged.constant([[[1], [2, 3]]])}, ValueError, "row 0 is ragged itself"),
        (({"i": [1]}, [1]), TypeError, "it is a tuple"),
    ],
)
def test_a_bad_batch_writes_nothing(tmp_path, batch, error, text):
    with tfe.RecordWriter(tmp_path) as writer:
        with pytest.raises(error, match=f"batch 0: .*{text}"):
            writer.write_batch(batch)
        writer.write_batch({"i": np.arange(2)})
    assert read(tmp_path) == [0, 1]


def test_nested_samples_are_read_back_nested(tmp_path):
    samples = [{"a": {"b": i, "c": {"d": [i] * (i + 1)}}, "x/y": i} for i in range(2)]
    tfe.write_records(tmp_path, samples[:1])
    tfe.write_records(tmp_path, samples[1:], append=True)
    records, _ = read_on_both_sides("RecordDataset", tmp_path)
    assert tf.nest.map_structure(np.ndarray.tolist, records) == samples

    ((features, label),), _ = read_on_both_sides(
        "RecordDataset", tmp_path, 2, label="a/b", pad=True
    )
    assert (label.tolist(), features["a"]["c"]["d_shape"].tolist()) == ([0, 1], [[1], [2]])
    (_, (features, label)), _ = read_on_both_sides("RecordDataset", tmp_path, keys="x/y", label="a")
    assert (list(features), label["c"]["d"].tolist()) == (["x/y"], [1, 1])

    stock = next(iter(tf.data.TFRecordDataset([str(p) for p in tmp_path.glob("*.tfrecord")])))
    assert set(tf.train.Example.FromString(stock.numpy()).features.feature) == {
        "a/b",
        "a/c/d",
        "x/y",
    }
    spec = tf.TensorSpec([], tf.int64)
    assert list(tfe.parse_records(stock, {"a": {"b": spec}})["a"]) == ["b"]
    assert list(tfe.parse_records(stock, {"a/b": spec})) == ["a/b"]


@pytest.mark.parametrize(
    "sample", [{"a": {}}, {"a": {"b/c": 1}}, {"a/b": {"c": 1}}, {"a": {"b": 1}, "a/b": 2}]
)
def test_nesting_that_would_not_read_back_is_refused(tmp_path, sample):
    with pytest.raises(ValueError, match="sample 0: key 'a"):
        tfe.write_records(tmp_path, [sample])


def test_a_schema_of_some_keys_lets_them_be_missing(tmp_path):
    schema = {"age": tfe.Field([], "int8", default=-1), "u": {"tags": tfe.Field([None], "string")}}
    samples = [
        {"i": 0, "age": None, "u": None, "unused": None},
        {"i": 1, "age": 30, "u": {"tags": ["a"]}},
        {"i": 2, "u": {"tags": None}},
    ]
    tfe.write_records(tmp_path, samples, schema=schema)
    (batch,), _ = read_on_both_sides("RecordDataset", tmp_path, 3)
    assert (batch["i"].tolist(), batch["age"].tolist()) == ([0, 1, 2], [-1, 30, -1])
    assert batch["u"]["tags"].row_splits.tolist() == [0, 0, 1, 1]
