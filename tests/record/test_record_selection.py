"""Subsets, resuming with other shards, buckets, padding, and reading by position."""

import itertools
import pickle

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import save_and_restore
from record_builders import example, numbered, sequence_example, write_stock
from sides import both, read_on_both_sides

COUNT = 1300
SIZES = np.random.default_rng(0).integers(1, 60, COUNT)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    samples = (
        {"i": i, "user": np.int16(i % 90 - 9), "name": str(i % 90 - 9), "x": np.ones(size, np.int8)}
        for i, size in enumerate(SIZES)
    )
    tfe.write_records(folder, samples, max_file_bytes=50_000)
    return folder


def numbers(batches):
    return [int(i) for batch in batches for i in np.atleast_1d(batch["i"])]


def read(*arguments, **options):
    return numbers(tfe.numpy.RecordDataset(*arguments, **options))


@pytest.mark.parametrize("key", [None, "user"])
@pytest.mark.parametrize("shuffle", [False, True])
def test_subsets_are_disjoint_and_complete_whatever_the_order(data, key, shuffle):
    train, valid = (read(data, subset=part, subset_by=key) for part in [(0, 0.8), (0.8, 1)])
    assert sorted(train + valid) == [*range(COUNT)]
    assert 0.1 < len(valid) / COUNT < 0.3
    assert key is None or not {i % 90 for i in train} & {i % 90 for i in valid}
    options = {"subset": (0.8, 1), "subset_by": key, "shuffle": shuffle, "keys": "i"}
    shards = [
        read_on_both_sides("RecordDataset", data, 32, shard=(i, 3), **options)[0] for i in range(3)
    ]
    assert sorted(numbers(itertools.chain(*shards))) == valid
    for source in both("RecordDataset", data, 5, shard=(2, 3), drop_remainder=True, **options):
        assert len(source) == len(list(source)) == len(valid) // 3 // 5
        assert (source.num_records, numbers([source.gather([2, 0])])) == (len(valid), valid[2::-2])


def test_an_integer_is_drawn_as_its_text(data):
    assert read(data, subset=(0, 0.5), subset_by="user") == read(
        data, subset=(0, 0.5), subset_by="name"
    )


def test_an_append_moves_no_record_to_another_subset(tmp_path):
    tfe.write_records(tmp_path, ({"i": i} for i in range(100)))
    before = read(tmp_path, subset=(0, 0.5))
    tfe.write_records(tmp_path, ({"i": i} for i in range(100, 200)), append=True)
    assert [i for i in read(tmp_path, subset=(0, 0.5)) if i < 100] == before


@pytest.mark.parametrize(("shuffle", "compression"), [(False, ""), (True, ""), (True, "ZLIB")])
def test_a_record_without_the_key_is_reported_in_each_subset(tmp_path, shuffle, compression):
    path = write_stock(
        tmp_path / "a", [example(i=i, u=i if i != 4 else None) for i in range(20)], compression
    )
    options = {"schema": dict.fromkeys("iu", tfe.Field([], "int64")), "keys": "i", "subset_by": "u"}
    found = []
    for part in [(0, 0.5), (0.5, 1)]:
        records, report = read_on_both_sides(
            "RecordDataset", path, subset=part, shuffle=shuffle, on_error="skip", **options
        )
        found += numbers(records)
        assert report.skipped == 1
        assert "record 4 at byte" in report.messages[0]
    assert sorted(found) == [i for i in range(20) if i != 4]


@pytest.mark.parametrize("side", [tfe, tfe.numpy])
@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("subset", [None, (0.1, 1)])
def test_a_job_of_4_shards_resumes_with_3_and_then_5(data, side, shuffle, subset):
    options = {"shuffle": shuffle, "subset": subset, "first_epoch": 2, "keys": "i"}
    seen = []
    for shards, steps in [(4, 9), (3, 23), (5, None)]:
        start = len(seen)
        for i in range(shards):
            source = side.RecordDataset(data, 10, shard=(i, shards), start_at=start, **options)
            seen += numbers(itertools.islice(source, steps))
    assert sorted(seen) == read(data, subset=subset)
    # The next iteration is a whole epoch.
    assert numbers(source) == read(data, shard=(4, 5), **options | {"first_epoch": 3})


@pytest.mark.parametrize("shuffle", [False, True])
def test_resumed_shards_are_equal_and_go_on_to_later_epochs(data, shuffle):
    options = {"shuffle": shuffle, "drop_remainder": True}
    sizes = [len(read(data, 1, shard=(i, 3), start_at=1001, **options)) for i in range(3)]
    assert sizes == [299 // 3] * 3
    endless = tfe.numpy.RecordDataset(data, 10, start_at=COUNT - 3, epochs=None, **options)
    assert numbers([next(iter(endless))]) == read(data, 10, first_epoch=1, **options)[:10]


@pytest.mark.parametrize("shuffle", [False, True])
def test_buckets_hold_records_of_like_size_and_resume(data, tmp_path, shuffle):
    options = {"bucket_by": "x", "shuffle": shuffle, "pad": True, "epochs": 2, "keys": ["i", "x"]}
    batches, _ = read_on_both_sides("RecordDataset", data, 8, **options)
    graph, plain = both("RecordDataset", data, 8, **options)
    order = numbers(batches)
    assert sorted(order[:COUNT]) == sorted(order[COUNT:]) == [*range(COUNT)]
    assert order[:COUNT] != order[COUNT:]
    assert len(batches) == len(plain)
    assert all(batch["x"].sum(1).tolist() == SIZES[batch["i"]].tolist() for batch in batches)
    assert sum(batch["x"].size for batch in batches) < 1.05 * 2 * SIZES.sum()
    widths = [batch["x"].shape[1] for batch in batches[:64]]
    assert abs(np.corrcoef(widths, range(64))[0, 1]) < 0.4
    assert set(order[:512]) == set(read(data, shuffle=shuffle)[:512])

    iterator = iter(plain)
    for done in range(len(batches) + 1):
        if done in (0, 1, 63, 64, 65, 128, 162, 163, 164, 200, len(batches)):
            restored = iter(tfe.numpy.RecordDataset(data, 8, **options))
            restored.set_state(iterator.get_state())
            assert numbers(restored) == numbers(batches[done:])
        next(iterator, None)
    iterator = iter(graph)
    first = numbers(itertools.islice(iterator, 70))
    assert first + numbers(save_and_restore(iterator, graph, tmp_path)) == order


@pytest.mark.parametrize("compression", ["", "ZLIB"])
def test_buckets_resume_at_and_behind_a_fault(tmp_path, compression):
    records = [b"\xff" if i in (5, 140) else example(i=i, x=[1] * (1 + i % 7)) for i in range(200)]
    path = write_stock(tmp_path / "a", records, compression)
    schema = {"i": tfe.Field([], "int64"), "x": tfe.Field([None], "int64")}

    def iterator():
        return iter(
            tfe.numpy.RecordDataset(
                path, 2, schema=schema, bucket_by="x", shuffle=bool(compression)
            )
        )

    def step(iterator):
        try:
            return numbers(itertools.islice(iterator, 1))
        except tfe.DataError as error:
            return str(error)

    running = iterator()
    states, results = zip(*[(running.get_state(), step(running)) for _ in range(102)], strict=True)
    assert sum(isinstance(result, str) for result in results) == 2
    assert len({i for result in results if isinstance(result, list) for i in result}) == 198
    for done, state in enumerate(states[:-1]):
        restored = iterator()
        restored.set_state(state)
        assert (step(restored), step(restored)) == results[done : done + 2]


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"subset": (0, 0.5), "subset_by": "x"}, "one integer or string"),
        ({"subset": (0, 0.5), "subset_by": "y"}, "subset_by must be one of"),
        ({"start_at": COUNT + 1}, "an epoch has 1300"),
        ({"start_at": 1, "bucket_by": "x"}, "resume from a checkpoint"),
        ({"bucket_by": "i"}, "whose size varies"),
        ({"bucket_by": "x", "batch_size": None}, "needs a batch_size"),
        ({"pad_value": -1}, "needs pad=True"),
        ({"pad": True, "pad_value": 300}, "300 does not fit int8"),
        ({"pad": True, "pad_value": {"i": 1}}, "a key in pad_value"),
        ({"pad": True, "truncate": True}, "needs fixed shapes"),
        ({"split": "train"}, "dataset_info.json"),
    ],
)
def test_a_mistaken_argument_is_named(data, options, text):
    with pytest.raises(ValueError, match=text):
        tfe.numpy.RecordDataset(data, **{"batch_size": 4} | options)


def test_padding_and_truncation_agree_with_numpy(tmp_path):
    random = np.random.default_rng(1)
    arrays = [random.integers(0, 99, random.integers(0, 5, 3)) for _ in range(150)]
    samples = ({"n": array, "f": array / 2, "s": array.astype("S")} for array in arrays)
    tfe.write_records(tmp_path, samples)
    shape, values = (2, 3, 2), {"n": -1, "f": np.inf, "s": b"<pad>"}
    options = {"pad": dict.fromkeys(values, shape), "pad_value": values, "truncate": True}
    (batch,), _ = read_on_both_sides("RecordDataset", tmp_path, 150, **options)
    for row, array in enumerate(arrays):
        kept = array[:2, :3, :2]
        for key, inside in {"n": kept, "f": kept / 2, "s": kept.astype("S")}.items():
            expected = np.full(shape, values[key], batch[key].dtype)
            expected[tuple(map(slice, kept.shape))] = inside
            assert batch[key][row].tolist() == expected.tolist()
            assert tuple(batch[f"{key}_shape"][row]) == kept.shape


def test_parse_records_pads_and_cuts_sequences_and_fixed_shapes():
    records = [
        sequence_example({"c": [1, 2, 3]}, s=steps) for steps in ([[1], [2, 3, 4], [5]], [[6]])
    ]
    schema = {
        "c": tf.TensorSpec([3], tf.int64),
        "s": tfe.Field([None, None], "int32", sequence=True),
    }
    batch = tfe.parse_records(
        records, schema, pad={"s": [2, 2], "c": [2]}, pad_value=9, truncate=True
    )
    assert batch["s"].numpy().tolist() == [[[1, 9], [2, 3]], [[6, 9], [9, 9]]]
    assert batch["c"].numpy().tolist() == [[1, 2], [1, 2]]


def test_a_source_is_a_sequence(data, tmp_path):
    source = tfe.numpy.RecordDataset(data, subset=(0.5, 1))
    assert [int(source[i]["i"]) for i in range(-len(source), len(source))] == numbers(source) * 2
    assert repr(pickle.loads(pickle.dumps(source))) == repr(source)
    with pytest.raises(IndexError):
        source[len(source)]
    for name, value in {"batch_size": 2, "shuffle": True, "shard": (0, 2)}.items():
        with pytest.raises(TypeError, match=f"needs {name}="):
            tfe.numpy.RecordDataset(data, **{name: value})[0]
    with pytest.raises(TypeError, match="tensorflow-ext index"):
        tfe.numpy.RecordDataset(numbered(tmp_path / "a", 1))[0]


def test_grain_takes_a_source(data):
    grain = pytest.importorskip("grain")
    source = tfe.numpy.RecordDataset(data, keys="i", subset=(0, 0.2))
    order = numbers(grain.MapDataset.source(source).shuffle(seed=1).batch(16))
    assert sorted(order) == numbers(source) != order


def test_a_map_style_loader_takes_a_source(data):
    torch = pytest.importorskip("torch")
    source = tfe.numpy.RecordDataset(data, keys="i", subset=(0, 0.2))
    order = numbers(torch.utils.data.DataLoader(source, 16, shuffle=True, num_workers=2))
    assert sorted(order) == numbers(source) != order
