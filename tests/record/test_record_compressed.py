"""Gzip in small members is read by position, and other compressed files are shuffled in blocks."""

import gzip
import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from record_builders import numbered
from sides import both, comparable, read_on_both_sides


def samples():
    random = np.random.default_rng(0)
    # Some records span several members.
    sizes = [300_000 if i % 97 == 5 else random.integers(900) for i in range(600)]
    return [{"i": i, "x": random.integers(0, 9, size, np.uint8)} for i, size in enumerate(sizes)]


def numbers(batches):
    return [int(i) for batch in batches for i in np.atleast_1d(batch["i"])]


@pytest.fixture
def part(tmp_path):
    tfe.write_records(tmp_path / "gzip", samples(), compression="gzip")
    return next((tmp_path / "gzip").glob("*.tfrecord"))


@pytest.mark.parametrize("has_index", [True, False])
def test_our_gzip_reads_like_the_plain_file(tmp_path, part, has_index):
    tfe.write_records(tmp_path / "plain", samples())
    (plain,) = (tmp_path / "plain").glob("*.tfrecord")
    assert gzip.decompress(part.read_bytes()) == plain.read_bytes()
    assert part.stat().st_size < 1.1 * len(gzip.compress(plain.read_bytes(), 6))
    stock = tf.data.TFRecordDataset(str(part), "GZIP").batch(600).get_single_element()
    assert tf.reduce_all(
        stock == tf.data.TFRecordDataset(str(plain)).batch(600).get_single_element()
    )
    if not has_index:
        (part.parent / f".{part.name}.index").unlink()
    expected = tfe.numpy.RecordDataset(plain.parent, 64, shuffle=True)
    batches = list(map(comparable, expected))
    for source in both("RecordDataset", part.parent, 64, shuffle=True):
        assert list(map(comparable, source)) == batches
        assert comparable(source.gather([599, 5, 0])) == comparable(expected.gather([599, 5, 0]))


def test_a_damaged_member_costs_only_its_records(part):
    content = bytearray(part.read_bytes())
    content[5000] ^= 4
    part.write_bytes(content)
    batches, report = read_on_both_sides(
        "RecordDataset", part.parent, 64, shuffle=True, on_error="skip"
    )
    assert 0 < report.skipped < 10
    assert len(set(numbers(batches))) + report.skipped == 600
    written = samples()
    assert all(
        batch["x"].values.sum() == sum(written[i]["x"].sum() for i in batch["i"])
        for batch in batches
    )


def test_a_cut_file_reports_each_lost_record(part):
    part.write_bytes(part.read_bytes()[:-20_000])
    batches, report = read_on_both_sides(
        "RecordDataset", part.parent, 64, shuffle=True, on_error="skip"
    )
    assert sorted(numbers(batches)) == [*range(600 - report.skipped)]
    assert 0 < report.skipped < 150


def test_released_gzip_with_its_index_is_shuffled(tmp_path):
    released = Path(__file__).parents[1] / "fixtures" / "release1" / "data" / "records_gzip"
    folder = shutil.copytree(released, tmp_path / "copy")
    order = numbers(tfe.numpy.RecordDataset(folder, shuffle=True))
    assert sorted(order) == numbers(tfe.numpy.RecordDataset(folder)) != order


def test_other_compressed_files_are_shuffled_in_blocks(tmp_path):
    for i in range(6):
        numbered(tmp_path / str(i), 2000, 2000 * i, "GZIP")
    options = {"shuffle": True, "shuffle_bytes": 100_000, "keys": "i"}
    order = numbers(read_on_both_sides("RecordDataset", tmp_path, 500, epochs=2, **options)[0])
    assert sorted(order[:12000]) == sorted(order[12000:]) == [*range(12000)]
    assert order[:12000] != order[12000:]
    assert len({i // 2000 for i in order[:100]}) == 6

    def source(**more):
        return tfe.numpy.RecordDataset(tmp_path, 500, **options | more)

    shards = [numbers(source(shard=(i, 4), subset=(0, 0.5))) for i in range(4)]
    assert sorted(itertools.chain(*shards)) == numbers(source(subset=(0, 0.5), shuffle=False))
    iterator, restored = iter(source()), iter(source())
    first = numbers(itertools.islice(iterator, 11))
    restored.set_state(iterator.get_state())
    assert first + numbers(restored) == order[:12000]

    with pytest.raises(tfe.DataError, match="gzip in one piece"):
        source().gather([0])
    with pytest.raises(tfe.DataError, match="without drop_remainder=True on shards"):
        source(shard=(0, 2), drop_remainder=True)
    (tmp_path / "5").write_bytes((tmp_path / "5").read_bytes()[:-100])
    cut = source(on_error="skip", schema={"i": tfe.Field([], "int64")})
    assert 11800 < len(set(numbers(cut))) < 12000
    assert "5: record" in cut.report().messages[0]
