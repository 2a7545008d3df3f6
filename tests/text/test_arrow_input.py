"""Parquet files, Arrow files and streams as a dataset's input."""

import gc
import pickle
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import flat, python
from sides import read_on_both_sides, steps
from tensorflow_ext._src.text.arrow_input import column_names
from text_builders import saved

C = tfe.columns
ID = {"id": C.Number("id", "int64")}
TABLE = pa.table({"id": range(3000), "word": [f"w{i % 50}" for i in range(3000)]})


def ids(source, columns=ID, **options):
    return [
        i for b in tfe.numpy.TableDataset(source, columns, 99, **options) for i in b["id"].tolist()
    ]


@pytest.fixture
def parquet(tmp_path):
    pq.write_table(TABLE, tmp_path / "t.data", row_group_size=1000, write_page_checksum=True)
    return tmp_path / "t.data"


def test_partition_folders_are_columns(tmp_path):
    rows = {"id": [0, 1, 2], "day": [3, 3, None], "site": ["a/b=c", "é", "x"]}
    pq.write_to_dataset(pa.table(rows), tmp_path, ["day", "site"])
    saved(tmp_path / "_SUCCESS", "")
    columns = {"day": C.Number("day", "int32", default=-1), "site": C.Text("site")}
    for source in (tmp_path, tmp_path / "**" / "*.parquet"):
        [batch], _ = read_on_both_sides("TableDataset", source, columns, 9)
        found = zip(batch["day"].tolist(), batch["site"].tolist(), strict=True)
        assert sorted(found) == [(-1, b"x"), (3, b"a/b=c"), (3, "é".encode())]
    assert column_names(tmp_path) == ["id", "day", "site"]


def test_only_the_columns_asked_for_are_read(tmp_path):
    nested = pa.array([{"big": "x", "in": {"list": [1], "id": i}} for i in range(9)])
    pq.write_table(pa.table({"first": range(9), "a": nested}), tmp_path / "t")
    data, group = (
        bytearray((tmp_path / "t").read_bytes()),
        pq.read_metadata(tmp_path / "t").row_group(0),
    )
    end = group.column(3).dictionary_page_offset
    data[5:end] = bytes(end - 5)
    assert ids(saved(tmp_path / "t", data), {"id": C.Number("A.in.id", "int64")}) == [*range(9)]
    assert column_names(tmp_path / "t") == ["first", "a.big", "a.in.list", "a.in.id"]


def test_files_of_several_kinds_and_layouts_together(tmp_path):
    saved(tmp_path / "a.csv", "id\n0\n")
    pq.write_table(
        pa.table({"other": ["x"], "id": pa.array([1], pa.int8())}), tmp_path / "b.parquet"
    )
    pq.write_table(TABLE[:0], tmp_path / "c.parquet")
    pd.DataFrame({"id": [2.0]}).to_feather(tmp_path / "d")
    assert ids(tmp_path) == [0, 1, 2] == sorted(ids(tmp_path, shuffle=True))
    assert ids(pd.Series([str(tmp_path / "d")])) == [2]
    assert column_names(tmp_path) is None


def test_urls_and_names_at_run_time(parquet):
    batches, _ = read_on_both_sides("TableDataset", f"file://{parquet}", ID, 5000)
    assert batches[0]["id"].tolist() == [*range(3000)]
    names = tf.data.Dataset.from_tensors(str(parquet))
    assert flat(names.flat_map(lambda name: tfe.TableDataset(name, ID, 999)), "id") == [
        *range(3000)
    ]


def test_a_damaged_row_group_is_reported_and_the_others_are_read(parquet):
    data = bytearray(parquet.read_bytes())
    data[pq.read_metadata(parquet).row_group(1).column(0).data_page_offset - 20] ^= 1
    saved(parquet, data)
    with pytest.raises(tfe.DamagedDataError, match=r"t\.data: cannot read row 1000 .* to row 1999"):
        ids(parquet)
    for options in ({}, {"group_by": "word"}):
        batches, report = read_on_both_sides(
            "TableDataset", parquet, ID, 9999, on_error="skip", **options
        )
        assert batches[0]["id"].tolist() == [*range(1000), *range(2000, 3000)]
        assert report.skipped == 1


@pytest.mark.parametrize("write", ["to_parquet", "to_feather"])
def test_a_cut_file_is_damage(tmp_path, write):
    getattr(TABLE.to_pandas(), write)(tmp_path / "t")
    with pytest.raises(tfe.DamagedDataError, match="/t: "):
        ids(saved(tmp_path / "t", (tmp_path / "t").read_bytes()[:-30]))


@pytest.mark.parametrize("kind", ["parquet", "ipc"])
def test_flipped_bytes_give_rows_or_errors(tmp_path, kind):
    table = pa.table(
        {"id": range(40), "w": [["a", "b"]] * 40, "d": pa.array("xy" * 20).dictionary_encode()}
    )
    if kind == "parquet":
        pq.write_table(table, tmp_path / "t", compression="none", store_schema=False)
    else:
        with pa.ipc.new_file(tmp_path / "t", table.schema) as writer:
            writer.write_table(table)
    clean, choose, faults = (tmp_path / "t").read_bytes(), random.Random(0), 0
    columns = ID | {"w": C.Keys("w", key="hash"), "d": C.Hashed("d", 9)}
    for _ in range(150):
        data = bytearray(clean)
        data[choose.randrange(8, len(data))] ^= 1 << choose.randrange(8)
        found = list(steps(iter(tfe.numpy.TableDataset(saved(tmp_path / "t", data), columns, 99))))
        faults += any(isinstance(step, tuple) for step in found)
        assert found
    assert faults > 10


def test_skipped_rows_are_counted_and_dealt_as_in_a_csv_file(tmp_path):
    cells = [None if i % 7 == 3 else i for i in range(100)]
    text = saved(tmp_path / "t", "id,x\n" + "".join(f"{'' if i is None else i},x\n" for i in cells))
    for shard in range(3):
        options = {"on_error": "skip", "shard": (shard, 3)}
        [a], in_text = read_on_both_sides("TableDataset", text, ID, 99, **options)
        [b], in_arrow = read_on_both_sides(
            "TableDataset", pa.table({"id": cells}), ID, 99, **options
        )
        assert (a["id"].tolist(), in_text.skipped) == (b["id"].tolist(), in_arrow.skipped)


def test_a_frame_can_be_shuffled_sharded_pickled_and_resumed():
    frame = TABLE.to_pandas()
    shards = [ids(frame, shuffle=True, shard=(i, 2)) for i in range(2)]
    assert len(shards[0]) == 1500
    assert shards[0] != sorted(shards[0])
    assert sorted(shards[0] + shards[1]) == [*range(3000)]
    dataset = tfe.numpy.TableDataset(frame, ID, 99, shuffle=True)
    copy, iterator = pickle.loads(pickle.dumps(dataset)), iter(dataset)
    next(iterator)
    restored = iter(copy)
    restored.set_state(iterator.get_state())
    np.testing.assert_array_equal(next(restored)["id"], next(iterator)["id"])


def test_a_dataset_keeps_its_table_alive():
    iterator = iter(tfe.TableDataset(TABLE.to_pandas(), ID, 999).map(lambda batch: batch))

    @tf.function
    def count():
        return tfe.TableDataset(TABLE.to_pandas(), ID).reduce(0, lambda n, _: n + 1)

    traced = count.get_concrete_function()
    gc.collect()
    assert len(flat(iterator, "id")) == traced() == 3000


def test_a_reader_is_read_once_and_a_function_for_each_pass():
    assert ids(lambda: TABLE.to_reader(500), epochs=2) == [*range(3000)] * 2
    vectors = pa.table({"id": [[1, 2], [3, 4]]}).to_reader(1)
    assert ids(vectors) == [[1, 2], [3, 4]]
    with pytest.raises(tfe.DataError, match=r"only once.*give a function"):
        ids(vectors)
    with pytest.raises(TypeError, match="the function returned a list"):
        ids(list)


def test_a_failing_stream_is_never_skipped():
    def batches():
        yield TABLE.to_batches()[0]
        raise ConnectionError("the server went away")

    with pytest.raises(tfe.DataError, match="the server went away"):
        ids(lambda: pa.RecordBatchReader.from_batches(TABLE.schema, batches()), on_error="skip")


def test_a_missing_extra_is_named(parquet):
    code = """
import sys
sys.modules["pyarrow"] = None
import tensorflow_ext as tfe
tfe.numpy.TableDataset(sys.argv[1], {"word": tfe.columns.Text(1)})
"""
    assert "pip install 'tensorflow-ext[arrow]'" in python(code, parquet, check=False).stderr


def test_python_can_exit_while_a_table_is_read(parquet):
    code = """
import sys
import tensorflow_ext as tfe
columns = {"id": tfe.columns.Text(0)}
dataset = tfe.numpy.TableDataset(sys.argv[1], columns, 10**5, epochs=None, shuffle=True)
iterators = [iter(dataset) for _ in range(3)]
print([len(next(each)["id"]) for each in iterators], "tensorflow" in sys.modules)
"""
    assert python(code, parquet).stdout == "[3000, 3000, 3000] False\n"


def test_a_saved_graph_reads_parquet_in_a_fresh_process(parquet, tmp_path):
    def counter(source):
        def count():
            return tfe.TableDataset(source, ID).reduce(0, lambda n, _: n + 1)

        return tf.function(count, input_signature=[], autograph=False)

    module = tf.Module()
    module.file, module.frame = counter(parquet), counter(TABLE)
    tf.saved_model.save(module, str(tmp_path / "model"))
    code = """
import sys
import tensorflow as tf, tensorflow_ext as tfe
tfe.load_ops()
module = tf.saved_model.load(sys.argv[1])
print(int(module.file()))
module.frame()
"""
    result = python(code, tmp_path / "model", check=False)
    assert result.stdout == "3000\n"
    assert "the table was in the memory of the process that made the dataset" in result.stderr
