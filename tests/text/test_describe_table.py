"""describe_table, infer_columns and `tensorflow-ext inspect`, against pandas."""

import gzip
import json
import math
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import tensorflow_ext as tfe
from tensorflow_ext import columns
from tensorflow_ext._src.cli.main import main
from text_builders import read_on_both, saved

KINDS = {
    "id": "int",
    "age": "int",
    "price": "float",
    "far": "float",
    "clicked": "bool",
    "time": "timestamp",
    "site": "text",
}


@pytest.fixture(scope="module")
def frame():
    random, rows = np.random.default_rng(0), 50_000

    def with_gaps(values):
        return pd.Series(values).where(random.random(rows) > 0.1)

    return pd.DataFrame(
        {
            "id": random.integers(-(2**62), 2**62, rows),
            "age": with_gaps(pd.array(random.integers(0, 90, rows), "Int64")),
            "price": with_gaps(random.lognormal(size=rows)),
            "far": 1e9 + random.random(rows),
            "clicked": random.random(rows) < 0.2,
            "time": with_gaps(pd.to_datetime(random.integers(0, 2 * 10**9, rows), unit="s")),
            "site": with_gaps([f"é, {i}" for i in random.zipf(1.3, rows)]),
        }
    )


@pytest.fixture(scope="module")
def table(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    frame[:20_000].to_csv(folder / "a.csv", index=False)
    frame[20_000:].iloc[:, ::-1].to_csv(folder / "b.csv", index=False, sep=";", na_rep="NULL")
    return folder


def assert_describes(summary, frame):
    assert {name: column.kind for name, column in summary.items()} == KINDS
    for name, column in summary.items():
        values = frame[name].dropna()
        assert (column.count, column.missing) == (len(values), len(frame) - len(values))
        if name == "site":
            assert column.min is column.mean is None
            continue
        if name == "time":
            values = values.dt.as_unit("s").astype("int64")
        assert (column.min, column.max) == (values.min(), values.max())
        assert (column.mean, column.variance) == pytest.approx((values.mean(), values.var()), 1e-8)
    counts = frame["site"].value_counts().to_dict()
    words = sorted(counts, key=lambda word: (-counts[word], word))
    site = summary["site"]
    assert (site.counts(), site.vocabulary(), site.approximate) == (counts, words, False)
    assert site.vocabulary(max_size=5) == words[:5]
    assert site.vocabulary(min_count=3) == [word for word in words if counts[word] >= 3]


@pytest.mark.parametrize("limit", [None, 40_000, 7])
def test_the_statistics_equal_pandas(frame, table, limit):
    assert_describes(tfe.describe_table(table, limit=limit), frame[:limit])


@pytest.mark.parametrize("form", ["parquet", "feather", "frame", "reader"])
def test_arrow_input_has_the_same_statistics(frame, tmp_path, form):
    source = pa.table(frame).to_reader(7000) if form == "reader" else frame
    if form in ("parquet", "feather"):
        source = tmp_path / f"t.{form}"
        getattr(frame, f"to_{form}")(source)
        assert tfe.summarize(source)["rows"] == len(frame)
    assert_describes(tfe.describe_table(source), frame)


def test_the_specs_of_nested_columns(tmp_path):
    table = pa.table(
        {
            "ids": [[3], None],
            "words": [["a:1", "b,c"], ["a:1"]],
            "vector": [[0.5, 1], [2, 4]],
            "weights": pa.array([[("a", 2.0)], []], pa.map_(pa.string(), pa.float64())),
            "tags": pa.array([[("a", "b")], []], pa.map_(pa.string(), pa.string())),
            "user": [{"age": 31}, {"age": 7}],
        }
    )
    summary = tfe.describe_table(table)
    assert summary["words"].counts() == {"a:1": 2, "b,c": 1}
    assert summary["weights"].vocabulary() == ["a"]
    assert list(map(repr, tfe.infer_columns(table).values())) == [
        "Keys('ids')",
        "Keys('words', key='hash', kv_delim=None)",
        "Number('vector')",
        "Keys('weights', key='hash')",
        "Text('tags')",
        "Number('user.age', dtype='int64')",
    ]
    (batch,) = tfe.numpy.TableDataset(table.to_reader, batch_size=2)
    assert (batch["vector"].shape, batch["user.age"].tolist()) == ((2, 2), [31, 7])
    with pytest.raises(ValueError, match="can be read only once"):
        tfe.numpy.TableDataset(table.to_reader())


def test_counts_that_do_not_fit_the_memory_say_so(frame, table):
    site = tfe.describe_table(table, memory=7 * 20_000)["site"]
    exact = frame["site"].value_counts()
    with pytest.warns(UserWarning, match="approximate.*memory="):
        counts = site.counts()
    assert site.approximate
    assert len(counts) < 1000
    assert site.count_error < 200
    assert all(0 <= n - counts.get(word, 0) <= site.count_error for word, n in exact.items())
    assert list(counts)[:10] == list(exact.index[:10])


@pytest.mark.parametrize(
    ("cells", "kind", "spec"),
    [
        (["0", "1"], "int", "Number('c', dtype='int64')"),
        (["1", str(2**64 - 1)], "int", "Number('c', dtype='uint64')"),
        (["1", "NA"], "int", "Number('c', dtype='float64', default=float('nan'))"),
        ([str(2**60), ""], "int", "Text('c')"),
        (["-1", str(2**64 - 1)], "text", "Text('c')"),
        (["1", str(2**64)], "text", "Text('c')"),
        (["1", "2.0"], "float", "Number('c')"),
        (["1e3", "nan"], "float", "Number('c', default=float('nan'))"),
        (["1700000000.5", "-inf"], "float", "Number('c', dtype='float64')"),
        (["t", "FALSE", ""], "bool", "Bool('c', default=False)"),
        (["F", "no"], "text", "Text('c')"),
        (["2026-03-04", "2026-03-04T05:06Z"], "timestamp", "Timestamp('c')"),
        (["", "NA"], "text", "Text('c')"),
        (["[1, 2]", "[]", ""], "text", "Keys('c')"),
        (["['a:b']"], "text", "Keys('c', key='hash', kv_delim=None)"),
        (["[removed]", "hello"], "text", "Text('c')"),
    ],
)
def test_the_inferred_spec_reads_the_cells(tmp_path, cells, kind, spec):
    content = "i;c\n" + "".join(f"0;{cell}\n" for cell in cells)
    path = saved(tmp_path / "t", content)
    assert tfe.describe_table(path)["c"].kind == kind
    specs = tfe.infer_columns(path)
    assert repr(specs["c"]) == spec
    pasted, _ = read_on_both(tmp_path, content, eval(repr(specs), vars(columns)))
    assert len(pasted["c"]) == len(cells)
    assert repr(read_on_both(tmp_path, content, None)) == repr((pasted, []))


@pytest.mark.parametrize(
    ("first", "later"),
    [("1", "1.5"), ("1", ""), ("1.5", "x"), ("true", "NA"), ("2026-03-04", "soon"), ("[1]", "[a]")],
)
def test_a_later_cell_that_does_not_fit_gives_the_spec_that_would(tmp_path, first, later):
    path = saved(tmp_path / "t", f"i,c\n0,{first}\n1,{later}\n")
    with pytest.raises(tfe.DataError, match="line 3") as caught:
        list(tfe.numpy.TableDataset(path, tfe.infer_columns(path, limit=1)))
    spec = re.search(r"and (\w+\(.*\)) would read", str(caught.value))[1]
    assert len(list(tfe.numpy.TableDataset(path, {"c": eval(spec, vars(columns))}))) == 2


@pytest.mark.parametrize(
    ("content", "options", "sources"),
    [
        ("Report,,\nMay\n a ,b,c\n1,2,3\n4,5,6\n", {}, {"a": "a", "b": "b", "c": "c"}),
        (",a,a,b\n0,1,2,3\n4,5,6,7\n", {}, {"column_0": 0, "column_1": 1, "column_2": 2, "b": "b"}),
        ("1,2.5\n3,4\n", {}, {"column_0": 0, "column_1": 1}),
        ("0,1\n1,2\n3,4\n", {}, {"0": "0", "1": "1"}),
        ("a;b\n1,x;2\n3,y;4\n", {}, {"a": "a", "b": "b"}),
        ("a,\n1,\n2,\n", {}, {"a": "a", "column_1": 1}),
        ("land,2020\nx,1\ny,2\n", {}, {"land": "land", "2020": "2020"}),
        ("x,1\ny,2\n", {"header": False}, {"column_0": 0, "column_1": 1}),
        ('"a" "b"\n"1" 2 3\n"2" 4 5\n', {"delimiter": " "}, {"a": "a", "b": "b"}),
        ("# note\na;b\n1,5;2;\n3;4;\n", {"comment": "#", "decimal": ","}, {"a": "a", "b": "b"}),
        (gzip.compress("é\tb\n1\t2\n3\t4".encode("utf-16"), mtime=0), {}, {"é": "é", "b": "b"}),
    ],
)
def test_the_columns_are_found(tmp_path, content, options, sources):
    path = saved(tmp_path / "t", content)
    summary = tfe.describe_table(path, **options)
    assert {name: column.source for name, column in summary.items()} == sources
    assert {column.count + column.missing for column in summary.values()} == {2}
    (batch,) = tfe.numpy.TableDataset(path, batch_size=9, **options)
    assert {name: len(values) for name, values in batch.items()} == dict.fromkeys(sources, 2)


@pytest.mark.parametrize(
    ("content", "text"),
    [("", "is empty"), ("x,1\ny,2\n", "header=True or False"), (b"\xe9,b\n1,2", "encoding=")],
)
def test_a_table_without_clear_names_is_an_error(tmp_path, content, text):
    with pytest.raises(tfe.DataError, match=text):
        tfe.describe_table(saved(tmp_path / "t", content))


@pytest.mark.parametrize(
    ("cell", "advice"),
    [
        ("03/04/2026", "format="),
        ("4 Mar 26 05:06", "format="),
        ("1234,5", "decimal="),
        ("1,234.5", "thousands="),
    ],
)
def test_text_that_looks_like_dates_or_numbers_is_warned_of(tmp_path, cell, advice):
    with pytest.warns(UserWarning, match=f"column 'c' is read as text.*{advice}"):
        specs = tfe.infer_columns(saved(tmp_path / "t", f"i;c\n0;{cell}\n1;17\n"))
    assert repr(specs["c"]) == "Text('c')"


def test_the_items_of_lists_are_counted(tmp_path):
    path = saved(tmp_path / "t", "plain;printed\na|b:2;['a', 'b']\nb;['b']\n;[]\n")
    for column in tfe.describe_table(path, lists={"plain": "|"}).values():
        assert (column.is_list, column.counts()) == (True, {"b": 2, "a": 1})
    assert "delimiter='|'" in repr(tfe.infer_columns(path, lists={"plain": "|"})["plain"])


def test_text_in_brackets_among_other_text_is_no_list(tmp_path):
    column = tfe.describe_table(saved(tmp_path / "t", "c\n[removed]\nhello\n"))["c"]
    assert (column.is_list, column.vocabulary()) == (False, ["[removed]", "hello"])


def test_a_skipped_row_is_in_no_column(tmp_path):
    path = saved(tmp_path / "t", b"n,t\n1,a\n100,\xff\n100\n3,b\n")
    assert tfe.describe_table(path, on_error="skip")["n"].mean == 2
    with pytest.raises(tfe.DataError, match="line 3"):
        tfe.describe_table(path)


def test_inspect_prints_the_summary_without_tensorflow(table):
    code = "from tensorflow_ext._src.cli.main import *\n"
    code += "sys.exit(main() or 'tensorflow' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, "inspect", table], capture_output=True, text=True, check=True
    )
    first, *lines = done.stdout.splitlines()
    assert "table, 50,000 rows" in first
    assert [line.strip() for line in lines] == repr(tfe.describe_table(table)).splitlines()
    assert re.fullmatch(r" +clicked +bool +50,000 values +0 missing +\d+\.\d% true", lines[4])
    assert not done.stderr


def test_inspect_takes_flags_reports_bad_rows_and_keeps_text_harmless(tmp_path, capsys):
    path = saved(tmp_path / "t.dat", "\x1b[2J\tx\n\x1b[1m\t1,5\nbad\n")
    arguments = ["inspect", str(path), "--delimiter", "\\t", "--decimal", ","]
    assert main(arguments) == 1
    assert "\x1b" not in capsys.readouterr().out
    assert main([*arguments, "--json"]) == 1
    (report,) = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["files"]
    assert (report["rows"], report["columns"]["x"]["mean"], len(report["damage"])) == (1, 1.5, 1)
    assert math.isnan(tfe.describe_table(saved(tmp_path / "u.csv", "x\n1"))["x"].variance)
    assert tfe.summarize(tmp_path / "u.csv")["rows"] == 1


def test_a_terminal_gets_a_progress_bar(table, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["inspect", str(table)]) == 0
    assert "50000 rows" in capsys.readouterr().err
