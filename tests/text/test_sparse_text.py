import math
import re

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import python

IDS = ["2,10", "7", "0,8"]
PAIRS = ["1:0.1,2:0.2,4:0.4,10:1.0", "0:0.22,3:0.33,9:0.99", "2:0.24,7:0.84,8:0.96"]
PAIR_INDICES = [[0, 1], [0, 2], [0, 4], [0, 10], [1, 0], [1, 3], [1, 9], [2, 2], [2, 7], [2, 8]]
PAIR_VALUES = np.float32([0.1, 0.2, 0.4, 1.0, 0.22, 0.33, 0.99, 0.24, 0.84, 0.96])
ID_INDICES = [[0, 2], [0, 10], [1, 7], [2, 0], [2, 8]]


def parts(sparse):
    return [part.numpy().tolist() for part in (sparse.indices, sparse.values, sparse.dense_shape)]


def matrix(indices, values, shape):
    result = np.zeros(shape, np.asarray(values).dtype)
    result[tuple(np.transpose(indices))] = values
    return result


@pytest.fixture(params=["eager", "tf.function"])
def run(request):
    def run(op, rows, *arguments):
        if request.param == "eager":
            return op(rows, *arguments)
        return tf.function(lambda x: op(x, *arguments))(tf.constant(rows))

    return run


def test_the_five_documented_examples_of_pai(run):
    ids = run(tfe.trans_csv_id2sparse, IDS, 20)
    assert (parts(ids), ids.dtype) == ([ID_INDICES, [2, 10, 7, 0, 8], [3, 20]], tf.int64)
    pairs = run(tfe.trans_csv_kv2sparse, PAIRS, 20)
    assert parts(pairs) == [PAIR_INDICES, PAIR_VALUES.tolist(), [3, 20]]
    values = ["0.1,0.2,0.4,1.0", "0.22,0.33,0.99", "0.24,0.84,0.96"]
    places = [[row, i] for row, count in enumerate([4, 3, 3]) for i in range(count)]
    for found, expected in [
        (run(tfe.trans_csv_kv2dense, PAIRS, 12), matrix(PAIR_INDICES, PAIR_VALUES, (3, 12))),
        (run(tfe.trans_csv_id2dense, IDS, 12), matrix(ID_INDICES, [1] * 5, (3, 12))),
        (run(tfe.trans_csv_to_dense, values, 6), matrix(places, PAIR_VALUES, (3, 6))),
    ]:
        np.testing.assert_array_equal(found.numpy(), expected, strict=True)


def test_default_value_sets_the_value_and_the_type():
    found = tfe.trans_csv_id2dense(["1"], 3, default_value=0.5)
    assert (found.numpy().tolist(), found.dtype) == ([[0, 0.5, 0]], tf.float32)
    found = tfe.trans_csv_id2sparse(["1"], 3, False, default_value=2**62 + 1)
    assert found.values.numpy().tolist() == [2**62 + 1]
    found = tfe.trans_csv_id2dense(["1"], 2, default_value=0.1, outtype=tf.float64)
    assert found.numpy().tolist() == [[0, 0.1]]


@pytest.mark.parametrize("widest", [None, -1048575])
def test_the_width_of_the_widest_row(run, widest):
    assert run(tfe.trans_csv_id2dense, ["1", "", "4"], widest).shape == (3, 5)
    assert run(tfe.trans_csv_to_dense, ["1,2", "3"], widest).shape == (2, 2)
    assert parts(run(tfe.trans_csv_kv2sparse, [" "], widest)) == [[], [], [1, 0]]


def test_an_empty_batch():
    assert tfe.trans_csv_kv2dense([], 4).shape == (0, 4)
    assert parts(tfe.trans_csv_id2sparse([], 4)) == [[], [], [0, 4]]


@pytest.mark.parametrize(
    ("duplicates", "values", "dense"),
    [("keep", [9, -3, -1, -2], -1), ("last", [9, -2], -2), ("sum", [9, -6], -6)],
)
def test_a_repeated_id(duplicates, values, dense):
    row = ["1:-3,0:9,1:-1,1:-2"]
    assert parts(tfe.trans_csv_kv2sparse(row, 2, duplicates=duplicates))[1] == values
    assert tfe.trans_csv_kv2dense(row, 2, duplicates=duplicates).numpy().tolist() == [[9, dense]]


@pytest.mark.parametrize(
    ("row", "delimiter"),
    [
        ("1:5,2:0,", ","),
        (" 1 : 5 ,\t2:0 , \r\n", ","),
        ("\ufeff+1:5.,02:-0e0\n", ","),
        ("  1:5   2:0 \r", " "),
        ("1:5 \t2:0", " "),
        ("1:5\t 2:0\t", "\t"),
        ("1:5n2:0", "n"),
    ],
)
def test_forms_of_one_row(row, delimiter):
    assert parts(tfe.trans_csv_kv2sparse([row], 3, delimiter)) == [[[0, 1], [0, 2]], [5, 0], [1, 3]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("17.065995780200002000000", 17.065996),
        ("+.3", 0.3),
        ("1.", 1),
        ("-.1e-1", -0.01),
        ("-0", -0.0),
        ("inf", math.inf),
        ("-Infinity", -math.inf),
        ("nan", math.nan),
        ("1e-45", 1e-45),
        ("-1e-999999999999999999999", -0.0),
        ("0." + "0" * 500 + "1", 0),
        ("0" * 500 + "1", 1),
        ("3.4028235e38", 3.4028235e38),
        # Just above halfway between two floats. By way of a double it would round down.
        ("1.00000005960464477539062500000000001", 1.0000001),
        ("16777217", 16777216),
    ],
)
def test_float32_is_correctly_rounded(text, expected):
    assert tfe.trans_csv_to_dense([text], 1).numpy().tobytes() == np.float32(expected).tobytes()


@pytest.mark.parametrize(
    ("op", "row", "options", "text"),
    [
        ("id2sparse", "1,,2", {}, 'byte 2, token "": it is empty'),
        ("id2sparse", ",1", {}, 'byte 0, token "": it is empty'),
        ("id2sparse", "1, -1", {}, 'byte 3, token "-1": the id is negative'),
        ("id2dense", "9,10", {}, 'byte 2, token "10": the id is not below max_id = 10'),
        ("id2dense", "9223372036854775808", {}, "overflows int64"),
        ("id2dense", "1.5", {}, '"1.5" is not an integer'),
        ("id2dense", "1 2", {}, '"1 2" is not an integer (field_delim is ",")'),
        ("id2dense", "3,1,3", {"duplicates": "error"}, 'byte 4, token "3": id 3 is repeated'),
        ("kv2dense", "1:2,3", {}, 'byte 4, token "3": it is not id:value'),
        ("kv2dense", "1:", {}, "it has no value"),
        ("kv2dense", ":1", {}, "it has no id"),
        ("kv2dense", "1:2:3", {}, '"2:3" is not a number'),
        ("kv2dense", "1: 2", {"field_delim": " "}, "a space beside a colon"),
        ("kv2dense", "1 :2", {"field_delim": " "}, "a space beside a colon"),
        ("kv2sparse", "1:1e39", {}, "overflows float32"),
        ("kv2sparse", "1:1.5", {"outtype": tf.int64}, "is not an integer"),
        ("kv2sparse", "1:2147483648", {"outtype": tf.int32}, "overflows int32"),
        ("kv2sparse", "1:2147483647,1:1", {"outtype": tf.int32, "duplicates": "sum"}, "sum that"),
        ("to_dense", ",".join("1" * 11), {}, 'byte 20, token "1": the row has more than max_id'),
        ("to_dense", b"1,\xff\0", {}, r'token "\xff\x00"'),
        *[
            ("to_dense", bad, {}, "is not a number")
            for bad in ("1e", "-", ".", "+-1", "0x1", "nan(1)")
        ],
    ],
)
def test_a_bad_row_is_named_with_byte_and_token(op, row, options, text):
    with pytest.raises(tf.errors.InvalidArgumentError, match="row 1, .*" + re.escape(text)):
        getattr(tfe, f"trans_csv_{op}")(["", row], 10, **options)


def test_the_first_bad_row_is_reported_whichever_thread_finds_it():
    rows = ["1:1," * 50] * 3000 + ["bad"] * 3000
    for _ in range(10):
        with pytest.raises(tf.errors.InvalidArgumentError, match="row 3000, byte 0"):
            tfe.trans_csv_kv2sparse(rows, 2)


@pytest.mark.parametrize(
    ("rows", "max_id"), [(["1"] * 128, 30_000_000), (["4611686018427387904"], None)]
)
def test_a_huge_dense_output_points_to_the_sparse_op(rows, max_id):
    with pytest.raises(tf.errors.InvalidArgumentError, match="use trans_csv_id2sparse"):
        tfe.trans_csv_id2dense(rows, max_id)


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        *[({"field_delim": d}, ValueError, "one byte") for d in (*"5+-eE.\0:é", "", ",,")],
        ({"max_id": -1}, ValueError, "max_id"),
        ({"max_id": 2.0}, TypeError, "max_id"),
        ({"outtype": tf.uint8}, TypeError, "outtype"),
        ({"duplicates": "first"}, ValueError, "duplicates"),
        ({"records": [1]}, TypeError, "strings"),
        ({"records": "1:1"}, ValueError, "batch first"),
    ],
)
def test_a_bad_argument_fails_at_the_call(options, error, text):
    with pytest.raises(error, match=text):
        tfe.trans_csv_kv2sparse(**{"records": ["1:1"], "max_id": 2} | options)


def test_a_default_value_must_fit():
    with pytest.raises(ValueError, match="does not fit int64"):
        tfe.trans_csv_id2dense(["1"], 2, default_value=0.5, outtype=tf.int64)


def test_the_width_is_static_in_a_map():
    rows = tf.data.Dataset.from_tensor_slices(PAIRS)
    both = rows.batch(2).map(
        lambda x: (tfe.trans_csv_kv2sparse(x, 20), tfe.trans_csv_kv2dense(x, 20))
    )
    assert both.element_spec == (tf.SparseTensorSpec([None, 20]), tf.TensorSpec([None, 20]))
    assert [sparse.values.shape[0] for sparse, _ in both] == [7, 3]
    fixed = rows.batch(2, drop_remainder=True).map(lambda x: tfe.trans_csv_kv2sparse(x, 20))
    assert fixed.element_spec.shape == (2, 20)


def test_max_id_may_be_a_tensor():
    function = tf.function(lambda width: tfe.trans_csv_id2sparse(["1"], width))
    assert parts(function(tf.constant(7)))[2] == [1, 7]


def test_a_saved_model_runs_in_another_process(tmp_path):
    module = tf.Module()
    module.parse = tf.function(
        lambda rows: tfe.trans_csv_kv2dense(rows, 2),
        input_signature=[tf.TensorSpec([None], tf.string)],
    )
    tf.saved_model.save(module, str(tmp_path))
    code = (
        "import sys, tensorflow as tf, tensorflow_ext as tfe; tfe.load_ops()\n"
        "print(tf.saved_model.load(sys.argv[1]).parse(['1:2.5e0']).numpy().tolist())"
    )
    assert python(code, tmp_path).stdout.strip() == "[[0.0, 2.5]]"
