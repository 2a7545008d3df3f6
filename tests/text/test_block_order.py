"""`shuffle`, `shard_by`, `subset` and `group_by`, on every format that is read in blocks."""

import itertools
import struct

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import save_and_restore
from sides import comparable, read_on_both_sides
from table_formats import FORMATS, SortedTable

SMALL = {"shuffle": True, "shuffle_bytes": 100_000}
ORDERS = [{}, {"shard_by": "block"}, {"shuffle": True}, SMALL]


@pytest.fixture(scope="module", params=FORMATS)
def table(request, tmp_path_factory):
    return SortedTable(tmp_path_factory.mktemp("tables"), request.param)


def groups_of(table, batches):
    return [
        table.ids_of(batch)[start:end]
        for batch in batches
        for start, end in itertools.pairwise(batch["group_splits"])
    ]


@pytest.mark.parametrize("order", ORDERS)
def test_shards_have_each_row_once_and_split_further_as_workers_do(table, order):
    shards = [table.read(shard=(i, 2), **order) for i in range(2)]
    assert all(shards)
    assert sorted(shards[0] + shards[1]) == list(range(table.rows))
    workers = [table.read(shard=(1 + 2 * k, 6), **order) for k in range(3)]
    assert sorted(itertools.chain(*workers)) == sorted(shards[1])


def test_blocks_keep_the_order_of_rows(table):
    assert table.read(shard_by="block") == list(range(table.rows))


def test_seed_and_epoch_fix_the_order_and_nothing_else_does(table):
    dataset = table.open(**SMALL)
    first, second = table.ids(dataset), table.ids(dataset)
    assert first != second != sorted(second)
    assert table.read(7, **SMALL) == first != table.read(seed=1, **SMALL)
    assert table.read(first_epoch=1, **SMALL) == second
    assert table.read(epochs=2, **SMALL) == first + second
    endless = itertools.islice(table.open(table.rows, epochs=None, **SMALL), 2)
    assert table.ids(endless) == first + second


@pytest.mark.parametrize("format", FORMATS)
def test_a_batch_of_sorted_files_has_the_share_of_labels_of_the_whole(tmp_path, format):
    table = SortedTable(tmp_path, format, rows=64_000, files=16)
    # About a quarter of the rows fit.
    batches = table.open(1000, shuffle=True, shuffle_bytes=800_000)
    shares = [np.mean(np.array(table.ids_of(batch)) >= table.rows // 2) for batch in batches]
    assert len(shares) == 64
    assert 0.35 < min(shares) < max(shares) < 0.65


@pytest.mark.parametrize(
    "options",
    [
        SMALL | {"epochs": 2},
        SMALL | {"group_by": "qid", "shard": (1, 2), "subset": (0.2, 0.9)},
        {"subset": (0, 0.5), "shard": (1, 3)},
        {"group_by": "qid", "shard_by": "block", "drop_remainder": True},
    ],
)
def test_both_sides_agree_and_resume_exactly(table, options, tmp_path):
    size = 40 if "group_by" in options else 311
    elements, _ = read_on_both_sides(*table.arguments(size), **options)
    expected = list(map(comparable, elements))
    iterator = iter(table.open(size, **options))
    for used in range(len(expected) + 1):
        if used in (0, 1, len(expected) // 3, len(expected) // 2, len(expected)):
            restored = iter(table.open(size, **options))
            restored.set_state(iterator.get_state())
            assert list(map(comparable, restored)) == expected[used:]
        next(iterator, None)
    iterator = iter(table.open(size, tfe, **options))
    next(iterator)
    restored = save_and_restore(iterator, table.open(size, tfe, **options), tmp_path)
    assert list(map(comparable, restored)) == expected[1:]


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"shuffle_bytes": 5}, {"subset": (0, 0.5)}, {"group_by": "qid"}]
)
def test_a_checkpoint_of_another_order_is_refused(table, change):
    state = iter(table.open(**SMALL)).get_state()
    with pytest.raises(tfe.DataError, match="another dataset"):
        iter(table.open(**SMALL | change)).set_state(state)


@pytest.mark.parametrize("format", FORMATS)
def test_a_checkpoint_of_changed_files_is_refused(tmp_path, format):
    table = SortedTable(tmp_path, format)
    iterator = iter(table.open(**SMALL))
    next(iterator)
    state = iterator.get_state()
    del iterator
    table.folder.rename(tmp_path / "old")
    table = SortedTable(tmp_path, format, rows=5999)
    with pytest.raises(tfe.DataError, match="have changed"):
        iter(table.open(**SMALL)).set_state(state)


@pytest.mark.parametrize("by", [None, "qid"])
def test_subsets_are_disjoint_complete_and_the_same_in_any_order(table, by):
    train, test = (table.read(subset=part, subset_by=by) for part in [(0, 0.8), (0.8, 1)])
    assert sorted(train + test) == list(range(table.rows))
    assert 0.7 < len(train) / table.rows < 0.9
    assert set(table.qids[train]).isdisjoint(table.qids[test]) == (by is not None)
    for order in ORDERS:
        shards = [
            table.read(9, subset=(0.8, 1), subset_by=by, shard=(i, 3), **order) for i in range(3)
        ]
        assert sorted(itertools.chain(*shards)) == test


def farmhash(data):
    """`tf.fingerprint` hashes a row's strings once more, so the bytes go in as numbers."""
    return int(tf.fingerprint(np.frombuffer(data, np.uint8)[None]).numpy().view("<u8").item())


def drawn(first, second):
    return (farmhash(struct.pack("<QQ", first, second)) >> 11) / 2**53


def test_a_key_has_the_same_draw_in_every_format(table):
    qids = {q for q in set(table.qids) if drawn(farmhash(str(q).encode()), 2**64 - 1) < 0.3}
    expected = [i for i, qid in enumerate(table.qids) if qid in qids]
    assert table.read(subset=(0, 0.3), subset_by="qid") == expected


def test_the_draws_are_pinned(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("id,user,padded\n" + "".join(f"{i:02},{i}, {i}.0\n" for i in range(10, 30)))

    def half(**options):
        columns = {"id": tfe.columns.Number("id", "int64")}
        return [
            int(r["id"]) for r in tfe.numpy.TableDataset(path, columns, subset=(0, 0.5), **options)
        ]

    by_place = [10 + i for i in range(20) if drawn(farmhash(b"t.csv"), 15 + 12 * i) < 0.5]
    assert half() == by_place == [10, 15, 16, 17, 18, 19, 24, 25, 26]
    assert half(subset_by="user") == half(subset_by="padded") == half(subset_by=1)
    assert half(subset_by="user") == [10, 13, 14, 16, 17, 18, 23, 25, 26, 28]
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"id": range(10, 30)}), path, row_group_size=7)
    by_number = [10 + i for i in range(20) if drawn(farmhash(b"t.parquet"), i) < 0.5]
    assert half() == by_number == [12, 15, 16, 17, 18, 19, 21, 29]


@pytest.mark.parametrize("order", ORDERS)
def test_groups_stay_whole(table, order):
    expected = [
        list(ids) for _, ids in itertools.groupby(range(table.rows), table.qids.__getitem__)
    ]
    found = []
    for shard, subset in itertools.product(range(3), [(0, 0.5), (0.5, 1)]):
        batches = list(table.open(10, group_by="qid", shard=(shard, 3), subset=subset, **order))
        assert all(len(batch["group_splits"]) == 11 for batch in batches[:-1])
        assert all(batch["group_splits"].dtype == np.int64 for batch in batches)
        found += groups_of(table, batches)
    assert sorted(found) == expected


def test_a_batch_of_groups_has_no_static_number_of_rows(table):
    spec = table.open(4, tfe, group_by="qid", drop_remainder=True).element_spec
    assert spec["qid"].shape.as_list() == spec["group_splits"].shape.as_list() == [None]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"shard_by": "file"}, ValueError, "shard_by must be one of"),
        ({"shuffle_bytes": 0}, ValueError, "shuffle_bytes must be at least 1"),
        ({"subset": (0.9, 0.1)}, ValueError, "subset must be"),
        ({"subset_by": 1.5}, (TypeError, ValueError), "subset_by must be"),
        ({"group_by": "qid", "batch_size": None}, ValueError, "groups need a batch_size"),
    ],
)
def test_bad_arguments(table, options, error, message):
    with pytest.raises(error, match=message):
        table.open(**options)
