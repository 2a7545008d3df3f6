"""Category, Keys with a vocabulary or a length, and Timestamp, against Keras and pandas."""

import math
import pickle
import re
import time

import keras
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from sides import both, steps
from tensorflow_ext import columns
from tensorflow_ext.columns import Category, Keys, Timestamp
from text_builders import joined, read_on_both, read_table, saved

WORDS = ["oak", "Oak", "é", "red oak", "NA", *(f"w{i}" for i in range(300))]


def table_of(cells):
    return pd.DataFrame({"i": range(len(cells)), "c": cells}).to_csv(index=False)


def first_error(folder, cell, column):
    with pytest.raises(tfe.DataError) as caught:
        list(tfe.numpy.TableDataset(saved(folder / "t", table_of([cell])), {"c": column}))
    return str(caught.value)


@pytest.mark.parametrize("buckets", [1, 2, 7])
def test_category_equals_string_lookup(tmp_path, buckets):
    cells = [*WORDS, "", "oak ", "[UNK]", *(f"x{i}" for i in range(50))]
    layer = keras.layers.StringLookup(vocabulary=WORDS, num_oov_indices=buckets)
    file = saved(tmp_path / "words", "\ufeff" + "\r\n".join(WORDS) + "\r\n")
    forms = [WORDS, np.array(WORDS), tf.constant(WORDS), pd.Series(WORDS), file, str(file)]
    specs = {
        str(i): Category("c", words, buckets)
        for i, words in enumerate([*forms, layer.get_vocabulary()])
    }
    found = read_table(tmp_path, table_of(cells), specs, 100, strip=False)
    assert found == dict.fromkeys(specs, layer(cells).numpy().tolist())


def test_a_vocabulary_of_integers_and_stacked_sources(tmp_path):
    found, _ = read_on_both(tmp_path, "7,30\n8,7\n", {"c": Category([0, 1], np.array([30, 7]))})
    assert found == {"c": [[2, 1], [0, 2]]}


def test_without_a_bucket_an_unknown_word_is_an_error(tmp_path):
    assert read_table(tmp_path, "c\nb\na", {"c": Category("c", ["a", "b"], 0)}) == {"c": [1, 0]}
    for column in (Category("c", ["a"], 0), Keys("c", vocabulary=["a"], oov_buckets=0)):
        error = first_error(tmp_path, "b", column)
        assert re.search(r'line 2, column 1 \("c"\): .*"b" is not in the vocabulary', error)


def test_keys_with_a_vocabulary_a_length_or_no_weights(tmp_path):
    random = np.random.default_rng(0)
    rows = [list(random.choice([*WORDS[5:9], "x", "y"], n)) for n in random.integers(0, 6, 2000)]
    cells = [",".join(f"{word}:{i + 1}" for i, word in enumerate(row)) for row in rows]
    layer = keras.layers.StringLookup(vocabulary=WORDS, num_oov_indices=3)
    ids = layer(tf.ragged.constant(rows, tf.string)).to_list()
    weights = [list(range(1, len(row) + 1)) for row in rows]

    def padded(lists, filler):
        return [[*row[-3:], filler, filler, filler][:3] for row in lists]

    def spec(**options):
        return Keys("c", vocabulary=WORDS, oov_buckets=3, **options)

    specs = {
        "pairs": spec(),
        "ids": spec(weights=False),
        "last": spec(max_length=3, weights=False),
        "last pairs": spec(max_length=3),
    }
    assert read_table(tmp_path, table_of(cells), specs, 300) == {
        "pairs": [list(zip(*row, strict=True)) for row in zip(ids, weights, strict=True)],
        "ids": ids,
        "last": padded(ids, -1),
        "last pairs": [
            list(zip(*row, strict=True))
            for row in zip(padded(ids, -1), padded(weights, 0), strict=True)
        ],
    }


@pytest.mark.parametrize("batch_size", [None, 2])
def test_keys_of_one_length_have_static_shapes_and_pass_over_bad_rows(tmp_path, batch_size):
    path = saved(tmp_path / "t", "c;d\n1,2,3;\n4,x;\n5:2;\n")
    specs = {"pairs": Keys("c", max_length=2), "ids": Keys("c", max_length=2, weights=False)}
    graph, plain = both("TableDataset", path, specs, batch_size, on_error="skip")
    shapes = [spec.shape.as_list() for spec in tf.nest.flatten(graph.element_spec)]
    assert shapes == [[None, 2] if batch_size else [2]] * 3
    assert list(steps(iter(graph))) == list(steps(iter(plain)))
    ids, weights = (np.vstack([each["pairs"][i] for each in plain]).tolist() for i in (0, 1))
    assert (ids, weights) == ([[2, 3], [5, -1]], [[1, 1], [2, 0]])


def test_keys_of_one_length_are_exported_to_arrow(tmp_path):
    source = tfe.numpy.TableDataset(saved(tmp_path / "t", "c\n5:2"), {"k": Keys("c", max_length=2)})
    pairs = [{"id": 5, "value": 2}, {"id": -1, "value": 0}]
    assert pa.table(source).to_pylist() == [{"k": pairs}]


def random_times(count=500):
    nanoseconds = np.random.default_rng(0).integers(-9 * 10**18, 9 * 10**18, count)
    edges = ["1970-01-01", "2000-02-29", "1900-03-01", "1969-12-31 23:59:59.5"]
    return [*pd.to_datetime(nanoseconds, utc=True), *(pd.Timestamp(t, tz="UTC") for t in edges)]


def counted(times, unit):
    step = pd.Timedelta(1, unit).value
    return [time.value // step for time in times]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_iso_times_equal_pandas(tmp_path, unit):
    forms = ["%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y%m%dT%H%M%SZ", "%Y-%m-%dT%H:%M:%S.%f-0330", "%Y%m%d"]
    cells = []
    for i, moment in enumerate(random_times()):
        cells += [
            moment.isoformat(),
            str(moment.tz_convert("+05:45")),
            moment.strftime(forms[i % 5]),
        ]
    cells += ["2026-03-04 05:06:07+01", "2026-03-04T05", "2026-03-04 05:06:07 +0100"]
    expected = counted(pd.to_datetime(cells, format="ISO8601", utc=True), unit)
    assert read_table(tmp_path, table_of(cells), {"t": Timestamp("c", unit=unit)}, 999) == {
        "t": expected
    }


@pytest.mark.parametrize(
    "form",
    [
        "%d/%m/%Y",
        "%m/%d/%y %I:%M:%S.%f %p",
        "%d/%b/%Y:%H:%M:%S %z",
        "%A, %d %B %Y %H:%M %Z",
        "%Y %j 100%%",
        "%Y%m%d%H",
        "%b %Y",
    ],
)
def test_formats_equal_pandas(tmp_path, form):
    zone = "UTC" if "%Z" in form else "-03:30"
    cells = [moment.tz_convert(zone).strftime(form) for moment in random_times()]
    expected = counted(pd.to_datetime(cells, format=form, utc=True), "us")
    found = read_table(tmp_path, table_of(cells), {"t": Timestamp("c", form, "us")}, 999)
    assert found == {"t": expected}


def test_times_do_not_depend_on_the_local_zone(tmp_path, monkeypatch):
    specs = {
        "iso": Timestamp(0, default=-1),
        "count": Timestamp(1, "%s"),
        "day": Timestamp(2, "%D"),
    }
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT")
        time.tzset()
        found, _ = read_on_both(tmp_path, "1970-01-02 00:00 UTC,7,01/02/70\nNULL,8,1/1/70", specs)
    time.tzset()
    assert found == {"iso": [86400, -1], "count": [7, 8], "day": [86400, 0]}


@pytest.mark.parametrize(
    ("cell", "options", "text"),
    [
        ("03/04/2026", {}, "format="),
        ("2026-02-29", {}, "is not a time"),
        ("2026-03-04 24:00", {}, "is not a time"),
        ("2026-03-04 05:06 EST", {}, "is not a time"),
        ("1700000000", {}, "as a Number"),
        ("", {}, "no default="),
        ("9999-12-31", {"unit": "ns"}, "overflows int64"),
        ("30/02/2026", {"format": "%d/%m/%Y"}, 'format="%d/%m/%Y"'),
        ("03/04/26", {"format": "%d/%m/%Y"}, "is not a time"),
        ("03/04/2026 05:06", {"format": "%d/%m/%Y"}, "is not a time"),
        ("2026 EST", {"format": "%Y %Z"}, "%Z is UTC"),
    ],
)
def test_a_doubtful_time_is_an_error(tmp_path, cell, options, text):
    assert text in first_error(tmp_path, cell, Timestamp("c", **options))


@pytest.mark.parametrize(
    ("make", "error", "text"),
    [
        (lambda: Category("c", ["a", "b", "a"]), ValueError, '"a" twice, at 0 and 2'),
        (lambda: Category("c", {"a", "b"}), TypeError, "no order"),
        (lambda: Category("c", ["a", None]), TypeError, "strings or integers"),
        (lambda: Category("c", 5), TypeError, "list of words"),
        (lambda: Category("c", "no such file"), FileNotFoundError, "no such file"),
        (lambda: Category("c", ["[UNK]", "a"], 2), ValueError, "oov_buckets is 2"),
        (lambda: Category("c", ["a"], -1), ValueError, "at least 0"),
        (lambda: Keys("c", vocabulary=["a"], num_buckets=3), ValueError, "leave out num_buckets"),
        (lambda: Keys("c", oov_buckets=3), ValueError, "needs a vocabulary"),
        (lambda: Keys("c", max_length=0), ValueError, "at least 1"),
        (lambda: Timestamp("c", unit="h"), ValueError, "unit must be"),
        (lambda: Timestamp("c", "dd/MM/yyyy"), ValueError, "strptime"),
        (lambda: Timestamp("c", "%Y-%V"), ValueError, "%V"),
    ],
)
def test_a_bad_spec_fails_at_the_call(make, error, text):
    with pytest.raises(error, match=text):
        make()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_a_vocabulary_in_another_encoding_is_refused(tmp_path, encoding):
    with pytest.raises(ValueError, match="is not UTF-8"):
        Category("c", saved(tmp_path / "words", "a\né\n".encode(encoding)))


def test_a_spec_is_made_again_from_its_repr_or_pickle():
    for spec in (
        columns.Number(["a", 1], "float64", -math.inf),
        columns.Number("it's", default=0.1),
        columns.Hex(0, 2**64 - 1),
        columns.Bool("a", False),
        columns.Hashed("a", 5),
        columns.Ids("a", None, "|", "ragged", dtype="int32"),
        columns.KeyValues("a", 3, duplicates="sum"),
        Category("a", ["é", "b"], 2),
        Keys("a", kv_delim=None, vocabulary=["b"], max_length=2, weights=False),
        Timestamp("a", "%Y", "ms", 0),
    ):
        assert eval(repr(spec), vars(columns)).options == spec.options
        assert pickle.loads(pickle.dumps(spec)).options == spec.options


def test_every_input_and_a_shuffle_give_the_same_tensors(tmp_path):
    random, rows = np.random.default_rng(0), 3000
    frame = pd.DataFrame(
        {
            "i": range(rows),
            "word": pd.Categorical(random.choice([*WORDS[:4], "x", None], rows)),
            "list": [random.choice(WORDS[:4], n).tolist() for n in random.integers(0, 5, rows)],
            "time": pd.to_datetime(random.integers(0, 10**18, rows), utc=True),
            "flag": pd.array(random.choice([True, False, None], rows), "boolean"),
        }
    )
    specs = {
        "i": columns.Number("i", "int64"),
        "word": Category("word", WORDS, 3),
        "ids": Keys("list", vocabulary=WORDS, weights=False),
        "last": Keys("list", vocabulary=WORDS, max_length=2),
        "last ids": Keys("list", key="hash", max_length=2, weights=False),
        "time": Timestamp("time", unit="us"),
        "flag": columns.Bool("flag", False),
    }
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=500)
    header, *lines = (tmp_path / "t.csv").read_text().splitlines()
    expected = joined([tfe.parse_rows(lines, specs, header=header.split(","))])
    for source in (tmp_path / "t.csv", tmp_path / "t.parquet", frame):
        assert joined(tfe.TableDataset(source, specs, 700)) == expected
        found = joined(tfe.TableDataset(source, specs, 700, shuffle=True))
        assert found["i"] != expected["i"]
        assert found == {name: [all_[i] for i in found["i"]] for name, all_ in expected.items()}
