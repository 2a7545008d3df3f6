"""Where RecordDataset gets its schema: a manifest, the recipe's metadata, or inference."""

import gzip
import json

import keras
import numpy as np
import pytest
import tensorflow as tf
import zstandard

import tensorflow_ext as tfe
from helpers import flat, until_error
from record_builders import (
    assert_identical,
    example,
    message,
    numbered,
    random_array,
    sequence_example,
    write_like_recipe,
    write_stock,
)
from tensorflow_ext import Field
from tensorflow_ext._src.record import records as record_arguments


def suggested_schema(error):
    source = error.message.split("pass schema=")[1].split(" [Op:")[0].split("\n")[0]
    return eval(source, {"tf": tf, "tfe": tfe})


def test_inference(tmp_path):
    records = [
        sequence_example(
            {
                "n": 1,
                "pair": [1.0, 2.0],
                "words": [b"a"],
                "t": np.zeros((2, 3), np.uint8),
                "never": None,
            },
            n=[[1, 2], [3, 4]],
            tokens=[b"a"],
        ),
        example(n=2, pair=[3.0, 4.0], words=[b"a", b"b"], t=np.zeros((5, 3), np.uint8), rare=b"x"),
    ]
    path = write_stock(tmp_path / "a", records)
    assert tfe.infer_schema(path) == {
        "n": Field([], "int64", "list", sequence=False),
        "n_sequence": Field([None, 2], "int64", "list", sequence=True, key="n"),
        "pair": Field([2], "float32", "list"),
        "rare": Field([None], "string", "list"),
        "t": Field([None, 3], "uint8", "tensor"),
        "tokens": Field([None], "string", "list", sequence=True),
        "words": Field([None], "string", "list"),
    }
    assert tfe.infer_schema(path, limit=1)["t"].shape == (2, 3)
    (batch,) = tfe.RecordDataset(path, 2, keys=["n_sequence", "n"])
    assert (batch["n_sequence"].to_list(), flat([batch], "n")) == ([[[1, 2], [3, 4]], []], [1, 2])


def test_records_that_contradict_each_other(tmp_path):
    path = write_stock(tmp_path / "a", [example(i=0, x=1), example(i=1, x=1.5), example(i=2, x=1)])
    with pytest.raises(tfe.DataError, match=r'record 1 .* key "x": expected int64_list as before'):
        tfe.RecordDataset(path)
    assert flat(tfe.RecordDataset(path, keys=["i"]), "i") == [0, 1, 2]
    assert flat(tfe.RecordDataset(path, on_error="skip"), "i") == [0, 2]


@pytest.mark.parametrize("record", [b"\xff\xff", b"plain text", message(7, b"another message")])
def test_records_that_are_not_examples(tmp_path, record):
    with pytest.raises(tfe.DataError, match=r"record 0 at byte 0: it is not a tf\.train\.Example"):
        tfe.RecordDataset(write_stock(tmp_path / "a", [record]))


@pytest.mark.parametrize("on_error", ["raise", "skip"])
@pytest.mark.parametrize("late", [{"i": [5, 6]}, {"i": 5, "new": b"key"}, {}], ids=str)
def test_a_wrong_guess_loses_nothing_and_gives_its_fix(tmp_path, monkeypatch, late, on_error):
    monkeypatch.setattr(record_arguments, "_GUESS_RECORDS", 2)
    path = write_stock(tmp_path / "a", [example(i=0), example(i=1), example(**late)])
    found, error = until_error(tfe.RecordDataset(path, on_error=on_error))
    assert len(found) == 2
    assert isinstance(error, tf.errors.InvalidArgumentError)
    fixed = list(tfe.RecordDataset(path, schema=suggested_schema(error)))
    assert len(fixed) == 3
    assert fixed[2].keys() >= late.keys()


def test_a_stated_schema_makes_a_misfit_a_bad_record(tmp_path, capfd):
    path = write_stock(tmp_path / "a", [example(i=0), example(i=[1, 1]), example(i=2)])
    schema = {"i": tf.TensorSpec([], tf.int64)}
    found, error = until_error(tfe.RecordDataset(path, 8, schema=schema))
    assert flat(found, "i") == [0]
    assert isinstance(error, tf.errors.InvalidArgumentError)
    assert (
        f'{path}: record 1 at byte 30: key "i": expected int64 [], found 2 values' in error.message
    )
    assert flat(tfe.RecordDataset(path, 8, schema=schema, on_error="skip"), "i") == [0, 2]
    assert "record 1 at byte 30" in capfd.readouterr().err


def test_the_recipe_opens_as_it_is_and_trains(tmp_path):
    random = np.random.default_rng(0)
    samples = [
        {
            "thumbnail": random_array(random, "uint8", (100, 100, 3)),
            "waveform": random_array(random, "int16", (100_000, 2)),
            "spectrum": random.random((22_050, 2), np.float32),
            "label": i % 2,
        }
        for i in range(8)
    ]
    path = write_like_recipe(tmp_path, samples)
    for name in (path, tmp_path):
        dataset = tfe.RecordDataset(name, 3)
        assert (len(dataset), dataset.num_records) == (3, 8)
    stock = next(iter(tf.data.TFRecordDataset(str(path)).batch(8)))
    for found in (tfe.parse_records(stock, dataset.schema), next(iter(tfe.RecordDataset(path, 8)))):
        for key in samples[0]:
            assert_identical(found[key], np.array([sample[key] for sample in samples]))

    inputs = {
        k: keras.Input(v.shape, dtype=v.dtype.name, name=k)
        for k, v in samples[0].items()
        if k != "label"
    }
    columns = [keras.layers.Flatten()(keras.ops.cast(x, "float32")) for x in inputs.values()]
    model = keras.Model(inputs, keras.layers.Dense(1)(keras.ops.concatenate(columns, 1)))
    model.compile("adam", "mae")
    model.fit(tfe.RecordDataset(path, 4, label="label", shuffle=True), epochs=2, verbose=0)
    assert model.optimizer.iterations.numpy() == 4


def test_the_recipe_with_varying_shapes_or_a_key_that_its_last_sample_lacks(tmp_path):
    names = np.array([b"a", b"bc"], object)
    samples = [
        {"x": np.zeros((n, m), bool), "s": names, "label": n} for n, m in [(1, 2), (3, 4), (3, 2)]
    ]
    samples[1]["extra"] = np.float32([1, 2])
    path = write_like_recipe(tmp_path, samples)
    _, error = until_error(tfe.RecordDataset(path, 2))
    assert 'key "x": expected bool [3, 2], found bool [1, 2]' in error.message
    (batch,) = tfe.RecordDataset(path, 3, schema=suggested_schema(error), pad=True)
    assert batch["x_shape"].numpy().tolist() == [[1, 2], [3, 4], [3, 2]]
    assert batch["extra_shape"].numpy().tolist() == [[0], [2], [0]]
    assert batch["s"].numpy().tolist() == [[b"a", b"bc"]] * 3
    assert flat(tfe.RecordDataset(path, keys="extra"), "extra") == [1, 2]


def test_several_directories_are_one_dataset(tmp_path):
    for size in (1, 2):
        tfe.write_records(
            tmp_path / f"day{size}", [{"i": size, "x": np.zeros(size), "y": [0, 0.5][size - 1]}]
        )
    with pytest.raises(tfe.DataError, match="disagree in key 'y'"):
        tfe.RecordDataset(tmp_path / "day*")
    dataset = tfe.RecordDataset(tmp_path / "day*", keys=["i", "x"])
    assert (flat(dataset, "i"), len(dataset), dataset.schema["x"].shape) == ([1, 2], 2, (None,))


def test_keys_and_labels(tmp_path):
    tfe.write_records(tmp_path, [{"a": 1, "b": 2, "c": 3}])

    def first(**options):
        return tf.nest.map_structure(int, next(iter(tfe.RecordDataset(tmp_path, **options))))

    assert first(keys=["c", "a"]) == {"a": 1, "c": 3}
    assert first(label="b") == ({"a": 1, "c": 3}, 2)
    assert first(keys=["a"], label=["b", "c"]) == ({"a": 1}, {"b": 2, "c": 3})
    for options in ({"keys": ["z"]}, {"label": "z"}):
        with pytest.raises(ValueError, match="'a', 'b', 'c'; got 'z'"):
            first(**options)


def test_a_symbolic_name_needs_a_schema_and_has_no_length(tmp_path):
    tfe.write_records(tmp_path, ({"i": i} for i in range(9)), max_file_bytes=100)
    names = tf.data.Dataset.from_tensors(str(tmp_path))
    with pytest.raises(ValueError, match="need schema="):
        names.flat_map(lambda name: tfe.RecordDataset(name))
    schema = tfe.infer_schema(tmp_path)
    order = flat(
        names.flat_map(lambda name: tfe.RecordDataset(name, schema=schema, shuffle=True)), "i"
    )
    assert order == flat(tfe.RecordDataset(tmp_path, shuffle=True), "i")
    length = names.map(lambda name: tfe.RecordDataset(name, schema=schema).cardinality())
    assert list(length) == [tf.data.UNKNOWN_CARDINALITY]


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB", "zstd", "members"])
def test_compression_is_recognised_by_content(tmp_path, compression):
    path = numbered(tmp_path / "a.tfrecord", 9, compression=compression * compression.isupper())
    content = path.read_bytes()
    if compression == "zstd":
        path.write_bytes(zstandard.compress(content))
    if compression == "members":
        path.write_bytes(gzip.compress(content[:50]) + gzip.compress(content[50:]))
    assert flat(tfe.RecordDataset(path, 4), "i") == [*range(9)]
    shuffled = flat(tfe.RecordDataset(path, shuffle=True), "i")
    assert sorted(shuffled) == [*range(9)] != shuffled
    if compression in ("GZIP", "members"):  # So small a file is a small member.
        assert flat([tfe.RecordDataset(path).gather([8, 1])], "i") == [8, 1]
    else:
        with pytest.raises(tf.errors.FailedPreconditionError, match="need uncompressed files"):
            tfe.RecordDataset(path).gather([0])
    halves = [tfe.RecordDataset(path, 1, shard=(i, 2), drop_remainder=True) for i in range(2)]
    assert [flat(half, "i") for half in halves] == [[0, 2, 4, 6], [1, 3, 5, 7]]


@pytest.mark.parametrize(("size", "magic"), [(559_903, b"\x1f\x8b\x08"), (0x9C78, b"\x78\x9c")])
def test_a_length_that_looks_like_a_magic_number(tmp_path, size, magic):
    text = bytes(2 * size - len(example(x=bytes(size))))
    path = write_stock(tmp_path / "a", [example(x=text)])
    assert path.read_bytes().startswith(magic)
    for shuffle in (False, True):
        assert [each["x"].numpy() for each in tfe.RecordDataset(path, shuffle=shuffle)] == [text]


@pytest.mark.parametrize(
    ("change", "error", "text"),
    [
        (
            {"version": 2},
            tfe.DataError,
            "manifest has version 2, and this release .* reads version 1",
        ),
        ({"num_records": 5}, tf.errors.DataLossError, "manifest is damaged"),
        ({"schema": []}, tf.errors.DataLossError, "manifest is damaged"),
        ({"files": [{"name": "../x"}]}, tf.errors.DataLossError, "not the name of a file"),
    ],
)
def test_a_manifest_that_cannot_be_used(tmp_path, change, error, text):
    tfe.write_records(tmp_path, [{"i": 1}])
    schema = tfe.infer_schema(tmp_path)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(error, match=text):
        tfe.RecordDataset(tmp_path)
    if "version" in change:
        names = tf.data.Dataset.from_tensors(str(tmp_path))
        with pytest.raises(tf.errors.FailedPreconditionError, match=text):
            list(names.flat_map(lambda name: tfe.RecordDataset(name, schema=schema)))


def test_a_cut_manifest_is_damage_and_another_programs_is_ignored(tmp_path):
    tfe.write_records(tmp_path, [{"i": 1}])
    schema, manifest = tfe.infer_schema(tmp_path), tmp_path / "manifest.json"
    names = tf.data.Dataset.from_tensors(str(tmp_path))
    symbolic = names.flat_map(lambda name: tfe.RecordDataset(name, schema=schema))
    content = manifest.read_bytes().strip()
    for size in range(0, len(content), 7):
        manifest.write_bytes(content[:size])
        with pytest.raises(tf.errors.DataLossError, match="not JSON"):
            tfe.RecordDataset(tmp_path)
        assert "not JSON" in until_error(symbolic)[1].message
    manifest.write_text('{"audio": "a.wav"}\n{"audio": "b.wav"}\n')
    assert flat(tfe.RecordDataset(tmp_path), "i") == flat(symbolic, "i") == [1]


def test_sequences_whose_steps_have_no_kind_are_left_out(tmp_path):
    records = [sequence_example({"i": 1}, never=[None]), sequence_example({}, i=[None, None])]
    (batch,) = tfe.RecordDataset(write_stock(tmp_path / "a", records), 2)
    assert {key: value.to_list() for key, value in batch.items()} == {"i": [[1], []]}
