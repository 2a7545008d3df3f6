"""The rules of every file source, where text makes them hard: many blocks, headers, decoding."""

import gzip
import itertools
import shutil

import pyarrow
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import FIXTURES, flat, save_and_restore, until_error
from text_builders import saved


class Tables:
    name = "table"

    def text(self, numbers):
        return "Title\r\nnote;label\r\n" + "".join(f'"é\r\n{i}";{i}\r\n\r\n' for i in numbers)

    def dataset(self, files, batch_size=None, **options):
        columns = {"label": tfe.columns.Number("label"), "note": tfe.columns.Text("note")}
        return tfe.TableDataset(files, columns, batch_size, **options)

    def line(self, row):
        return 3 + 3 * row


class Libsvm:
    name = "libsvm"

    def text(self, numbers):
        return "# é\r\n" + "".join(f"{i} 1:0.5 2:0.25\r\n\r\n" for i in numbers)

    def dataset(self, files, batch_size=None, **options):
        return tfe.LibsvmDataset(files, 3, batch_size, **options)

    def line(self, row):
        return 2 + 2 * row


@pytest.fixture(params=[Tables(), Libsvm()], ids=lambda kind: kind.name)
def kind(request):
    return request.param


def three_files(kind, folder, size, bad=()):
    def text(part):
        return kind.text("x" if i in bad else i for i in range(part * size, (part + 1) * size))

    packed = text(1).encode("utf-16")
    return [
        saved(folder / "a.csv", text(0)),
        saved(folder / "b.txt", gzip.compress(packed[:999], 1) + gzip.compress(packed[999:], 1)),
        saved(folder / "c", pyarrow.compress(text(2).encode(), "zstd", asbytes=True)),
    ]


def results(iterator):
    """Yields each batch's labels, and each error's message."""
    while True:
        try:
            yield flat([next(iterator)], "label")
        except tf.errors.InvalidArgumentError as error:
            yield error.message
        except StopIteration:
            return


def test_a_directory_a_pattern_and_a_symbolic_name(kind, tmp_path):
    three_files(kind, tmp_path, 4)
    for note in ("README.txt", "schema.json", "_SUCCESS", ".a.csv.crc"):
        saved(tmp_path / note, "notes")
    symbolic = tf.data.Dataset.from_tensors(str(tmp_path)).flat_map(lambda x: kind.dataset(x, 5))
    for dataset in (kind.dataset(tmp_path, 5), kind.dataset(tmp_path / "*"), symbolic):
        assert flat(dataset, "label") == list(range(12))
    assert flat(kind.dataset(tmp_path / "*.txt"), "label") == [4, 5, 6, 7]


def test_shards_deal_rows_across_blocks_and_files(kind, tmp_path):
    files = three_files(kind, tmp_path, 20_000, bad={20_001})
    for index in range(3):
        found = flat(kind.dataset(files, 7000, shard=(index, 3), on_error="skip"), "label")
        assert found == [i for i in range(index, 60_000, 3) if i != 20_001]


@pytest.mark.parametrize("options", [{}, {"shard": (1, 2), "drop_remainder": True}], ids=str)
def test_resumes_exactly_with_the_same_line_numbers(kind, tmp_path, options):
    files = three_files(kind, tmp_path, 9000, bad={8001, 17_999, 18_001})
    dataset = kind.dataset(files, 3500, **options)
    everything = list(results(iter(dataset)))
    errors = [result for result in everything if isinstance(result, str)]
    for error, row in zip(errors, (8001, 8999, 1), strict=True):
        assert f"line {kind.line(row)}," in error
    for done in range(len(everything) + 1):
        iterator = iter(dataset)
        list(itertools.islice(results(iterator), done))
        assert list(results(save_and_restore(iterator, dataset, tmp_path))) == everything[done:]


def test_a_checkpoint_follows_a_grown_file_and_refuses_another(kind, tmp_path):
    path = saved(tmp_path / "a", kind.text(range(5)))
    iterator = iter(kind.dataset(path, 3))
    next(iterator)
    saved(path, kind.text(range(50)))
    assert flat(save_and_restore(iterator, kind.dataset(path, 9), tmp_path), "label") == [
        *range(3, 50)
    ]
    saved(path, kind.text(range(1, 50)))
    with pytest.raises(tf.errors.FailedPreconditionError, match="has changed"):
        save_and_restore(iterator, kind.dataset(path, 3), tmp_path)


def test_a_checkpoint_never_resumes_within_a_row(kind, tmp_path):
    path = saved(tmp_path / "a", kind.text(range(100)))
    iterator = iter(kind.dataset(path, 90))
    next(iterator)
    saved(path, kind.text([*range(89), 10**9, *range(90, 100)]))
    with pytest.raises(tf.errors.FailedPreconditionError, match="has changed"):
        save_and_restore(iterator, kind.dataset(path, 90), tmp_path)


def test_a_checkpoint_of_format_version_1(kind, tmp_path):
    folder = shutil.copytree(FIXTURES / "text_version1", tmp_path / "copy")
    iterator = iter(kind.dataset(folder / f"{kind.name}.gz", 2, shard=(1, 2)))
    tf.train.Checkpoint(iterator=iterator).read(str(folder / kind.name)).assert_consumed()
    first, error, last = results(iterator)
    assert (first, last) == ([5, 7], [11])
    assert f"line {kind.line(9)}," in error


def test_a_row_that_damage_cuts_short_is_not_delivered(kind, tmp_path, capfd):
    text = kind.text(range(1000, 1100)).encode()
    stored = gzip.compress(text, 0)
    files = [tmp_path / "cut", saved(tmp_path / "whole", kind.text([7]))]
    for lost in range(5, 20):
        saved(files[0], stored[: -8 - lost])
        batches, error = until_error(kind.dataset(files, 64))
        assert flat(batches, "label") == list(range(1000, 1099))
        assert isinstance(error, tf.errors.DataLossError)
        assert "cut: cannot read line" in error.message
    assert flat(kind.dataset(files, 64, on_error="skip"), "label") == [*range(1000, 1099), 7]
    assert "cut short" in capfd.readouterr().err


def test_the_data_service_hands_out_whole_files(kind, tmp_path):
    service = tf.data.experimental.service
    dispatcher = service.DispatchServer()
    address = dispatcher.target.split("://")[1]
    workers = [service.WorkerServer(service.WorkerConfig(address)) for _ in range(2)]
    dataset = kind.dataset(three_files(kind, tmp_path, 50), 8)
    shared = dataset.apply(service.distribute(service.ShardingPolicy.DYNAMIC, dispatcher.target))
    assert sorted(flat(shared, "label")) == list(range(150))
    for worker in workers:
        worker.stop()
