"""Every source reads from an S3 server and a web server, both on loopback."""

import gc
import itertools
import os
import pickle
import threading
import traceback

import numpy as np
import pyarrow as pa
import pytest
import tensorflow as tf
from pyarrow import csv, parquet

import tensorflow_ext as tfe
from helpers import python, save_and_restore
from object_server import SECRET, ObjectServer
from record_builders import numbered
from sides import both, comparable, read_on_both_sides
from tensorflow_ext._src.remote import retries

SCHEMES = ["s3", "http"]


@pytest.fixture
def server(tmp_path, monkeypatch):
    import s3fs

    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, os.devnull)
    # So that the retries are ours, and quick.
    monkeypatch.setattr(s3fs.S3FileSystem, "retries", 1)
    monkeypatch.setattr(retries, "PAUSES", (0.001,) * 5)
    with ObjectServer(tmp_path) as running:
        # Even a client that has lost its options comes only here, and is then found out.
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"{running.endpoint}/elsewhere")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.setenv(name, "dummy")
        yield running
        running.shutdown()


def each_request_fails_once(mishaps):
    seen, turns = set(), itertools.cycle(mishaps)

    def mishap(request):
        key = (request.command, request.path, request.headers["Range"])
        is_new = key not in seen
        seen.add(key)
        return next(turns) if is_new else None

    return mishap


def write(folder, count=1500, size=2000, **options):
    random = np.random.default_rng(0)
    samples = ({"i": i, "x": random.bytes(size)} for i in range(count))
    tfe.write_records(folder, samples, max_file_bytes=count * size // 2, **options)
    return sum(path.stat().st_size for path in folder.glob("*.tfrecord"))


def numbers(batches):
    return [int(i) for batch in batches for i in np.atleast_1d(batch["i"])]


def records(server, scheme, side=tfe.numpy, name="data", **options):
    url = server.url(scheme, name)
    return side.RecordDataset(url, 50, storage_options=server.options(scheme), **options)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_source_reads_a_listing_of_several_pages(server, source, scheme):
    for i in range(6):
        source.write(f"part{i}", range(3 * i, 3 * i + 3))
    for name in ("data", "d*/part[0-9]"):
        dataset = source.dataset(
            server.url(scheme, name), 4, storage_options=server.options(scheme)
        )
        assert source.numbers(dataset) == [*range(18)]
    assert server.later_pages > 0 or scheme == "http"


@pytest.mark.parametrize("scheme", SCHEMES)
def test_passing_failures_lose_nothing(server, tmp_path, scheme):
    write(tmp_path / "data", 40, 100)
    (tmp_path / "a.csv").write_text("i\n" + "".join(f"{i}\n" for i in range(40)))
    for side in (tfe, tfe.numpy):
        server.mishap = each_request_fails_once([503, "drop", "cut", "short"])
        assert numbers(records(server, scheme, side)) == [*range(40)]
        url, columns = server.url(scheme, "a.csv"), {"i": tfe.columns.Number("i")}
        table = side.TableDataset(url, columns, 7, storage_options=server.options(scheme))
        assert numbers(table) == [*range(40)]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("compression", [None, "gzip"])
def test_a_shuffled_epoch_fetches_the_data_once(server, tmp_path, scheme, compression):
    size = write(
        tmp_path / "data", 1200, 2000 if compression is None else 30000, compression=compression
    )
    orders = []
    for side in (tfe, tfe.numpy):
        server.sent = 0
        orders.append(numbers(records(server, scheme, side, shuffle=True)))
        assert size <= server.sent <= 1.2 * size
    assert orders[0] == orders[1]
    assert sorted(orders[0]) == [*range(1200)]
    assert abs(np.corrcoef(orders[0], range(1200))[0, 1]) < 0.15


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_shuffled_table_fetches_the_data_once(server, tmp_path, name):
    table = pa.table({"i": range(40000), "text": [os.urandom(100).hex() for _ in range(40000)]})
    csv.write_csv(table, tmp_path / "a.csv")
    parquet.write_table(table, tmp_path / "a.parquet", row_group_size=2000)
    columns = {"i": tfe.columns.Number("i"), "text": tfe.columns.Text("text")}
    url, options = server.url("s3", name), server.options("s3")
    order = numbers(tfe.TableDataset(url, columns, 1000, shuffle=True, storage_options=options))
    assert sorted(order) == [*range(40000)] != order
    assert server.sent <= 1.2 * (tmp_path / name).stat().st_size
    assert numbers([next(iter(tfe.numpy.TableDataset(url, storage_options=options)))]) == [0]


def test_many_small_shuffled_tables_are_fetched_once(server, tmp_path):
    (tmp_path / "logs").mkdir()
    for part in range(12):
        rows = (f"{i},{os.urandom(100).hex()}\n" for i in range(3000 * part, 3000 * (part + 1)))
        (tmp_path / "logs" / f"{part}.csv").write_text("i,text\n" + "".join(rows))
    options = {"shuffle": True, "storage_options": server.options("s3")}
    columns = {"i": tfe.columns.Number("i")}
    order = numbers(tfe.numpy.TableDataset(server.url("s3", "logs"), columns, 1000, **options))
    assert sorted(order) == [*range(36000)] != order
    assert server.sent <= 1.2 * sum(path.stat().st_size for path in (tmp_path / "logs").iterdir())


def test_shards_fetch_only_their_share_and_resume(server, tmp_path):
    size = write(tmp_path / "data")
    options = {"shuffle": True, "shuffle_bytes": 2**20, "subset": (0, 0.9)}
    shards = [numbers(records(server, "http", shard=(i, 2), **options)) for i in range(2)]
    assert server.sent <= 1.2 * size
    local = tfe.numpy.RecordDataset(tmp_path / "data", subset=(0, 0.9))
    assert sorted(shards[0] + shards[1]) == numbers(local)
    dataset = records(server, "http", tfe, shard=(0, 2), **options)
    iterator = iter(dataset)
    first = numbers(itertools.islice(iterator, 9))
    assert first + numbers(save_and_restore(iterator, dataset, tmp_path)) == shards[0]


def test_single_records_keep_the_order_of_local_files(server, tmp_path):
    write(tmp_path / "data", 120, 50)
    for options in (
        {"shuffle_bytes": None, "start_at": 7},
        {"drop_remainder": True, "shard": (1, 2)},
    ):
        local = tfe.numpy.RecordDataset(tmp_path / "data", 50, shuffle=True, **options)
        assert numbers(records(server, "s3", shuffle=True, **options)) == numbers(local)
    assert numbers([records(server, "s3", tfe).gather([119, 3])]) == [119, 3]
    with pytest.raises(ValueError, match="shuffle_bytes=None"):
        records(server, "s3", shuffle=True, start_at=7)


def test_files_without_indexes_are_shuffled_as_they_stream(server, tmp_path):
    (tmp_path / "data").mkdir()
    size = sum(
        numbered(tmp_path / "data" / f"{i}", 4000, 4000 * i).stat().st_size for i in range(3)
    )
    schema = {"i": tfe.Field([], "int64")}
    order = numbers(records(server, "s3", shuffle=True, schema=schema))
    assert sorted(order) == [*range(12000)] != order
    assert server.sent <= 1.2 * size


def test_damage_in_a_remote_block_costs_one_record(server, tmp_path):
    write(tmp_path / "data", 200)
    path = min((tmp_path / "data").glob("*.tfrecord"))
    content = bytearray(path.read_bytes())
    content[50_000] ^= 1
    path.write_bytes(content)
    url = server.url("http", "data")
    batches, report = read_on_both_sides("RecordDataset", url, 50, shuffle=True, on_error="skip")
    assert (len(set(numbers(batches))), report.skipped) == (199, 1)


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_large_file_is_read_ahead_and_fetched_once(server, tmp_path, knows_ranges):
    tfe.write_records(tmp_path / "data", ({"i": i, "x": bytes(10**5 + i)} for i in range(400)))
    server.knows_ranges = knows_ranges
    dataset = records(server, "http")
    server.sent = 0
    assert [len(x) for batch in dataset for x in batch["x"]] == [10**5 + i for i in range(400)]
    assert server.sent < 1.01 * 400 * 10**5


@pytest.mark.parametrize(("scheme", "side"), [("s3", tfe), ("http", tfe.numpy)])
def test_the_cache_serves_the_second_epoch_and_mends_itself(server, tmp_path, scheme, side):
    size, cache = write(tmp_path / "data"), tmp_path / "cache"
    dataset = records(server, scheme, side, shuffle=True, cache_dir=cache)
    assert sorted(numbers(dataset)) == [*range(1500)]
    assert server.sent <= 1.2 * size
    server.sent = 0
    assert sorted(numbers(dataset)) == numbers(records(server, scheme, side, cache_dir=cache))
    assert server.sent == 0

    piece = next(path for path in cache.rglob("0") if path.stat().st_size == 2**20)
    os.truncate(piece, 1000)
    assert sorted(numbers(dataset)) == [*range(1500)]
    assert server.sent == 2**20


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_cached_file_that_is_out_of_date_is_fetched_again(server, tmp_path, scheme):
    path, cache = numbered(tmp_path / "a", 5, 10), tmp_path / "cache"
    dataset = records(server, scheme, name="a", cache_dir=cache)
    assert numbers(dataset) == [*range(10, 15)]
    size, files = path.stat().st_size, len(list(cache.rglob("*")))
    assert numbered(path, 5, 20).stat().st_size == size
    assert numbers(dataset) == [*range(20, 25)]
    assert len(list(cache.rglob("*"))) == files


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("shuffle", [False, True])
def test_a_store_that_keeps_failing_is_an_error_without_secrets(server, tmp_path, scheme, shuffle):
    write(tmp_path / "data", 6, 10)
    url = public = server.url(scheme, "data")
    if scheme == "http":
        url = url.replace("://", f"://user:{SECRET}@")
    options = {"shuffle": shuffle, "on_error": "skip", "storage_options": server.options(scheme)}
    graph, plain = both("RecordDataset", url, **options)
    assert len(list(graph)) == len(list(plain)) == 6
    assert SECRET.encode() not in graph._as_serialized_graph().numpy()
    server.mishap = lambda request: 503 if ".tfrecord" in request.path else None
    for work in (
        lambda: list(graph),
        lambda: list(plain),
        lambda: both("RecordDataset", url, **options),
    ):
        with pytest.raises((OSError, tf.errors.UnknownError), match=r"tried 6 times") as caught:
            work()
        assert public in str(caught.value)
        assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_a_query_files_signature_stays_secret(server, tmp_path):
    (tmp_path / "rows").write_text("1 0:1\n0 1:1\n1 0:2\n")
    (tmp_path / "sizes").write_text("2\n1\n")
    query = f"?signature={SECRET}"
    server.mishap = lambda request: None if request.path.endswith(query) else 403
    sizes = server.url("http", "sizes") + query
    graph, plain = both("LibsvmDataset", tmp_path / "rows", 2, 1, query_file=sizes)
    assert len(list(graph)) == len(list(plain)) == 2
    assert SECRET.encode() not in graph._as_serialized_graph().numpy()
    server.mishap = lambda request: 403
    with pytest.raises(PermissionError) as caught:
        list(tfe.numpy.LibsvmDataset(tmp_path / "rows", 2, 1, query_file=sizes))
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_a_signed_url_is_sent_whole_and_shown_without_its_query(server, tmp_path):
    numbered(tmp_path / "a", 3)
    url, query = server.url("http", "a"), f"?signature={SECRET}%2F%3D"
    server.mishap = lambda request: None if request.path.endswith(query) else 403
    graph, plain = both("RecordDataset", url + query, shuffle=True)
    assert sorted(numbers(graph)) == sorted(numbers(plain)) == [0, 1, 2]
    assert SECRET.encode() not in graph._as_serialized_graph().numpy()
    with pytest.raises(PermissionError, match=f"{url}: access is denied, with HTTP status 403$"):
        tfe.numpy.RecordDataset(f"{url}?signature=wrong")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_failed_listing_is_not_an_empty_one(server, tmp_path, scheme):
    write(tmp_path / "data", 6, 10)
    with pytest.raises(FileNotFoundError, match="no file has this name or matches it"):
        records(server, scheme, name="data/other*")
    server.mishap = lambda request: (
        503 if "continuation" in request.path or request.path[-1] == "/" else None
    )
    with pytest.raises(OSError, match="tried 6 times"):
        records(server, scheme, name="data/part*")


def test_an_iterator_that_waits_for_a_reply_can_be_dropped(server, tmp_path):
    write(tmp_path / "data", 200, 10)
    for dataset in both("RecordDataset", server.url("http", "data"), 1):
        asked, release = threading.Event(), threading.Event()

        def stall(request, asked=asked, release=release):
            if "-00001." in request.path:
                asked.set()
                release.wait(60)

        server.mishap = stall
        iterator = iter(dataset)
        while not asked.wait(0.05):
            next(iterator)
        del iterator
        gc.collect()
        assert server.lock.locked()
        release.set()


def test_another_process_reads_a_pickled_source_without_tensorflow(server, tmp_path):
    write(tmp_path / "data", 60, 10)
    source = records(server, "s3", shuffle=True, cache_dir=tmp_path / "cache")
    (tmp_path / "pickle").write_bytes(pickle.dumps(source))
    code = """
import os, pickle, sys
source = pickle.load(open(sys.argv[1], "rb"))
print(sum(len(batch["i"]) for batch in source), flush=True)
if (child := os.fork()) == 0:
    os._exit(sum(len(batch["i"]) for batch in source))
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), "tensorflow" in sys.modules)
unfinished = iter(source)
next(unfinished)
"""
    assert python(code, tmp_path / "pickle").stdout.split() == ["60", "60", "False"]


def test_names_known_only_at_run_time_use_the_settings(server, tmp_path):
    numbered(tmp_path / "a", 3)
    options = {"schema": {"i": tfe.Field([], "int64")}, "storage_options": server.options("s3")}
    names = tf.data.Dataset.from_tensors(server.url("s3", "a"))
    dataset = names.flat_map(lambda name: tfe.RecordDataset(name, **options))
    assert list(map(comparable, dataset)) == [comparable({"i": np.array(i)}) for i in range(3)]
