"""Any damage costs only the records near it, and missing shards and descriptors are noticed."""

import os
import resource

import numpy as np
import pytest

import tensorflow_ext as tfe
from record_builders import numbered, record_ends
from sides import both, read_on_both_sides

SCHEMA = {"i": tfe.Field([], "int64"), "text": tfe.Field([], "string")}
# Each gives what replaces a stretch of the file.
DAMAGE = {
    "delete": lambda stretch, random: b"",
    "insert": lambda stretch, random: random.bytes(len(stretch)) + stretch,
    "zero": lambda stretch, random: bytes(len(stretch)),
    "repeat": lambda stretch, random: stretch * 2,
    "flip": lambda stretch, random: bytes(byte ^ 1 << random.integers(8) for byte in stretch),
}


@pytest.mark.parametrize("kind", DAMAGE)
@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("has_manifest", [False, True])
def test_records_away_from_damage_arrive_and_the_loss_is_reported(
    tmp_path, kind, shuffle, has_manifest
):
    random = np.random.default_rng([list(DAMAGE).index(kind), shuffle, has_manifest])
    texts = [random.bytes(random.choice([3, 40, 900])) for _ in range(80)]
    tfe.write_records(tmp_path, ({"i": i, "text": text} for i, text in enumerate(texts)))
    (path,) = tmp_path.glob("*.tfrecord")
    if not has_manifest:
        (tmp_path / "manifest.json").unlink()
    content, index = path.read_bytes(), tmp_path / f".{path.name}.index"
    stored_index, ends = index.read_bytes(), record_ends(content)
    options = {"schema": SCHEMA, "shuffle": shuffle, "on_error": "skip"}
    for trial in range(40):
        size = int(random.choice([1, 4, 13, 50, 700]))
        # Headers are a small part of the file, so every other trial aims at one.
        near_header = random.choice([0, *ends[:-1]]) + random.integers(12)
        start = int(near_header if trial % 2 else random.integers(len(content)))
        stretch = content[start : start + size]
        damaged = content[:start] + DAMAGE[kind](stretch, random) + content[start + size :]
        if damaged == content:
            continue
        path.write_bytes(damaged)
        index.write_bytes(stored_index)
        if trial < 2:
            batches, report = read_on_both_sides("RecordDataset", tmp_path, 7, **options)
        else:
            source = tfe.numpy.RecordDataset(tmp_path, 7, **options)
            batches, report = list(source), source.report()
        found = [pair for batch in batches for pair in zip(batch["i"], batch["text"], strict=True)]
        assert all(texts[i] == text for i, text in found)

        # A record that has lost bytes takes as many from those behind it.
        reach = start + size
        if kind == "delete":
            reach = max(reach, next(end for end in ends if end > start) + size)
        spans = enumerate(zip([0, *ends], ends, strict=False))
        away = [i for i, (first, end) in spans if end <= start or first >= reach]
        numbers = [i for i, _ in found if i in away]
        assert (sorted(numbers) if shuffle else numbers) == away, (trial, start, size)
        assert report.skipped > 0, (trial, start, size)
        assert str(path) in report.messages[0]


def shards(folder, numbers, name="train-{:05}-of-00004"):
    return [numbered(folder / name.format(i), 3, 3 * i) for i in numbers]


@pytest.mark.parametrize("name", ["train-*", "", "*-of-00004"])
def test_a_missing_shard_is_named(tmp_path, name, capfd):
    shards(tmp_path, [0, 1, 3])
    records, report = read_on_both_sides("RecordDataset", tmp_path / name)
    assert len(records) == 9
    message = f"{tmp_path}: train-00002-of-00004 is missing, so only 3 of 4 shards are read"
    assert report.messages == [message]
    assert message in capfd.readouterr().err


def test_shards_that_are_complete_or_chosen_give_no_warning(tmp_path):
    paths = shards(tmp_path, [0, 1, 3])
    shards(tmp_path, [1, 2, 3, 4], "valid-{}-of-4.tfrecord")
    for names in (paths, paths[0], tmp_path / "train-0000[01]-*", tmp_path / "valid*"):
        assert tfe.numpy.RecordDataset(names).report().messages == []


def test_other_sources_name_missing_shards_too(tmp_path):
    (tmp_path / "day-03-of-12.svm").write_text("1 2:3\n")
    _, report = read_on_both_sides("LibsvmDataset", tmp_path / "day-*", 5, 2)
    (message,) = report.messages
    assert "day-02-of-12.svm, day-04-of-12.svm, day-05-of-12.svm and 6 more are missing" in message


def test_shuffled_datasets_share_one_budget_of_open_files(tmp_path):
    tfe.write_records(tmp_path, ({"i": i} for i in range(236)), max_file_bytes=1)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    before = len(os.listdir("/proc/self/fd"))
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
    try:
        kept = [side for _ in range(8) for side in both("RecordDataset", tmp_path, 59, shuffle=1)]
        iterators = list(map(iter, kept))
        for iterator in iterators:
            assert sorted(int(i) for batch in iterator for i in batch["i"]) == [*range(236)]
        assert len(os.listdir("/proc/self/fd")) <= before + 256
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
