"""Every spec gives for Arrow's values what it gives for the same cells in a CSV file."""

import datetime
import decimal
import uuid

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tensorflow_ext as tfe
from sides import comparable, read_on_both_sides, steps
from text_builders import saved

C = tfe.columns
ROWS = 700
COLUMNS = {
    "count": C.Number("count", "int64", default=-1),
    "floats": C.Number(["count", "price", "money"], default=0.5),
    "money": C.Number("money", "float64", default=0),
    "hashed": C.Hashed(["word", "code", "id"], 1000),
    "hex": C.Hex("code", default=7),
    "flag": C.Bool("flag", default=False),
    "texts": C.Text(["word", "id"]),
    "ids": C.Ids("ids", 9),
    "keys": C.Keys("tags", key="hash"),
    "pairs": C.KeyValues("pairs", 9, layout="ragged"),
    "weighted": C.Keys("pairs"),
    "age": C.Number("user.age", "int32", default=0),
}


@pytest.fixture(scope="module")
def cells():
    random = np.random.default_rng(0)

    def column(make):
        return [
            None if random.random() < 0.15 else make(int(random.integers(60))) for _ in range(ROWS)
        ]

    return {
        "id": list(range(ROWS)),
        "count": column(lambda n: n**3 - 500),
        "price": column(lambda n: n / 7),
        "money": column(lambda n: decimal.Decimal(n * 7 - 100).scaleb(-2)),
        "word": column(lambda n: "é" * (n % 17) + str(n)),
        "code": column(lambda n: f"{n * 7919:08x}"),
        "flag": column(lambda n: n % 2 == 0),
        "ids": column(lambda n: [(n + i) % 9 for i in range(n % 4)]),
        "tags": column(lambda n: [f"t{n + i}" for i in range(n % 3)]),
        "pairs": column(lambda n: [(i * 2, n / 3) for i in range(n % 4)]),
        "user": column(lambda n: {"name": "x", "age": n or None}),
    }


@pytest.fixture(scope="module")
def table(cells):
    types = {"pairs": pa.map_(pa.int32(), pa.float64()), "money": pa.decimal128(9, 2)}
    return pa.table({name: pa.array(values, types.get(name)) for name, values in cells.items()})


@pytest.fixture(scope="module")
def expected(cells, tmp_path_factory):
    def text(value):
        if isinstance(value, list):
            return ",".join(map(text, value))
        if isinstance(value, dict):
            return text(value["age"])
        return (
            "{}:{}".format(*value)
            if isinstance(value, tuple)
            else ""
            if value is None
            else str(value)
        )

    lines = [
        [name.replace("user", "user.age") for name in cells],
        *(map(text, row) for row in zip(*cells.values(), strict=True)),
    ]
    path = saved(
        tmp_path_factory.mktemp("csv") / "t", "".join("\t".join(line) + "\n" for line in lines)
    )
    return list(map(comparable, tfe.numpy.TableDataset(path, COLUMNS, 300)))


def retyped(table, **types):
    return table.cast(pa.schema((f.name, types.get(f.name, f.type)) for f in table.schema))


def written(write):
    def make(table, path):
        write(table, str(path))
        return path

    return make


def write_ipc(new, **options):
    def write(table, path):
        with new(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
            writer.write_table(table, 111)

    return written(write)


def in_duckdb(table):
    return duckdb.connect(config={"autoinstall_known_extensions": False}).from_arrow(table)


def as_dictionaries(table):
    for name in ("word", "code", "count"):
        table = table.set_column(
            table.column_names.index(name), name, table[name].dictionary_encode()
        )
    return table


INPUTS = {
    "table": lambda t, _: t,
    "slices": lambda t, _: pa.concat_tables(
        [t.slice(0, 3), t.slice(3, 0), t.slice(3, 402), t.slice(405)]
    ),
    "dictionaries": lambda t, _: pa.Table.from_batches(as_dictionaries(t).to_batches(333)),
    "large": lambda t, _: retyped(
        t, word=pa.large_string(), code=pa.binary(8), tags=pa.large_list(pa.large_string())
    ),
    "narrow": lambda t, _: retyped(
        t, id=pa.uint16(), count=pa.int32(), money=pa.decimal256(9, 2), ids=pa.list_(pa.int8())
    ),
    "pandas": lambda t, _: t.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda t, _: pl.from_arrow(t).with_columns(pl.col("code").cast(pl.Categorical)),
    "duckdb": lambda t, _: lambda: in_duckdb(t),
    "parquet": written(lambda t, path: pq.write_table(t, path, row_group_size=256)),
    "plain parquet": written(lambda t, path: pq.write_table(t, path, use_dictionary=False)),
    "spark's parquet": written(
        lambda t, path: pq.write_table(t, path, flavor="spark", store_schema=False)
    ),
    "polars's parquet": written(lambda t, path: pl.from_arrow(t).write_parquet(path)),
    "duckdb's parquet": written(lambda t, path: in_duckdb(t).write_parquet(path)),
    "ipc file": write_ipc(pa.ipc.new_file, compression="zstd"),
    "ipc stream": write_ipc(pa.ipc.new_stream),
    "polars's ipc": written(lambda t, path: pl.from_arrow(t).write_ipc(path)),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_the_same_cells_give_the_same_tensors(kind, table, expected, tmp_path):
    source = INPUTS[kind](table, tmp_path / "data")
    batches, report = read_on_both_sides("TableDataset", source, COLUMNS, 300)
    assert list(map(comparable, batches)) == expected
    assert not report.messages


def read(array, spec, **options):
    [batch] = tfe.numpy.TableDataset(pa.table({"x": array}), {"x": spec}, 10**6, **options)
    return batch["x"]


def errors(array, spec, **options):
    dataset = tfe.numpy.TableDataset(pa.table({"x": array}), {"x": spec}, 10**6, **options)
    return [step[1] for step in steps(iter(dataset)) if isinstance(step, tuple)]


@pytest.mark.parametrize(
    ("values", "kind", "texts"),
    [
        ([None], pa.null(), [""]),
        ([True, None, False], None, ["true", "", "false"]),
        ([2**64 - 1], pa.uint64(), ["18446744073709551615"]),
        ([0.1, 12], pa.float32(), ["0.1", "12.0"]),
        (np.array([1.5], np.float16), None, ["1.5"]),
        ([decimal.Decimal("-0.05"), 0], pa.decimal128(30, 3), ["-0.050", "0.000"]),
        ([1200], pa.decimal128(5, -2), ["1200"]),
        ([datetime.date(2024, 2, 29)], pa.date64(), ["2024-02-29"]),
        ([-1, 1500], pa.timestamp("ms"), ["1969-12-31T23:59:59.999", "1970-01-01T00:00:01.500"]),
        ([10**9], pa.timestamp("ns", "Asia/Tokyo"), ["1970-01-01T00:00:01Z"]),
        ([datetime.time(1, 2, 3)], pa.time32("s"), ["01:02:03"]),
        ([5], pa.duration("s"), ["5"]),
        ([uuid.UUID(int=2**127 + 11).bytes], pa.uuid(), [str(uuid.UUID(int=2**127 + 11))]),
        (
            ["short", "more than twelve bytes"],
            pa.string_view(),
            ["short", "more than twelve bytes"],
        ),
        (["a", "a", None], pa.run_end_encoded(pa.int32(), pa.string()), ["a", "a", ""]),
        ([[1, 2], None, [3]], pa.list_view(pa.int8()), ["1,2", "", "3"]),
    ],
)
def test_text_of_each_type(values, kind, texts):
    assert [cell.decode() for cell in read(pa.array(values, kind), C.Text("x"))] == texts


def test_floats_and_dates_are_written_as_python_and_numpy_do():
    random = np.random.default_rng(0)
    floats = [*random.normal(size=2000) * 10.0 ** random.integers(-20, 20, 2000), 0, 1e16, np.inf]
    assert read(floats, C.Text("x")).tolist() == [repr(float(x)).encode() for x in floats]
    days = np.arange(-140_000, 160_000, 3).astype("datetime64[D]")
    assert read(days, C.Text("x")).tolist() == days.astype("S").tolist()


def test_numbers_that_do_not_fit_are_errors_with_their_row():
    assert errors([1, 2**31, None], C.Number("x", "int32")) == [
        '<table>: row 1, column "x": "2147483648" overflows int32; see the column\'s dtype=',
        '<table>: row 2, column "x": the cell is empty, and the column has no default=',
    ]
    assert len(errors([1.0, 1.5, np.nan, 2.0**63, -(2.0**63)], C.Number("x", "int64"))) == 3
    assert len(errors([-1, 1], C.Number("x", "uint64"))) == 1
    assert len(errors([1e39, np.inf, np.nan], C.Number("x"))) == 1
    [message] = errors(pa.array(["1", "two", "1"]).dictionary_encode(), C.Number("x"))
    assert message.startswith('<table>: row 1, column "x": "two" is not a number')


def test_times_and_vocabularies_of_typed_columns():
    times = pa.array([1500, None], pa.timestamp("ms", "Asia/Tokyo"))
    spec = C.Timestamp("x", format="%d/%m/%Y", unit="ms", default=-1)
    assert read(times, spec).tolist() == [1500, -1]
    words = pa.array(["b", None, "z", "a", "b"]).dictionary_encode()
    assert read(words, C.Category("x", ["a", "b"])).tolist() == [2, 0, 0, 1, 2]
    keys = C.Keys("x", vocabulary=["a,b", "c"], max_length=2, weights=False)
    assert read([["z", "c", "a,b"], ["c"]], keys, shuffle=True).tolist() in (
        [[2, 1], [2, -1]],
        [[2, -1], [2, 1]],
    )


def test_options_for_text_apply_to_strings_only():
    style = {"decimal": ",", "thousands": "."}
    assert read(["1.234,5"], C.Number("x"), **style) == [1234.5]
    assert read([decimal.Decimal("1.250")], C.Number("x"), **style) == [1.25]
    assert read([-999, 3], C.Number("x", default=0), missing=["-999"]).tolist() == [0, 3]


def test_rounding_to_float32_is_warned_of():
    dataset = tfe.numpy.TableDataset(pa.table({"x": [2**24 + 1]}), {"x": C.Number("x")})
    assert [row["x"] for row in dataset] == [2**24]
    assert "float32 rounds" in dataset.report().messages[0]


def test_items_are_not_split_again():
    lists = [["a,b", "http://c:80"], ["NA"], ["[d", "e]"]]
    ids, weights = read(lists, C.Keys("x", key="hash", num_buckets=2**40))
    words = [word for items in lists for word in items]
    assert ids.values.tolist() == read(words, C.Hashed("x", 2**40)).tolist()
    assert ids.row_splits.tolist() == [0, 2, 3, 5]
    assert weights.values.tolist() == [1] * 5
    pairs = pa.array([[("a:1,b", 0.25)]], pa.map_(pa.string(), pa.float32()))
    ids, weights = read(pairs, C.Keys("x", key="hash", num_buckets=2**40))
    assert (ids.values, weights.values) == (read(["a:1,b"], C.Hashed("x", 2**40)), 0.25)
    found = errors([["a", None], [""], ["a\x1fb"]], C.Keys("x", key="hash"))
    assert [message.split(": ")[2][:14] for message in found] == [
        "item 1 is null",
        "item 0 is null",
        "item 0 has the",
    ]


@pytest.mark.parametrize("kind", [pa.list_(pa.float64()), pa.list_(pa.float32(), 2)])
def test_lists_of_one_length_are_vectors(kind, tmp_path):
    table = pa.table({"x": pa.array([[0, 0], None, [1, 2], [None, 4]], kind), "y": [0, 5, 6, 7]})[
        1:
    ]
    columns = {"x": C.Number("x", default=9), "both": C.Number(["y", "x"], "int32", default=0)}
    pq.write_table(table, tmp_path / "t")
    for source in (table, tmp_path / "t"):
        [batch], _ = read_on_both_sides("TableDataset", source, columns, 9)
        assert batch["x"].tolist() == [[9, 9], [1, 2], [9, 4]]
        assert batch["both"].tolist() == [[5, 0, 0], [6, 1, 2], [7, 0, 4]]
    assert tfe.TableDataset(table, columns, 9).element_spec["x"].shape.as_list() == [None, 2]


@pytest.mark.parametrize(
    ("values", "spec", "message"),
    [
        (
            [[1, 2], [3]],
            C.Number("x"),
            'row 1, column "x": the list has 1 items, and the first had 2',
        ),
        ([["a"]], C.Hashed("x", 9), "it holds lists, which Ids and Keys read"),
        ([{"a": 1}], C.Text("x"), "it is a struct; name one of its fields"),
        ([[[1]]], C.Ids("x", 9), "no spec reads its type"),
        ([b"\xe9"], C.Hashed("x", 9), 'is not UTF-8; encoding="bytes"'),
        ([1], C.Number("y"), "no column is named \"y\"; there are ['x']"),
        ([1], C.Number(1), "a source is column 1, but the table has only 1"),
    ],
)
def test_columns_that_do_not_fit(values, spec, message):
    [found] = errors(values, spec)
    assert message in found
