"""Text that is read from the middle of a file gives what it gives from the start."""

import csv
import gzip
import io
import itertools
import random

import numpy as np
import pytest

import tensorflow_ext as tfe
from sides import comparable, read_on_both_sides, steps
from text_builders import saved

C = tfe.columns
TEXTS = {"id": C.Number("id", "int64"), "a": C.Text("a"), "b": C.Text("b")}


def rows(path, columns=TEXTS, shards=1, **options):
    return sorted(
        row
        for shard in range(shards)
        for batch in tfe.numpy.TableDataset(path, columns, 50, shard=(shard, shards), **options)
        for row in zip(*(value.tolist() for value in batch.values()), strict=True)
    )


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_quoted_cells_with_line_ends(tmp_path, end, encoding):
    choose = random.Random(end + encoding)
    pieces = ["\n", "\r\n", '"', ",", "x", " ", "7,a,b\n", "\ufeff", "é"]
    table = [
        (i, *("".join(choose.choices(pieces, k=choose.choice([0, 1, 3, 150]))) for _ in "ab"))
        for i in range(600)
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator=end, quoting=csv.QUOTE_NONNUMERIC).writerows([TEXTS, *table])
    path = saved(tmp_path / "t.csv", text.getvalue().encode(encoding))
    expected = [(i, a.encode(), b.encode()) for i, a, b in table]
    assert rows(path, shards=3, shuffle=True, strip=False) == expected


@pytest.mark.parametrize("row", ['{},5",x\n', '{},"\n",","\n', "{},x,\n\n"])
def test_rows_whose_start_is_hard_to_tell(tmp_path, row):
    path = saved(tmp_path / "t.csv", "A title\n\nid,a,b\n" + "".join(map(row.format, range(900))))
    assert len(rows(path)) == 900
    assert rows(path, shards=4, shard_by="block") == rows(path)


def test_shuffled_rows_of_every_layout_stay_intact(tmp_path):
    lines = [
        f"{i};{'w' * (i % 5)};{','.join(map(str, range(i % 4)))};{i % 9}:{i}\n" for i in range(700)
    ]
    path = saved(tmp_path / "t.csv", "".join(lines))
    columns = {
        "id": C.Number(0, "int32"),
        "pair": C.Number([0, 0]),
        "texts": C.Text([1, 0]),
        "keys": C.Keys(2),
        **{f"ids_{layout}": C.Ids(2, 4, layout=layout) for layout in ("sparse", "dense", "ragged")},
        "values": C.KeyValues(3, 9, layout="ragged"),
    }
    for batch in tfe.numpy.TableDataset(path, columns, 300, delimiter=";", shuffle=True):
        same = saved(tmp_path / "same.csv", "".join(lines[i] for i in batch["id"]))
        [expected] = tfe.numpy.TableDataset(same, columns, 300, delimiter=";")
        assert comparable(batch) == comparable(expected)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "options", [{"shuffle": True}, {"shard_by": "block", "group_by": "a"}, {"group_by": "a"}]
)
def test_each_bad_row_is_reported_once_with_its_line(tmp_path, pack, options):
    bad = {i: "x,y,z" if i % 2 else "short" for i in range(5, 40_000, 1999)}
    lines = [bad.get(i, f"{i},{i // 50},filler") for i in range(40_000)]
    path = saved(tmp_path / "t.csv", pack("\r\n".join(["id,a,b", *lines]).encode()))

    def errors(**options):
        dataset = tfe.numpy.TableDataset(path, TEXTS, 5000, **options)
        return [step[1] for step in steps(iter(dataset)) if isinstance(step, tuple)]

    assert len(errors()) == len(bad)
    assert sorted(errors(shard=(0, 2), **options) + errors(shard=(1, 2), **options)) == sorted(
        errors()
    )
    dataset = tfe.numpy.TableDataset(path, TEXTS, 5000, on_error="skip", **options)
    assert sum(len(batch["id"]) for batch in dataset) == 40_000 - len(bad)
    assert dataset.report().skipped == len(bad)


def test_a_cut_file_and_a_missing_column_are_errors_when_shuffled(tmp_path):
    text = "id,a,b\n" + "".join(f"{i},x,y\n" for i in range(5000))
    with pytest.raises(tfe.DamagedDataError, match=r"cut\.gz: cannot read line"):
        rows(saved(tmp_path / "cut.gz", gzip.compress(text.encode())[:-900]), shuffle=True)
    with pytest.raises(tfe.DataError, match=r't\.csv: line 1: no column is named "user"'):
        rows(saved(tmp_path / "t.csv", text), shuffle=True, subset=(0, 0.5), subset_by="user")


def test_what_cannot_be_mixed_or_dealt_is_warned_of(tmp_path):
    text = "id,a,b\n" + "".join(f"{i},x,y\n" for i in range(5000))
    path = saved(tmp_path / "t.gz", gzip.compress(text.encode()))
    _, report = read_on_both_sides(
        "TableDataset", path, TEXTS, 999, shuffle=True, shuffle_bytes=9999
    )
    [message] = report.messages
    assert "larger than shuffle_bytes" in message
    batches, report = read_on_both_sides(
        "TableDataset", [path] * 2, TEXTS, shuffle=True, shard=(2, 3)
    )
    assert not batches
    assert "shard 2 of 3 gets no rows" in report.messages[0]


def test_a_block_shard_reads_about_its_share(tmp_path):
    def bytes_read():
        with open("/proc/self/io") as counters:
            return int(counters.readline().split()[1])

    path = saved(tmp_path / "t.csv", "id,a,b\n" + f"1,{'x' * 200},y\n" * 100_000)
    dataset = tfe.numpy.TableDataset(path, {"id": TEXTS["id"]}, 999, shard=(1, 8), shard_by="block")
    before = bytes_read()
    assert 12_000 < sum(len(batch["id"]) for batch in dataset) < 13_000
    assert bytes_read() - before < path.stat().st_size / 8 * 1.3


def test_subfolders(tmp_path):
    for i, folder in enumerate(["day=1/h=0", "day=1/h=1", "day=2", "_temporary/0", "old [1]/x"]):
        (tmp_path / folder).mkdir(parents=True)
        saved(tmp_path / folder / "part.csv", f"id,a,b\n{i},x,y\n")
    saved(tmp_path / "_SUCCESS", "")
    assert [row[0] for row in rows(tmp_path)] == [0, 1, 2]
    assert [row[0] for row in rows(tmp_path / "**")] == [0, 1, 2, 4]
    assert [row[0] for row in rows(tmp_path / "day*" / "**" / "*.csv")] == [0, 1, 2]


class TestQueryFile:
    @pytest.fixture
    def data(self, tmp_path):
        return saved(
            tmp_path / "rank", "# made by a test\n" + "".join(f"{i} 1:1\n" for i in range(6))
        )

    def test_groups_and_qids(self, data, tmp_path):
        sizes = [
            saved(tmp_path / "a", "\ufeff2\r\n0\r\n 4 \r\n\r\n"),
            saved(tmp_path / "b", "5\n1"),
        ]
        [(features, label)], _ = read_on_both_sides(
            "LibsvmDataset", [data, data], 2, 9, query_file=sizes, label="label"
        )
        assert features["group_splits"].tolist() == [0, 2, 6, 11, 12]
        assert features["qid"].tolist() == [0, 0, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4]
        assert label.tolist() == [*range(6)] * 2

    def test_shuffled_shards(self, data, tmp_path):
        options = {"query_file": saved(tmp_path / "q", "1\n3\n2\n"), "shuffle": True}
        shards = [tfe.numpy.LibsvmDataset(data, 2, 1, shard=(i, 2), **options) for i in range(2)]
        groups = sorted(batch["label"].tolist() for batch in itertools.chain(*shards))
        assert groups == [[0], [1, 2, 3], [4, 5]]

    @pytest.mark.parametrize(
        ("sizes", "message"),
        [
            ("2\n3\n", "rank: line 7, byte 0: the queries of .*q end after 5 rows"),
            ("2\n5\n", "rank: the file has 6 rows, but the queries of .*q have 7"),
            ("2\nfour\n", 'q: line 2: "four" is not a number of rows'),
        ],
    )
    def test_sizes_that_do_not_fit(self, data, tmp_path, sizes, message):
        with pytest.raises(tfe.DataError, match=message):
            list(tfe.numpy.LibsvmDataset(data, 2, 9, query_file=saved(tmp_path / "q", sizes)))

    def test_rows_without_a_qid_cannot_be_grouped(self, data):
        with pytest.raises(tfe.DataError, match=r"line 2, byte 0: the row has no qid.*query_file="):
            list(tfe.numpy.LibsvmDataset(data, 2, 9, group_by="qid"))

    def test_a_bad_row_keeps_its_place_in_its_query(self, tmp_path):
        data = saved(tmp_path / "rank", "0 1:1\nbad\n2 1:1\n3 1:1\n")
        options = {"query_file": saved(tmp_path / "q", "2\n2\n"), "on_error": "skip"}
        [batch] = tfe.numpy.LibsvmDataset(data, 2, 9, **options)
        np.testing.assert_array_equal(batch["group_splits"], [0, 1, 3])
