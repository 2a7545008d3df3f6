import itertools
import shutil
import struct

import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import FIXTURES, flat, flipped, until_error
from record_builders import example, numbered, record_ends, write_stock


def shuffled(path, **options):
    return sorted(flat(tfe.RecordDataset(path, 4, shuffle=True, **options), "i"))


def test_the_first_shuffle_builds_an_index_which_then_gives_the_length(tmp_path):
    path = numbered(tmp_path / "train-0", 10)
    assert tfe.RecordDataset(path, 4).num_records is None
    assert shuffled(path) == [*range(10)]
    assert len(tfe.RecordDataset(path, 4)) == len(tfe.RecordDataset(tmp_path, 4)) == 3
    assert tf.io.gfile.glob(f"{tmp_path}/train-*") == [str(path)]

    stored = (tmp_path / ".train-0.index").read_bytes()
    magic, version, _, size, count, *offsets, _ = struct.unpack("<8sIIQQ11QI", stored)
    assert (magic, version, size, count) == (b"TFEXTIDX", 1, path.stat().st_size, 10)
    assert offsets == [0, *record_ends(path.read_bytes())]


def test_the_index_of_a_read_only_directory_goes_to_the_cache(tmp_path, user_cache):
    path = numbered(tmp_path / "a", 10)
    tmp_path.chmod(0o555)
    try:
        assert shuffled(path) == [*range(10)]
        assert list(tmp_path.iterdir()) == [path]
        assert len(list(user_cache.glob("tensorflow-ext/indexes/a.*.index"))) == 1
        assert len(tfe.RecordDataset(path)) == 10
    finally:
        tmp_path.chmod(0o755)


def test_with_nowhere_to_store_it_the_index_stays_in_memory(tmp_path, monkeypatch, capfd):
    content = numbered(tmp_path / "a", 10).read_bytes()
    with tf.io.gfile.GFile(f"ram://{tmp_path}/a", "wb") as file:
        file.write(content)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a"))
    assert shuffled(f"ram://{tmp_path}/a") == [*range(10)]
    assert "cannot be stored" in capfd.readouterr().err


def test_a_stale_or_damaged_index_is_rebuilt(tmp_path):
    path, index = numbered(tmp_path / "a", 10), tmp_path / ".a.index"
    shuffled(path)
    size = path.stat().st_size
    write_stock(path, [example(i=i, text=b"x" * (i % 5)) for i in range(9, -1, -1)])
    assert path.stat().st_size == size
    assert tfe.RecordDataset(path).num_records is None
    assert shuffled(path) == [*range(10)]
    good = index.read_bytes()
    for bad in (b"", good[:-1], flipped(good, 8 * 31 + 6), flipped(good, 8 * 41)):
        index.write_bytes(bad)
        assert shuffled(path) == [*range(10)]
        assert index.read_bytes() == good


def test_a_change_between_the_ends_is_caught_on_reading(tmp_path):
    def write(*sizes):
        texts = [bytes(size) for size in (5000, *sizes, 5000)]
        return write_stock(
            tmp_path / "a", [example(i=i, text=text) for i, text in enumerate(texts)]
        )

    shuffled(write(1, 2))
    dataset = tfe.RecordDataset(write(2, 1), shuffle=True, on_error="skip")
    assert "the index is stale" in until_error(dataset)[1].message


def test_a_newer_index_is_refused_by_name(tmp_path):
    path = numbered(tmp_path / "a", 3)
    (tmp_path / ".a.index").write_bytes(b"TFEXTIDX" + struct.pack("<I", 3))
    with pytest.raises(tfe.DataError, match=r"\.a\.index: the index has version 3"):
        shuffled(path)


@pytest.mark.parametrize("name", ["a.tfrecord.idx", "a.idx", "elsewhere.idx"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_index_of_dali(tmp_path, name, newline):
    path = numbered(tmp_path / "a.tfrecord", 10)
    spans = itertools.pairwise([0, *record_ends(path.read_bytes())])
    (tmp_path / name).write_text("".join(f"{start} {end - start}{newline}" for start, end in spans))
    options = {"index": tmp_path / name} if name == "elsewhere.idx" else {}
    assert len(tfe.RecordDataset(tmp_path, **options)) == 10
    assert shuffled(path, **options) == [*range(10)]
    assert not list(tmp_path.glob(".*"))
    numbered(path, 10, start=1)
    if options:
        with pytest.raises(tfe.DataError, match="stale"):
            shuffled(path, **options)
    else:
        assert shuffled(path) == [*range(1, 11)]


def test_data_and_checkpoints_of_format_version_1(tmp_path):
    folder = shutil.copytree(FIXTURES / "version1", tmp_path / "copy")
    (part, *_) = sorted((folder / "records").glob("*.tfrecord"))
    assert tfe.summarize(part)["index"] == "fresh"
    (batch,) = tfe.RecordDataset(folder / "records", 12)
    assert batch["x"].to_list() == [[0.5] * (i % 3) for i in range(12)]
    assert flat([batch], "name") == [b"n%d" % i for i in range(12)]

    def rest(name, dataset, key):
        iterator = iter(dataset)
        tf.train.Checkpoint(iterator=iterator).read(str(folder / name)).assert_consumed()
        return flat(iterator, key)

    assert rest("stored", tfe.RecordDataset(folder / "records", 5), "i") == [*range(5, 12)]
    assert rest("shuffled", tfe.RecordDataset(folder / "records", 5, shuffle=True), "i") == [
        10,
        11,
        9,
        5,
        6,
        0,
        7,
    ]
    assert rest("packets", tfe.PcapDataset(folder / "capture.pcapng", 2), 1) == [b"c"]
