import json
import sys
import threading

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import flat
from record_builders import DTYPES, assert_identical, random_array
from tensorflow_ext import Field


def stock_examples(folder, compression=""):
    files = sorted(map(str, folder.glob("*.tfrecord")))
    records = tf.data.TFRecordDataset(files, compression).as_numpy_iterator()
    return [tf.train.Example.FromString(record).features.feature for record in records]


def disguised(random, array):
    """Returns the same values in another layout or byte order, or as a tensor."""
    forms = [array, np.asarray(array, order="F"), np.stack([array, array], -1)[..., 0]]
    if array.dtype != object:
        forms.append(tf.constant(array))
    if array.dtype.kind in "iufc" and array.dtype.name != "bfloat16":
        forms.append(array.byteswap().view(array.dtype.newbyteorder()))
    return forms[random.integers(len(forms))]


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_array_round_trips_and_stock_tensorflow_reads_it(tmp_path, dtype):
    random = np.random.default_rng(DTYPES.index(dtype))
    ranks = {"scalar": 0, "größe": 1, "波/形": 2, "": 4}
    samples = [
        {
            key: random_array(random, dtype, random.integers(0, 4, rank))
            for key, rank in ranks.items()
        }
        for _ in range(15)
    ]
    written = ({key: disguised(random, value) for key, value in each.items()} for each in samples)
    assert tfe.write_records(tmp_path, written) == 15
    for sample, ours, stock in zip(
        samples, tfe.RecordDataset(tmp_path), stock_examples(tmp_path), strict=True
    ):
        for key, array in sample.items():
            expected = tf.constant(array, tf.as_dtype(dtype))
            assert_identical(ours[key], expected)
            (stored,) = stock[key].bytes_list.value
            plain = dtype == "string" and key == "scalar"
            assert_identical(
                stored if plain else tf.io.parse_tensor(stored, expected.dtype), expected
            )


@pytest.mark.parametrize(
    ("value", "expected", "encoding"),
    [
        (-(2**63), np.int64(-(2**63)), "list"),
        (2**64 - 1, np.uint64(2**64 - 1), "tensor"),
        (0.1, np.float64(0.1), "tensor"),
        (True, np.True_, "tensor"),
        (1j, np.complex128(1j), "tensor"),
        (np.float16(2), np.float16(2), "tensor"),
        ("naïve\0", "naïve\0", "list"),
        (np.str_("a\0"), "a\0", "list"),
        (b"\xff\0\0", b"\xff\0\0", "list"),
        (bytearray(b"ab"), b"ab", "list"),
        ([[1, 2], [3, 4]], np.int64([[1, 2], [3, 4]]), "tensor"),
        ((1, 2.5), np.float64([1, 2.5]), "tensor"),
        ([1, 2**63 + 1], np.uint64([1, 2**63 + 1]), "tensor"),
        ([np.int8([1]), np.int8([2])], np.int8([[1], [2]]), "tensor"),
        (["é", b"b\0"], ["é".encode(), b"b\0"], "tensor"),
        (np.array(["é", "bc"]), ["é", "bc"], "tensor"),
        (np.array([b"a", b"bc"]), ["a", "bc"], "tensor"),
        (tf.constant(["a\0", ""]), ["a\0", ""], "tensor"),
        (tf.constant(b"a\0"), b"a\0", "list"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_python_values(tmp_path, value, expected, encoding):
    tfe.write_records(tmp_path, [{"x": value}] * 2)
    for record in tfe.RecordDataset(tmp_path):
        assert_identical(record["x"], expected)
    assert tfe.infer_schema(tmp_path)["x"].encoding == encoding


def test_the_schema_is_merged_over_all_samples(tmp_path):
    samples = [{"a": np.zeros((3, 2), np.int8), "n": 1, "ids": [1]}]
    samples += [{"n": np.int64(2), "ids": [], "a": np.zeros((0, 2), np.int8)}, samples[0]]
    tfe.write_records(tmp_path, samples)
    assert tfe.infer_schema(tmp_path) == {
        "a": Field([None, 2], "int8", "tensor"),
        "n": Field([], "int64", "list"),
        "ids": Field([None], "int64", "tensor"),
    }
    assert [example["n"].int64_list.value for example in stock_examples(tmp_path)] == [
        [1],
        [2],
        [1],
    ]


GOOD = {"a": np.float32([1, 2]), "b": 1}


@pytest.mark.parametrize(
    ("sample", "error", "text"),
    [
        ({"a": GOOD["a"]}, ValueError, "key 'b': it is missing"),
        (GOOD | {"c": 1}, ValueError, "key 'c': it is not one of"),
        (GOOD | {3: 1}, TypeError, "key 3"),
        (
            GOOD | {"a": np.zeros(2)},
            ValueError,
            r"key 'a': expected float32 \[2\].*found float64 \[2\]",
        ),
        (GOOD | {"a": np.float32([[1]])}, ValueError, r"key 'a': .*found float32 \[1, 1\]"),
        ({"a": np.float32([1]), "b": 1.0}, ValueError, "key 'b': expected int64"),
        (GOOD | {"b": True}, ValueError, "key 'b': .*found bool"),
        (GOOD | {"b": 2**63}, ValueError, "key 'b': .* does not fit int64"),
        (GOOD | {"b": 2**64}, ValueError, "key 'b': .*64 bits"),
        (GOOD | {"b": None}, ValueError, "key 'b': it is missing; .* default"),
        (GOOD | {"b": {"c": 1}}, ValueError, "key 'b/c': it is not one of"),
        (GOOD | {"b": "\ud800"}, ValueError, "key 'b': .*surrogate"),
        (GOOD | {"a": [[1], [1, 2]]}, ValueError, "key 'a': .*differ in length"),
        (GOOD | {"a": [1, "x"]}, TypeError, "key 'a': .*only numbers or only strings"),
        (GOOD | {"a": [2**53 + 1, 0.5]}, ValueError, "key 'a': no dtype holds"),
        (GOOD | {"a": np.ma.masked_equal(GOOD["a"], 1)}, TypeError, "key 'a': .*mask"),
        (GOOD | {"a": np.zeros(2, "datetime64[s]")}, TypeError, "key 'a': .*cannot hold the dtype"),
        (GOOD | {"a": tf.ragged.constant([[1.0], []])}, TypeError, "key 'a': .*RaggedTensor"),
        ((1, 2), TypeError, "it is a tuple"),
    ],
)
def test_a_bad_sample_is_named_and_leaves_the_writer_usable(tmp_path, sample, error, text):
    with tfe.RecordWriter(tmp_path) as writer:
        writer.write(GOOD)
        with pytest.raises(error, match="sample 1: " + text):
            writer.write(sample)
        writer.write(GOOD | {"b": 2})
    dataset = tfe.RecordDataset(tmp_path, 5)
    assert (flat(dataset, "b"), dataset.schema["a"].shape) == ([1, 2], (2,))


def test_a_bad_first_sample_sets_nothing(tmp_path):
    with tfe.RecordWriter(tmp_path) as writer:
        with pytest.raises(ValueError, match="sample 0: key 'y': an empty list has no dtype"):
            writer.write({"x": 1, "y": []})
        writer.write({"z": 1})
    assert list(tfe.infer_schema(tmp_path)) == ["z"]
    with pytest.raises(ValueError, match="closed"):
        writer.write({"z": 1})


def test_a_declared_schema_sets_types_and_encodings(tmp_path):
    schema = {
        "f": tf.TensorSpec([None], tf.float32),
        "words": tf.TensorSpec([None], tf.string),
        "ints": Field([None, 2], np.int16, "list"),
        "floats": Field([2], "float16", "list"),
        "raw": Field([None], "uint16", "raw"),
        "n": Field([], "int8", default=7),
    }
    sample = {"f": [], "words": ["a", "b"], "ints": [[1, -2]], "floats": [0.5, 2], "raw": [1, 258]}
    with tfe.RecordWriter(tmp_path, schema=schema) as writer:
        writer.write(sample)
        for key, value in [
            ("n", 128),
            ("n", 0.5),
            ("floats", [1]),
            ("f", np.zeros(1)),
            ("f", [1e39]),
        ]:
            with pytest.raises(ValueError, match=f"key '{key}'"):
                writer.write(sample | {key: value})
    (stock,) = stock_examples(tmp_path)
    assert stock["ints"].int64_list.value == [1, -2]
    assert stock["floats"].float_list.value == [0.5, 2]
    assert stock["raw"].bytes_list.value == [b"\1\0\2\1"]
    for dataset in (tfe.RecordDataset(tmp_path), tfe.RecordDataset(tmp_path, schema=schema)):
        found = {key: value.numpy().tolist() for key, value in next(iter(dataset)).items()}
        assert found == sample | {"n": 7, "words": [b"a", b"b"]}


@pytest.mark.parametrize("compression", [None, "gzip"])
def test_files_stay_under_their_limit_and_the_manifest_lists_them(tmp_path, compression):
    samples = ({"i": i, "x": np.zeros(3000 if i == 50 else 10, np.uint8)} for i in range(200))
    tfe.write_records(tmp_path, samples, max_file_bytes=1000, compression=compression)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert [part["name"] for part in manifest["files"]] == sorted(
        p.name for p in tmp_path.glob("*.tfrecord")
    )
    assert len(manifest["files"]) == len(list(tmp_path.glob(".*.index"))) > 10
    for part in manifest["files"]:
        assert part["bytes"] == (tmp_path / part["name"]).stat().st_size
        assert part["bytes"] <= 1000 or part["records"] == 1
    stock = stock_examples(tmp_path, "GZIP" if compression else "")
    assert [each["i"].int64_list.value[0] for each in stock] == [*range(200)]
    assert flat(tfe.RecordDataset(tmp_path, 64), "i") == [*range(200)]


def test_an_empty_dataset(tmp_path):
    assert tfe.write_records(tmp_path / "a", [], schema={"x": Field([], "int8")}) == 0
    assert list(tfe.RecordDataset(tmp_path / "a", 2, shuffle=True, epochs=None)) == []
    tfe.write_records(tmp_path / "b", [])
    with pytest.raises(ValueError, match="give schema="):
        tfe.RecordDataset(tmp_path / "b")


def test_a_dataset_can_be_rewritten_from_itself(tmp_path):
    tfe.write_records(tmp_path, ({"i": i} for i in range(5)))
    doubled = tfe.RecordDataset(tmp_path).map(lambda x: {"i": 2 * x["i"]})
    with pytest.raises(FileExistsError, match="overwrite=True"):
        tfe.write_records(tmp_path, doubled)
    tfe.write_records(tmp_path, doubled, overwrite=True)
    assert flat(tfe.RecordDataset(tmp_path), "i") == [0, 2, 4, 6, 8]
    assert len(list(tmp_path.iterdir())) == 3


def test_other_files_are_never_touched(tmp_path):
    (tmp_path / "theirs.tfrecord").write_text("data")
    with pytest.raises(FileExistsError, match=r"theirs\.tfrecord"):
        tfe.write_records(tmp_path, [GOOD])
    tfe.write_records(tmp_path, [GOOD], overwrite=True)
    assert (tmp_path / "theirs.tfrecord").read_text() == "data"
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(FileExistsError, match="another program"):
        tfe.write_records(tmp_path, [GOOD], overwrite=True)


def test_threads_can_share_a_writer(tmp_path):
    def write(start):
        for i in range(start, 400, 4):
            writer.write({"i": i, "x": np.zeros(30_000, np.uint8)})

    with tfe.RecordWriter(tmp_path, max_file_bytes=3_000_000) as writer:
        threads = [threading.Thread(target=write, args=(start,)) for start in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert sorted(flat(tfe.RecordDataset(tmp_path, 50), "i")) == [*range(400)]


def test_other_threads_run_during_the_io(tmp_path):
    go, steps = threading.Event(), []
    thread = threading.Thread(target=lambda: go.wait() and steps.append("other"))
    noise = np.frombuffer(np.random.default_rng(0).bytes(8 << 20), np.uint8)
    interval = sys.getswitchinterval()
    with tfe.RecordWriter(tmp_path, compression="gzip") as writer:
        writer.write({"x": noise[:1]})
        thread.start()
        sys.setswitchinterval(100)  # So the other thread runs only if the writer lets go.
        try:
            go.set()
            writer.write({"x": noise})
            steps.append("written")
        finally:
            sys.setswitchinterval(interval)
    thread.join()
    assert steps == ["other", "written"]


@pytest.mark.parametrize(
    ("terminal", "progress", "shown"),
    [(True, None, True), (False, None, False), (True, False, False)],
)
def test_a_progress_bar_on_a_terminal(tmp_path, capsys, monkeypatch, terminal, progress, shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    tfe.write_records(tmp_path, [GOOD] * 3, progress=progress)
    assert ("3/3" in capsys.readouterr().err) == shown


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"samples": GOOD}, TypeError, "iterable of dicts"),
        ({"compression": "zstd"}, ValueError, "'gzip', None"),
        ({"max_file_bytes": 0}, ValueError, "max_file_bytes"),
        ({"part": "../x"}, ValueError, "part must be"),
        ({"path": "ram://x"}, ValueError, "local directory"),
        ({"schema": {"x": Field([], "float64", "list")}}, ValueError, "would round"),
    ],
)
def test_a_bad_argument_fails_before_anything_is_made(tmp_path, options, error, text):
    with pytest.raises(error, match=text):
        tfe.write_records(**{"path": tmp_path / "new", "samples": [GOOD]} | options)
    assert not (tmp_path / "new").exists()


def test_parts_that_lost_their_manifest_are_not_replaced_unasked(tmp_path):
    tfe.write_records(tmp_path, [GOOD])
    (tmp_path / "manifest.json").unlink()
    with pytest.raises(FileExistsError, match="overwrite=True"):
        tfe.write_records(tmp_path, [GOOD])
    assert len(tfe.RecordDataset(tmp_path)) == 1


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_writer_that_is_never_closed_warns(tmp_path):
    with pytest.warns(RuntimeWarning, match="never closed"):
        tfe.RecordWriter(tmp_path).write(GOOD)
