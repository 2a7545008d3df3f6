import zlib

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import flat, flipped, until_error
from record_builders import example, numbered, record_ends, write_like_recipe, write_stock

SCHEMA = {"i": tf.TensorSpec([], tf.int64)}


def read(path, **options):
    batches, error = until_error(tfe.RecordDataset(path, 2, schema=SCHEMA, **options))
    return flat(batches, "i"), error


def written(folder, count, **options):
    tfe.write_records(folder, ({"i": i} for i in range(count)), **options)
    return sorted(folder.glob("*.tfrecord"))


@pytest.mark.parametrize("compression", [None, "gzip"])
@pytest.mark.parametrize("has_manifest", [False, True])
def test_a_cut_at_any_byte_gives_the_whole_records_and_an_error(
    tmp_path, compression, has_manifest
):
    (part,) = written(tmp_path / "ours", 3, compression=compression)
    path = part if has_manifest else tmp_path / "plain"
    content = part.read_bytes()

    def readable(data):
        return zlib.decompressobj(31).decompress(data) if compression else data

    ends = record_ends(readable(content))
    for size in range(len(content)):
        path.write_bytes(content[:size])
        found, error = read(path.parent if has_manifest else path)
        assert found == [i for i, end in enumerate(ends) if end <= len(readable(content[:size]))]
        if not has_manifest and (size == 0 or (size in ends and not compression)):
            assert error is None
        else:
            assert isinstance(error, tf.errors.DataLossError)
            assert str(path) in error.message


def test_a_cut_file_shuffled(tmp_path):
    (part,) = written(tmp_path, 3)
    content = part.read_bytes()
    for size in range(len(content)):
        part.write_bytes(content[:size])
        assert isinstance(read(tmp_path, shuffle=True)[1], tf.errors.DataLossError)
        found, error = read(tmp_path, shuffle=True, on_error="skip")
        assert (sorted(found), error) == ([*range(size // 30)], None)


def test_a_cut_file_without_a_schema(tmp_path):
    path = numbered(tmp_path / "a", 3)
    content = path.read_bytes()
    path.write_bytes(content[:-1])
    for shuffle in (False, True):
        assert (
            "record 2 at byte" in until_error(tfe.RecordDataset(path, shuffle=shuffle))[1].message
        )
    path.write_bytes(content[:20])
    with pytest.raises(tf.errors.DataLossError, match="record 0 at byte 0 is cut short"):
        tfe.RecordDataset(path)


@pytest.mark.parametrize("origin", ["manifest", "recipe"])
def test_a_file_known_to_be_short_has_no_length_that_would_hide_the_error(tmp_path, origin):
    samples = [{"i": i} for i in range(4)]
    path = written(tmp_path, 4)[0] if origin == "manifest" else write_like_recipe(tmp_path, samples)
    path.write_bytes(path.read_bytes()[:90])
    assert tfe.RecordDataset(tmp_path, 2).cardinality() == tf.data.UNKNOWN_CARDINALITY
    found, error = read(tmp_path)
    assert found == [0, 1, 2]
    assert "lists 4 records, and it has 3" in error.message


@pytest.mark.parametrize("order", ["stored", "shuffled", "shuffled, index from before"])
def test_one_flipped_bit_costs_one_record(tmp_path, capfd, order):
    # The identity in an index covers 4 KiB at each end, so padding puts the damage between them.
    padding = bytes(5000 if "before" in order else 0)
    records = [example(i=0, pad=padding), example(i=1), example(i=2, pad=padding)]
    path = write_stock(tmp_path / "a", records)
    content = path.read_bytes()
    ends = record_ends(content)
    if padding:
        read(path, shuffle=True)
    # Each iteration opens the file anew, but a shuffled dataset keeps its index.
    stored = tfe.RecordDataset(path, 2, schema=SCHEMA, on_error="skip")
    bits = range(8 * ends[0], 8 * ends[1]) if padding else range(8 * len(content))
    for bit in bits if order == "stored" else bits[::5]:
        path.write_bytes(flipped(content, bit))
        found = (
            flat(stored, "i") if order == "stored" else read(path, shuffle=True, on_error="skip")[0]
        )
        lost = sum(end <= bit // 8 for end in ends)
        assert sorted(found) == [i for i in range(3) if i != lost]
        assert (
            f"{path}: record {lost} at byte {[0, *ends][lost]} is damaged" in capfd.readouterr().err
        )


def test_records_inside_a_payload_are_not_mistaken_for_records(tmp_path):
    inner = numbered(tmp_path / "inner", 2, start=100).read_bytes()
    path = write_stock(tmp_path / "outer", [example(i=0, file=inner), example(i=1)])
    path.write_bytes(flipped(path.read_bytes(), 3))
    assert read(path, on_error="skip") == ([1], None)


@pytest.mark.parametrize("shuffle", [False, True])
def test_a_destroyed_stretch_is_passed_by_resynchronising(tmp_path, capfd, shuffle):
    (part,) = written(tmp_path, 10)
    content = part.read_bytes()
    part.write_bytes(content[:60] + np.random.default_rng(0).bytes(80) + content[140:])
    found, error = read(tmp_path, shuffle=shuffle, on_error="skip")
    assert (sorted(found), error) == ([0, 1, 5, 6, 7, 8, 9], None)
    assert (
        "record 2 at byte 60 is damaged: its length fails the checksum; 90 bytes lost"
        in capfd.readouterr().err
    )
    shards = [read(tmp_path, shuffle=shuffle, on_error="skip", shard=(i, 3))[0] for i in range(3)]
    assert sorted(np.concatenate(shards)) == sorted(found)
    dataset = tfe.RecordDataset(tmp_path, on_error="skip")
    assert dataset.gather(1)["i"] == 1
    with pytest.raises(tf.errors.DataLossError, match="positions are uncertain"):
        dataset.gather(5)


@pytest.mark.parametrize("shuffle", [False, True])
def test_a_missing_part(tmp_path, shuffle):
    written(tmp_path, 6, max_file_bytes=60)[1].unlink()
    assert "the file is missing; 2 records lost" in read(tmp_path, shuffle=shuffle)[1].message
    assert sorted(read(tmp_path, shuffle=shuffle, on_error="skip")[0]) == [0, 1, 4, 5]
    assert tfe.RecordDataset(tmp_path).gather(4)["i"] == 4


@pytest.mark.parametrize("shuffle", [False, True])
def test_a_part_with_more_records_than_listed(tmp_path, shuffle):
    (part,) = written(tmp_path, 2)
    part.write_bytes(part.read_bytes() * 2)
    assert "lists 2 records, and it has 4" in read(tmp_path, shuffle=shuffle)[1].message


@pytest.mark.parametrize("length", [2**31 - 1, 2**62])
def test_a_huge_length_with_a_valid_checksum_allocates_nothing(tmp_path, length):
    # The checksum of a payload is computed as that of a length is.
    size = length.to_bytes(8, "little")
    header = write_stock(tmp_path / "scratch", [size]).read_bytes()[12:]
    path = numbered(tmp_path / "a", 1)
    path.write_bytes(path.read_bytes() + header + b"short")
    for shuffle in (False, True):
        assert isinstance(read(path, shuffle=shuffle)[1], tf.errors.DataLossError)


def test_many_faults_are_counted_not_listed(tmp_path, capfd):
    path = write_stock(tmp_path / "a", [b"\xff"] * 250)
    assert read(path, on_error="skip", epochs=None) == ([], None)
    lines = capfd.readouterr().err.splitlines()
    assert len(lines) == 101
    assert f"150 more bad places in {path} (250 skipped" in lines[-1]


def test_a_fault_in_the_last_batch_is_seen_by_a_reader_that_stops_at_the_length(tmp_path, capfd):
    (part,) = written(tmp_path, 8)
    part.write_bytes(flipped(part.read_bytes(), 8 * 200))
    dataset = tfe.RecordDataset(tmp_path, 4).prefetch(5)
    assert flat(dataset.take(len(dataset)), "i") == [*range(6)]
    assert f"a batch ends early at this error: {part}: record 6" in capfd.readouterr().err
