"""The columns of a table."""

import math
import re

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import until_error
from tensorflow_ext.columns import Hashed, Hex, Ids, Keys, KeyValues, Number, Text
from text_builders import joined, read_table, saved

LISTS = "y;ids;pairs\n1;5,2,5;3:0.5,1:2\n0; 7 ;0:-1\n1;;\n"


def test_each_scalar_column(tmp_path):
    columns = {
        "x": Number("x"),
        "n": Number("n", tf.int32),
        "big": Number("big", tf.uint64),
        "hex": Hex("hex"),
        "text": Text("text"),
        "hash": Hashed("text", 1000),
    }
    content = (
        "x,n,big,hex,text\n0.5,-3,18446744073709551615,05db9164,é\n-1e2,+7,0,0xFFFFFFFFFFFFFFFF,\n"
    )
    assert read_table(tmp_path, content, columns) == {
        "x": [0.5, -100],
        "n": [-3, 7],
        "big": [18446744073709551615, 0],
        "hex": [98275684, -1],
        "text": ["é".encode(), b""],
        "hash": tf.strings.to_hash_bucket_fast(["é", ""], 1000).numpy().tolist(),
    }


def test_a_list_of_sources_is_stacked(tmp_path):
    columns = {"n": Number(["b", 0], tf.int64), "t": Text(range(2)), "h": Hex(("a",))}
    assert read_table(tmp_path, "a,b\n10,2\n3,4\n5,6", columns) == {
        "n": [[2, 10], [4, 3], [6, 5]],
        "t": [[b"10", b"2"], [b"3", b"4"], [b"5", b"6"]],
        "h": [[16], [3], [5]],
    }


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (Ids("ids", 8), [[(2, 2), (5, 5), (5, 5)], [(7, 7)], []]),
        (Ids("ids", 8, duplicates="last"), [[(2, 2), (5, 5)], [(7, 7)], []]),
        (Ids("ids", None, layout="ragged"), [[5, 2, 5], [7], []]),
        (Ids("ids", 8, layout="dense"), [[0, 0, 1, 0, 0, 1, 0, 0], [0] * 7 + [1], [0] * 8]),
        (KeyValues("pairs", 4), [[(1, 2), (3, 0.5)], [(0, -1)], []]),
        (KeyValues("pairs", 4, layout="ragged"), [[(3, 0.5), (1, 2)], [(0, -1)], []]),
        (KeyValues("pairs", 4, layout="dense"), [[0, 2, 0, 0.5], [-1, 0, 0, 0], [0] * 4]),
        (Keys("pairs", num_buckets=3), [[(0, 0.5), (1, 2)], [(0, -1)], []]),
    ],
)
def test_each_layout_keeps_an_empty_last_row(tmp_path, column, expected):
    assert read_table(tmp_path, LISTS, {"c": column}, 3) == {"c": expected}


def test_static_shapes_and_single_rows(tmp_path):
    path = saved(tmp_path / "t", LISTS)
    columns = {
        "y": Number("y"),
        "two": Text([0, 1]),
        "sparse": Ids("ids", 8),
        "dense": KeyValues("pairs", 4, layout="dense"),
        "ragged": Ids("ids", 8, layout="ragged"),
    }
    tails = {"y": [], "two": [2], "sparse": [8], "dense": [4], "ragged": [None]}
    for size, drop, batch in ((2, True, [2]), (2, False, [None]), (None, False, [])):
        spec = tfe.TableDataset(path, columns, size, drop_remainder=drop).element_spec
        assert {name: list(each.shape) for name, each in spec.items()} == {
            name: batch + tail for name, tail in tails.items()
        }
    row = next(iter(tfe.TableDataset(path, columns, None)))
    assert row["y"] == 1
    assert row["sparse"].indices.numpy().tolist() == [[2], [5], [5]]
    assert row["sparse"].dense_shape.numpy().tolist() == [8]
    assert row["dense"].numpy().tolist() == [0, 2, 0, 0.5]
    assert row["ragged"].numpy().tolist() == [5, 2, 5]


@pytest.mark.parametrize("other", [Text("ids"), Ids("ids", 8)])
def test_label_gives_the_pair_that_fit_takes(tmp_path, other):
    columns = {"z": Number(0, tf.int32), "y": Number("y"), "a": other}
    features, label = next(
        iter(tfe.TableDataset(saved(tmp_path / "t", LISTS), columns, 3, label="y"))
    )
    assert (label.dtype, label.numpy().tolist()) == (tf.float32, [1, 0, 1])
    assert (sorted(features), features["z"].dtype) == (["a", "z"], tf.int32)


def test_a_missing_number_takes_the_default(tmp_path):
    content = "i,x\n" + "".join(
        f"0,{cell}\n" for cell in ["", " ", "NA", "null", "\\N", '""', "-9"]
    )
    columns = {"x": Number("x", default=2.5), "n": Number("x", tf.int64, -1)}
    assert read_table(tmp_path, content, columns) == {"x": [2.5] * 6 + [-9], "n": [-1] * 6 + [-9]}
    content = "i,x\n0,-9\n0,?\n0,\n0,1\n"
    columns = {"x": Number("x", default=0), "h": Hex("x", 2**64 - 2)}
    found = read_table(tmp_path, content, columns, missing=["-9", "?"])
    assert found == {"x": [0, 0, 0, 1], "h": [-2, -2, -2, 1]}
    (nan,) = read_table(tmp_path, "x\nNaN", {"x": Number("x", default=0)})["x"]
    assert math.isnan(nan)


@pytest.mark.parametrize(
    ("cell", "column", "text"),
    [
        ("", Number("x"), "the cell is empty, and the column has no default="),
        ("NA", Hex("x"), '"NA" is a missing value'),
        ("#DIV/0!", Number("x", default=0), "is not a number"),
        ("?", Number("x"), "list it in missing="),
        ("12 kg", Number("x"), '"12 kg" is not a number'),
        ("-", Number("x", default=0), '"-" is not a number'),
        ("5-", Number("x"), "starts with a minus"),
        ("1.5", Number("x", tf.int64), "is not an integer"),
        ("1.2E+15", Number("x", tf.int64), "is not an integer"),
        ("2147483648", Number("x", tf.int32), "overflows int32"),
        ("-1", Number("x", tf.uint64), "is not an unsigned integer"),
        ("1e39", Number("x"), "overflows float32"),
        ("12g", Hex("x"), "is not hexadecimal"),
        ("1" + "0" * 16, Hex("x"), "overflows 64 bits"),
        ("1,9", Ids("x", 9), 'byte 2, token "9": the id is not below max_id = 9'),
        ("1 2", Ids("x", 9), 'the column\'s delimiter is ","'),
        ("1:2,4:", KeyValues("x", 9), "it has no value"),
        ("1:2,1:3", KeyValues("x", 9, duplicates="error"), "id 1 is repeated"),
    ],
)
def test_a_bad_cell_is_named_with_file_line_and_column(tmp_path, cell, column, text):
    path = saved(tmp_path / "t.csv", f'i;x\n\n"a\nb";{cell}\n')
    _, error = until_error(tfe.TableDataset(path, {"x": column}, 2))
    assert isinstance(error, tf.errors.InvalidArgumentError)
    assert re.search(
        re.escape(f'{path}: line 3, column 1 ("x"): ') + ".*" + re.escape(text), error.message
    )


def test_each_bad_row_is_one_logged_row_and_spoils_no_column(tmp_path, capfd):
    rows = ["0;1;a", "1;2", "2;3;b;4", "x;9;c", '4;"5;d', "5;1,99;e", "6;6,7;f", '7;"1"2;g', "8;;h"]
    columns = {"i": Number(0, tf.int32), "ids": Ids(1, 9, layout="ragged"), "t": Text(2)}
    found = read_table(tmp_path, "\n".join(rows), columns, on_error="skip", delimiter=";")
    assert found == {"i": [0, 6, 8], "ids": [[1], [6, 7], []], "t": [b"a", b"f", b"h"]}
    log = capfd.readouterr().err
    assert re.findall(r"t\.csv: line (\d), column (\d)", log) == [
        tuple(place) for place in ("22", "33", "40", "51", "61", "81")
    ]
    assert "the row has 2 cells, and the table has 3" in log


def test_a_huge_dense_output_points_to_the_sparse_layout(tmp_path):
    with pytest.raises(tf.errors.InvalidArgumentError, match='use layout="sparse"'):
        read_table(tmp_path, LISTS, {"c": Ids("ids", 2**40, layout="dense")})


def test_long_rows_and_many_columns(tmp_path):
    long = "é\n" * 2_000_000
    assert read_table(tmp_path, f'a,b\n1,"{long}"\n2,x', {"b": Text("b")})["b"] == [
        long.encode(),
        b"x",
    ]
    numbers = np.arange(3 * 50_000).reshape(3, -1)
    names = [f"c{i}" for i in range(50_000)]
    content = "\n".join(",".join(map(str, row)) for row in [names, *numbers])
    assert read_table(tmp_path, content, {"n": Number(names, tf.int64)})["n"] == numbers.tolist()


@pytest.mark.parametrize(
    ("make", "error", "text"),
    [
        (lambda: Number("x", tf.string), TypeError, "dtype must be"),
        (lambda: Number("x", tf.int32, 0.5), ValueError, "does not fit int32"),
        (lambda: Number(-1), ValueError, "at least 0"),
        (lambda: Number([]), ValueError, "source is empty"),
        (lambda: Text({"a", "b"}), TypeError, "no order"),
        (lambda: Hashed("x", 0), ValueError, "num_buckets"),
        (lambda: Ids(["a", "b"], 3), TypeError, "one source"),
        (lambda: Ids("a", 3, layout="coo"), ValueError, "layout"),
        (lambda: Ids("a", 3, layout="ragged", duplicates="sum"), ValueError, "input order"),
        (lambda: KeyValues("a", 3, ":"), ValueError, "delimiter must be"),
    ],
)
def test_a_bad_spec_fails_at_the_call(make, error, text):
    with pytest.raises(error, match=text):
        make()


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"columns": {}}, ValueError, "columns is empty"),
        ({"columns": {"x": tf.float32}}, TypeError, "specs from tfe.columns"),
        ({"header": False}, ValueError, "needs a header"),
        ({"header": 0}, TypeError, "header must be"),
        ({"delimiter": "::"}, ValueError, "one ASCII character"),
        ({"delimiter": '"'}, ValueError, "quote cannot be"),
        ({"thousands": "."}, ValueError, "decimal="),
        ({"encoding": "klingon"}, ValueError, "no encoding"),
        ({"encoding": "rot13"}, ValueError, "cannot decode"),
        ({"label": "nope"}, ValueError, "label must be"),
    ],
)
def test_a_bad_argument_fails_at_the_call(tmp_path, options, error, text):
    arguments = {"columns": {"x": Number("x")}, "batch_size": 2} | options
    with pytest.raises(error, match=text):
        tfe.TableDataset(saved(tmp_path / "t", "x\n1"), **arguments)


def test_the_public_table_equals_numpy(corpus):
    path = corpus / "text" / "lgbm_binary.train.head.tsv"
    found = joined(tfe.TableDataset(path, {"all": Number(range(29), tf.float64)}, 100))
    assert found["all"] == np.loadtxt(path).tolist()
