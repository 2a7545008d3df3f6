"""parse_rows gives what TableDataset does, in a graph, a SavedModel and NumPy."""

import re

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from sides import comparable
from tensorflow_ext import columns
from text_builders import saved

HEADER = ["n", "word", "list", "time", "flag"]
ROWS = [
    '1,oak,"3,1",2026-03-04 05:06,true',
    'NA,"red, ""old""\noak",[7],,f',
    "3, é ,,2026-03-04,0",
]
SPECS = {
    "number": columns.Number(["n", 0], default=-1),
    "text": columns.Text("WORD"),
    "hash": columns.Hashed("word", 100),
    "category": columns.Category("word", ["elm", "oak"], 2),
    "sparse": columns.Ids("list", 9),
    "dense": columns.Ids("list", 9, layout="dense"),
    "keys": columns.Keys("list"),
    "last": columns.Keys("list", vocabulary=[7, 3], max_length=2),
    "time": columns.Timestamp("time", default=0),
    "flag": columns.Bool("flag"),
}
SIDES = [tfe, tfe.numpy]


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("label", [None, "flag"])
def test_rows_give_what_the_file_gives(tmp_path, side, label):
    rows = ROWS * 2000
    path = saved(tmp_path / "t", "\n".join([",".join(HEADER), *rows]))
    for given, size in ((rows, len(rows)), (rows[0], None)):
        expected = next(iter(tfe.TableDataset(path, SPECS, size, label=label, strip=False)))
        found = side.parse_rows(given, SPECS, header=HEADER, label=label)
        assert comparable(found) == comparable(expected)


@pytest.mark.parametrize("side", SIDES)
def test_no_rows_and_rows_as_line_readers_leave_them(side):
    assert side.parse_rows([], SPECS, header=HEADER)["last"][0].shape == (0, 2)
    found = side.parse_rows(["\ufeffa\r\n", "", "b,c,d"], {"t": columns.Text(0)})
    assert np.asarray(found["t"]).tolist() == [b"a", b"", b"b"]


@pytest.mark.parametrize("side", SIDES)
def test_the_dialect_is_the_callers(side):
    specs = {"n": columns.Number(0, default=7), "t": columns.Text(1)}
    options = {"decimal": ",", "thousands": ".", "escape": "\\", "quote": "'", "missing": ["?"]}
    found = side.parse_rows(
        ["1.000,5; a\\;b", "?;'c;'"], specs, delimiter=";", strip=True, **options
    )
    assert [np.asarray(found[name]).tolist() for name in "nt"] == [[1000.5, 7], [b"a;b", b"c;"]]


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    ("row", "text"),
    [
        ("x,a,,,t", 'row 3000, column 0 ("n"): "x" is not a number'),
        ("1,a,,,t,", "has 6 cells, and the table has 5; header= must name"),
        ("", "row 3000, column 1"),
        (b"1,\xe9,,,t", "is not valid text"),
    ],
)
def test_the_first_bad_row_is_named(side, row, text):
    with pytest.raises((tf.errors.InvalidArgumentError, tfe.DataError), match=re.escape(text)):
        side.parse_rows([*ROWS * 1000, row, *ROWS * 1000, "y"], SPECS, header=HEADER)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    ("changes", "error", "text"),
    [
        ({"header": None}, ValueError, "needs header="),
        ({"header": True}, TypeError, "list of a row's column names"),
        ({"header": "n,word"}, TypeError, "list of a row's column names"),
        ({"header": HEADER[:-1]}, ValueError, 'no column is named "flag"'),
        ({"header": [*HEADER, "n"]}, ValueError, 'both named "n"'),
        ({"columns": {"t": columns.Text(5)}}, ValueError, "only 5 names"),
        ({"delimiter": None}, TypeError, "must be given"),
        ({"encoding": "cp1252"}, ValueError, "encoding must be"),
        ({"rows": [1]}, TypeError, "string"),
        ({"rows": np.array([ROWS])}, ValueError, "vector"),
    ],
)
def test_a_bad_argument_fails_at_the_call(side, changes, error, text):
    with pytest.raises(error, match=text):
        side.parse_rows(**{"rows": ROWS, "columns": SPECS, "header": HEADER} | changes)


def test_a_saved_model_holds_its_vocabulary(tmp_path):
    words = saved(tmp_path / "words", "\n".join(f"w{i}" for i in range(50_000)))
    specs = {"c": columns.Category(0, words), "k": columns.Keys(1, vocabulary=words, max_length=2)}
    module = tf.Module()
    module.parse = tf.function(
        lambda rows: tfe.parse_rows(rows, specs), input_signature=[tf.TensorSpec([None], tf.string)]
    )
    tf.saved_model.save(module, tmp_path / "model")
    words.unlink()
    found = tf.saved_model.load(tmp_path / "model").parse(["w49999,w0", "x,"])
    assert found["c"].numpy().tolist() == [50_000, 0]
    assert found["k"][0].numpy().tolist() == [[1, -1], [-1, -1]]
