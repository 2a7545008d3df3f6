"""Large arrays that are read into their outputs, and samples that the writer takes as they are."""

import pickle
from collections import OrderedDict

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import flat, flipped, save_and_restore, until_error
from record_builders import NUMERIC, assert_identical, random_array, record_ends

COUNT = 45


def large(i):
    random = np.random.default_rng(i)
    return {
        "image": random_array(random, "uint8", (90, 90, 3)),
        "name": "n" * i,
        "clip": random_array(random, "int16", (9000 + 500 * (i // 8),)),
        "mask": random_array(random, "bool", (20_000,)),
        "wave": random_array(random, "float32", (40_000,)),
        "i": i,
    }


def assert_whole(batches):
    for batch in batches:
        for row, i in enumerate(batch["i"].numpy()):
            for key in batch.keys() - {"i"}:
                assert_identical(batch[key][row], large(i)[key])


@pytest.fixture
def parts(tmp_path):
    tfe.write_records(tmp_path / "data", map(large, range(COUNT)), max_file_bytes=4_000_000)
    return sorted((tmp_path / "data").glob("*.tfrecord"))


@pytest.mark.parametrize("shuffle", [False, True])
def test_large_arrays_across_files_shards_and_batch_sizes(parts, shuffle):
    assert len(parts) == 3
    for batch_size, keys in ((7, None), (10**9, ["wave", "i"])):
        shards = [
            list(tfe.RecordDataset(parts, batch_size, keys=keys, shuffle=shuffle, shard=(i, 2)))
            for i in range(2)
        ]
        assert_whole(shards[0] + shards[1])
        assert sorted(flat(shards[0] + shards[1], "i")) == list(range(COUNT))
    for record in tfe.RecordDataset(parts, keys=["wave", "i"], shuffle=shuffle):
        assert_identical(record["wave"], large(int(record["i"]))["wave"])


def test_padding_surrounds_a_large_array_of_fixed_shape(parts):
    dataset = tfe.RecordDataset(parts, 16, keys=["image", "i"], pad={"image": (90, 91, 3)})
    expected = [np.pad(large(i)["image"], [(0, 0), (0, 1), (0, 0)]) for i in range(COUNT)]
    np.testing.assert_array_equal(np.concatenate([batch["image"] for batch in dataset]), expected)


@pytest.mark.parametrize("shuffle", [False, True])
def test_damage_inside_a_large_array_costs_just_that_record(parts, shuffle, tmp_path):
    def read(**options):
        return tfe.RecordDataset(parts, 8, shuffle=shuffle, **options)

    order = flat(read(), "i")
    data = parts[0].read_bytes()
    parts[0].write_bytes(flipped(data, 8 * (record_ends(data)[11] - 50_000)))

    found, error = until_error(read())
    assert flat(found, "i") == order[: order.index(11)]
    assert isinstance(error, tf.errors.DataLossError)
    assert "record 11 at byte" in error.message

    iterator = iter(read(on_error="skip"))
    kept = [next(iterator), next(iterator)]
    kept += save_and_restore(iterator, read(on_error="skip"), tmp_path)
    assert flat(kept, "i") == [i for i in order if i != 11]
    assert_whole(found + kept)


def stored(folder, samples, **options):
    tfe.write_records(folder, samples, **options)
    return [path.read_bytes() for path in sorted(folder.glob("*.tfrecord"))]


def test_batches_and_samples_give_the_same_files_as_their_shapes_change(tmp_path):
    random = np.random.default_rng(0)

    def batch(rows, shape):
        return {
            "grid": random.integers(0, 9, (rows, *shape), np.int16),
            "strided": random.random((4, rows), np.float32).T,
            "score": random.random(rows, np.float32),
            "label": random.integers(-9, 2**40, rows),
        }

    # The first two shapes have as many elements, and only the head of a tensor tells them apart.
    batches = [batch(5, (2, 3)), batch(4, (3, 2)), batch(3, (0, 2)), batch(300, (9, 9))]
    samples = [
        dict(zip(each, row, strict=True))
        for each in batches
        for row in zip(*each.values(), strict=True)
    ]
    samples = [sample | {"label": int(sample["label"])} for sample in samples]
    options = {"max_file_bytes": 20_000, "progress": False}
    tfe.write_records(tmp_path / "batches", batches, batched=True, **options)
    tfe.write_records(tmp_path / "samples", samples, **options)
    files = [sorted((tmp_path / name).glob("*.tfrecord")) for name in ("batches", "samples")]
    assert [path.read_bytes() for path in files[0]] == [path.read_bytes() for path in files[1]]
    stored = tf.data.TFRecordDataset(list(map(str, files[0]))).as_numpy_iterator()
    for record, sample in zip(stored, samples, strict=True):
        (grid,) = tf.train.Example.FromString(record).features.feature["grid"].bytes_list.value
        np.testing.assert_array_equal(tf.io.parse_tensor(grid, tf.int16), sample["grid"])


def test_a_plain_dict_is_stored_like_any_other_mapping(tmp_path):
    # Only a dict is taken without the checks in Python.
    random = np.random.default_rng(0)
    samples = [
        {dtype: random_array(random, dtype, (i % 3, 2)) for dtype in NUMERIC}
        | {f"{dtype} scalar": random_array(random, dtype, (1,))[0] for dtype in NUMERIC}
        | {"int": -(7**i), "float": i / 3, "bytes": b"\0" * i, "str": "é" * i}
        for i in range(20)
    ]
    samples[5] = pickle.loads(pickle.dumps(samples[5]))
    samples[6] = dict(reversed(samples[6].items()))
    samples[8]["int32"] = samples[8]["int32"].T
    samples[11]["int32"] = samples[11]["int32"].astype(">i4")
    samples[14]["int32"] = np.ones((1, 5), np.int32)
    quick = stored(tmp_path / "dict", samples, max_file_bytes=9000)
    assert quick == stored(tmp_path / "other", map(OrderedDict, samples), max_file_bytes=9000)
    assert len(quick) > 2
    assert tfe.infer_schema(tmp_path / "dict") == tfe.infer_schema(tmp_path / "other")


@pytest.mark.parametrize(
    "change",
    [
        {"x": np.zeros(2, np.int32)},
        {"x": np.zeros(3, np.float32)},
        {"x": np.zeros((2, 1), np.float32)},
        {"x": np.ma.zeros(2, np.float32)},
        {"i": 2**63},
        {"i": np.uint64(1)},
        {"s": "\ud800"},
        {"s": 1},
        {"other": 1},
    ],
)
def test_a_bad_sample_after_usual_ones_is_still_refused(tmp_path, change):
    good = {"x": np.ones(2, np.float32), "i": 1, "s": "s"}
    schema = {key: tf.TensorSpec.from_tensor(tf.constant(value)) for key, value in good.items()}
    with tfe.RecordWriter(tmp_path, schema=schema | {"i": tf.TensorSpec([], tf.int64)}) as writer:
        writer.write(good)
        writer.write(good)
        with pytest.raises((TypeError, ValueError), match=f"sample 2: key '{next(iter(change))}'"):
            writer.write(good | change)
        writer.write(good)
    assert flat(tfe.RecordDataset(tmp_path), "i") == [1] * 3
