import math
import random
import re

import numpy as np
import pytest
import tensorflow as tf
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import tensorflow_ext as tfe
from helpers import until_error
from text_builders import joined, rows_of, saved


@pytest.fixture(params=["op", "dataset"])
def parse(request, tmp_path):
    """Reads lines with the op or from a file."""

    def read(lines, max_id=10, **options):
        if request.param == "op":
            return joined([tfe.parse_libsvm(lines, max_id, **options)])
        return joined(
            tfe.LibsvmDataset(saved(tmp_path / "t", "\n".join(lines)), max_id, 2, **options)
        )

    return read


def test_label_weight_and_qid(parse):
    assert parse(["+1 qid:72048431380967004 3:0.5", "-2.5:0.25\t1:1\t\t2:0 ", "0"]) == {
        "label": [1, -2.5, 0],
        "weight": [1, 0.25, 1],
        "qid": [72048431380967004, -1, -1],
        "features": [[(3, 0.5)], [(1, 1), (2, 0)], []],
    }


@pytest.mark.parametrize(
    ("line", "features"),
    [
        ("1 1:5 0:7", [(0, 7), (1, 5)]),
        ("1 1:5", [(1, 5)]),
        ("1 1:2 # note", [(1, 2)]),
        ("1 1:2#3:4", [(1, 2)]),
        ("1 1:2\r", [(1, 2)]),
    ],
)
def test_cases_that_other_parsers_got_wrong(parse, line, features):
    assert parse([line])["features"] == [features]
    assert parse([line, "0 0:1"])["features"][0] == features


def test_nan_is_nan(parse):
    (((_, value),),) = parse(["1 1:nan"])["features"]
    assert math.isnan(value)


def test_the_base_is_what_the_caller_says(parse):
    assert parse(["1 1:5 10:6"], index_base=1)["features"] == [[(0, 5), (9, 6)]]


def test_multilabel(parse):
    found = parse(["1,5 2:1", " 3:1", "4:2", "7", "2,3:0.5"], multilabel=True)
    assert found["label"] == [[1, 5], [], [], [7], [2, 3]]
    assert found["features"] == [[(2, 1)], [(3, 1)], [(4, 2)], [], []]
    assert found["weight"] == [1, 1, 1, 1, 0.5]


def test_fields_follow_their_features(parse):
    lines = ["1 0:9:0.5 4:2:1 3:9:2", "0"]
    found = parse(lines, ffm=True)
    assert found["features"] == [[(2, 1), (9, 0.5), (9, 2)], []]
    assert found["fields"] == [[(2, 4), (9, 0), (9, 3)], []]
    assert parse(lines, ffm=True, duplicates="last")["fields"] == [[(2, 4), (9, 3)], []]


@pytest.mark.parametrize(
    ("line", "options", "text"),
    [
        ("1 4:", {}, 'byte 2, token "4:": it has no value'),
        ("1 4", {}, "it is not id:value"),
        ("x 1:1", {}, 'the label "x" is not a number'),
        ("1:w 1:1", {}, 'the weight "w" is not a number'),
        ("1 qid:1.5", {}, 'the qid "1.5" is not an integer'),
        ("1 1:1 qid:2", {}, "qid must follow the label"),
        ("1,2 1:1", {}, "multilabel=True"),
        (" 1:1 2:1", {}, "the label is missing"),
        ("1 0:1:1", {}, "ffm=True reads"),
        ("1 0:1", {"ffm": True}, "ffm=True asks for"),
        ("1 10:1", {}, "not below max_id = 10; index_base=1"),
        ("1 11:1", {"index_base": 1}, "above max_id = 10"),
        ("1 0:1", {"index_base": 1}, "below index_base = 1"),
        ("1 -1:1", {}, "negative"),
        ("1 qid:1 2:1 1:1 2:3", {"duplicates": "error"}, 'byte 16, token "2:3": id 2 is repeated'),
    ],
)
def test_a_bad_line_is_named(parse, line, options, text):
    with pytest.raises(
        tf.errors.InvalidArgumentError, match="(row 1|/t: line 2), .*" + re.escape(text)
    ):
        parse(["1", line], **options)


def test_the_op_needs_a_label_in_each_row():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"row 0, .*no label"):
        tfe.parse_libsvm([" # note"], 3)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(tmp_path, end, encoding):
    lines = ['# made by "é', "", "1 2:3 ", "  ", "  # more", "0 1:1", "oops"]
    path = saved(tmp_path / "t", end.join(lines).encode(encoding))
    batches, error = until_error(tfe.LibsvmDataset(path, 3, 5))
    assert joined(batches)["features"] == [[(2, 3)], [(1, 1)]]
    assert "line 7, byte 0" in error.message


def test_static_shapes(tmp_path):
    path = saved(tmp_path / "t", "1 0:2:3\n0")
    lines = tf.data.TextLineDataset(str(path)).batch(2, drop_remainder=True)
    for dataset in (
        tfe.LibsvmDataset(path, 9, 2, ffm=True, drop_remainder=True),
        lines.map(lambda batch: tfe.parse_libsvm(batch, 9, ffm=True), name="parse"),
    ):
        shapes = {name: list(spec.shape) for name, spec in dataset.element_spec.items()}
        assert shapes == {
            "features": [2, 9],
            "fields": [2, 9],
            "label": [2],
            "qid": [2],
            "weight": [2],
        }
        assert joined(dataset)["features"] == [[(2, 3)], []]
    row = next(iter(tfe.LibsvmDataset(path, None, None, ffm=True)))
    assert (row["label"].shape, tf.sparse.to_dense(row["features"]).numpy().tolist()) == (
        [],
        [0, 0, 3],
    )


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"index_base": "auto"}, TypeError),
        ({"index_base": 2}, ValueError),
        ({"dtype": tf.int32}, TypeError),
        ({"duplicates": "first"}, ValueError),
    ],
)
def test_a_bad_argument_fails_at_the_call(options, error):
    with pytest.raises(error, match=next(iter(options))):
        tfe.parse_libsvm(["1"], 3, **options)


def assert_equals_scikit_learn(path, index_base, multilabel=False):
    matrix, labels, qids = load_svmlight_file(
        str(path), zero_based=index_base == 0, multilabel=multilabel, query_id=True
    )
    options = {"index_base": index_base, "multilabel": multilabel, "dtype": tf.float64}
    found = joined(tfe.LibsvmDataset(path, matrix.shape[1], 100, **options))
    assert found["features"] == [list(zip(row.indices, row.data, strict=True)) for row in matrix]
    assert found["label"] == [list(row) if multilabel else row for row in labels]
    assert found["qid"] == (qids.tolist() or [-1] * len(labels))


@pytest.mark.parametrize(("index_base", "multilabel"), [(0, False), (1, False), (1, True)])
def test_what_scikit_learn_writes(tmp_path, index_base, multilabel):
    rng = np.random.default_rng(index_base)
    shape = (1500, 60)
    matrix = rng.normal(size=shape) * 10.0 ** rng.integers(-9, 9, shape) * (rng.random(shape) < 0.2)
    labels = rng.random((1500, 4)) < 0.3 if multilabel else rng.normal(size=1500)
    qids = rng.integers(0, 2**31, 1500)
    path = tmp_path / "t"
    dump_svmlight_file(
        matrix,
        labels,
        str(path),
        zero_based=index_base == 0,
        multilabel=multilabel,
        query_id=None if multilabel else qids,
        comment="note",
    )
    assert_equals_scikit_learn(path, index_base, multilabel)


@pytest.mark.parametrize(("name", "index_base"), [("agaricus.test", 0), ("heart_scale", 1)])
def test_public_files_equal_scikit_learn(corpus, name, index_base):
    assert_equals_scikit_learn(corpus / "text" / f"{name}.libsvm", index_base)


def assert_each_policy(path, width):
    rows = [
        [(int(i), float(v)) for i, v in (token.split(":") for token in line.split()[2:])]
        for line in path.read_text().splitlines()
    ]

    def read(policy, **options):
        dataset = tfe.LibsvmDataset(path, width, 32, duplicates=policy, dtype=tf.float64, **options)
        return joined(dataset).get("features", [])

    assert read("keep") == [sorted(row, key=lambda pair: pair[0]) for row in rows]
    assert read("last") == [sorted(dict(row).items()) for row in rows]
    sums = [[(i, sum(v for j, v in row if j == i)) for i in sorted(dict(row))] for row in rows]
    assert read("sum") == sums
    with pytest.raises(tf.errors.InvalidArgumentError, match="is repeated"):
        read("error")
    unique = [sorted(row) for row in rows if len(dict(row)) == len(row)]
    assert read("error", on_error="skip") == unique


def test_the_public_file_that_scikit_learn_refuses(corpus):
    path = corpus / "text" / "tfranking_train.libsvm"
    with pytest.raises(ValueError, match="sorted and unique"):
        load_svmlight_file(str(path))
    assert_each_policy(path, 137)


def test_generated_rows_with_unsorted_and_repeated_ids(tmp_path):
    rng = random.Random(0)
    lines = [
        "1 qid:1 " + " ".join(f"{rng.randrange(99)}:{rng.randint(-9, 9) / 4}" for _ in range(size))
        for size in range(0, 300, 3)
    ]
    assert_each_policy(saved(tmp_path / "t", "\n".join(lines)), 99)


def test_the_op_runs_in_a_function_of_unknown_shape():
    function = tf.function(
        lambda x: tfe.parse_libsvm(x, None)["features"],
        input_signature=[tf.TensorSpec(None, tf.string)],
        autograph=False,
    )
    assert rows_of(function(["1 4:2", "0"])) == [[(4, 2)], []]
    assert function(tf.constant([], tf.string)).dense_shape.numpy().tolist() == [0, 0]
