"""A small record has six float32[16], an int32[20], a uint8[8, 8] and a label, in batches of 256.

A large one has 0.6 MB in three arrays, in batches of 16. The peer is the stock recipe:
`TFRecordDataset`, a map of `parse_single_example` and `parse_tensor`, serial or parallel as is
faster, `batch` and `prefetch`. It does not shuffle. `parse_records` runs as
`TFRecordDataset(...).batch(n).map(...)`, and waits for that source. The stock writer is
`serialize_tensor` and `TFRecordWriter`; ours also indexes its files and syncs them to disk.
ArrayRecord, if it is installed, reads uncompressed records in random order and does not parse them.
"""

from __future__ import annotations

import importlib.util
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

import tensorflow_ext as tfe
from benchmarks import limits
from benchmarks.timing import Comparison, Contestant, Seconds, alternate, drain, timed, wanted
from benchmarks.training import training_comparison

Sample = dict[str, Any]

_RECORDS = "k records/s"


def small_samples(count: int) -> Iterator[Sample]:
    """Yields six float32[16], an int32[20], a uint8[8, 8] and a label."""
    random = np.random.default_rng(0)
    for i in range(count):
        yield {f"dense{k}": random.random(16, np.float32) for k in range(6)} | {
            "ids": random.integers(0, 10**6, 20, np.int32),
            "patch": random.integers(0, 256, (8, 8), np.uint8),
            "label": i,
        }


def large_samples(count: int) -> Iterator[Sample]:
    """Yields an image, audio and a spectrum, of 0.6 MB together."""
    random = np.random.default_rng(0)
    for i in range(count):
        yield {
            "thumbnail": random.integers(0, 256, (100, 100, 3), np.uint8),
            "waveform": random.integers(-(2**15), 2**15, (100_000, 2), np.int16),
            "spectrum": random.random((22_050, 2), np.float32),
            "label": i,
        }


def stock_write(path: Path, samples: Iterable[Sample]) -> None:
    """Writes arrays as serialized tensors, and the label as an int64_list."""
    with tf.io.TFRecordWriter(str(path)) as writer:
        for sample in samples:
            example = tf.train.Example()
            for key, value in sample.items():
                feature = example.features.feature[key]
                if key == "label":
                    feature.int64_list.value.append(value)
                else:
                    feature.bytes_list.value.append(tf.io.serialize_tensor(value).numpy())
            writer.write(example.SerializeToString())


def stock_read(
    files: list[str], schema: dict[str, Any], batch: int, calls: int | None, compression: str = ""
) -> Any:
    """Parses record by record, in one fused map, and then batches."""
    layout = {k: tf.io.FixedLenFeature([], tf.int64 if k == "label" else tf.string) for k in schema}

    def parse(record: tf.Tensor) -> Sample:
        sample = dict(tf.io.parse_single_example(record, layout))
        for key in schema.keys() - {"label"}:
            sample[key] = tf.io.parse_tensor(sample[key], schema[key].dtype)
            sample[key].set_shape(schema[key].shape)
        return sample

    records = tf.data.TFRecordDataset(files, compression)
    return records.map(parse, calls).batch(batch).prefetch(batch)


def _parts(path: Path) -> list[Path]:
    return sorted(path.glob("*.tfrecord"))


def _faster_stock(path: Path, batch: int, batches: int) -> tuple[str, Any]:
    """Returns the name and the dataset of the recipe that reads `batches` sooner."""
    files, schema = list(map(str, _parts(path))), tfe.infer_schema(path)
    recipes = [stock_read(files, schema, batch, calls) for calls in (None, tf.data.AUTOTUNE)]
    trials = [Contestant(partial(drain, recipe.take(batches)), 1) for recipe in recipes]
    serial, parallel = alternate(trials, runs=1)
    return ("stock", recipes[0]) if serial > parallel else ("stock, parallel", recipes[1])


@cache
def _read_by_stock(path: Path) -> dict[str, Any]:
    files = list(map(str, _parts(path)))
    batches = list(stock_read(files, tfe.infer_schema(path), 64, None).as_numpy_iterator())
    return {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}


def _check(dataset: Any, expected: dict[str, Any], shuffled: bool) -> None:
    """Compares every value. A record's label is its position."""
    labels = []
    for batch in dataset:
        positions = batch["label"].numpy()
        labels += positions.tolist()
        assert all(np.array_equal(batch[key], expected[key][positions]) for key in expected)
    assert (sorted(labels) if shuffled else labels) == expected["label"].tolist()


def _reading(
    name: str, path: Path, batch: int, unit: str, targets: tuple[float | None, ...], share: int
) -> Iterator[Comparison]:
    """Yields three ways to read. The peer reads only the first of `share` parts of the records."""
    names = [f"{name}: {how}" for how in ("parse_records", "RecordDataset", "shuffled")]
    if not wanted(*names):
        return
    schema, expected = tfe.infer_schema(path), _read_by_stock(path)
    stored = tf.data.TFRecordDataset(list(map(str, _parts(path))))
    parsed = stored.batch(batch).map(lambda records: tfe.parse_records(records, schema))
    fused, shuffled = tfe.RecordDataset(path, batch), tfe.RecordDataset(path, batch, shuffle=True)
    count = len(expected["label"])
    batches = max(count // batch // share, 1)
    amount = sum(p.stat().st_size for p in _parts(path)) / 1e6 if unit == "MB/s" else count / 1e3
    peer_name, stock = _faster_stock(path, batch, batches)
    peer = Contestant(partial(drain, stock.take(batches)), amount * min(batches * batch / count, 1))
    limit = limits.reading(_parts(path), amount)
    for row, dataset, target in zip(names, (parsed, fused, shuffled), targets, strict=True):
        if wanted(row):
            _check(dataset, expected, dataset is shuffled)
            ours = Contestant(partial(drain, dataset), amount)
            yield Comparison(row, unit, ours, peer_name, peer, target, limit)


def _shuffled_gzip(name: str, path: Path, plain: Path, samples: list[Sample]) -> Comparison:
    few = samples[: len(samples) // 12 + 1]
    tfe.write_records(path, few, compression="gzip", progress=False)
    dataset = tfe.RecordDataset(path, 256, shuffle=True)
    _check(dataset, {key: all_[: len(few)] for key, all_ in _read_by_stock(plain).items()}, True)
    files = [str(part) for part in sorted(path.glob("*.tfrecord*")) if "index" not in part.suffix]
    stock = stock_read(files, tfe.infer_schema(path), 256, None, "GZIP")
    assert sum(len(batch["label"]) for batch in stock) == len(few)
    ours, peer = (Contestant(partial(drain, each), len(few) / 1e3) for each in (dataset, stock))
    return Comparison(name, _RECORDS, ours, "stock", peer)


def _against_array_record(name: str, path: Path) -> Comparison:
    from array_record.python.array_record_module import ArrayRecordReader, ArrayRecordWriter

    theirs = str(path.with_suffix(".array_record"))
    records = list(tf.data.TFRecordDataset(list(map(str, _parts(path)))).as_numpy_iterator())
    writer = ArrayRecordWriter(theirs, "group_size:1,uncompressed")
    for record in records:
        writer.write(record)
    writer.close()
    # Its documented settings for random access.
    reader = ArrayRecordReader(theirs, "readahead_buffer_size:0,max_parallelism:0")
    order = np.random.default_rng(0).permutation(len(records)).tolist()
    assert reader.read(order) == [records[i] for i in order]

    def read() -> None:
        for start in range(0, len(order), 256):
            reader.read(order[start : start + 256])

    shuffled, amount = tfe.RecordDataset(path, 256, shuffle=True), len(records) / 1e3
    ours = Contestant(lambda: drain(shuffled), amount)
    return Comparison(name, _RECORDS, ours, "ArrayRecord, not parsed", Contestant(read, amount))


def _writing(name: str, path: Path, samples: list[Sample]) -> Comparison:
    few, theirs = samples[: len(samples) // 100 + 1], path.with_suffix(".tfrecord")
    stock_write(theirs, few)
    found, expected = (next(iter(tfe.RecordDataset(each, len(few)))) for each in (path, theirs))
    assert all(np.array_equal(found[key], expected[key]) for key in expected)
    twice, size = 2 * samples, 2 * sum(part.stat().st_size for part in _parts(path))
    amount = len(twice) / 1e3

    def write() -> Seconds:
        with tempfile.TemporaryDirectory(dir=path.parent) as fresh:
            return timed(partial(tfe.write_records, fresh, twice, progress=False))

    return Comparison(
        name,
        _RECORDS,
        Contestant(write, amount),
        "stock",
        Contestant(partial(stock_write, theirs, few), len(few) / 1e3),
        target=100,
        limit=limits.writing(path.with_suffix(".raw"), size, amount),
    )


def _writing_batches(name: str, path: Path) -> Comparison:
    batches = list(tfe.numpy.RecordDataset(path, 256))
    stored = b"".join(part.read_bytes() for part in _parts(path))
    tfe.write_records(again := path.with_name("again"), batches, batched=True, progress=False)
    assert b"".join(part.read_bytes() for part in _parts(again)) == stored
    size = 4 * len(stored)

    def write() -> Seconds:
        with tempfile.TemporaryDirectory(dir=path.parent) as fresh:
            return timed(
                partial(tfe.write_records, fresh, 4 * batches, batched=True, progress=False)
            )

    peer = limits.writing(path.with_suffix(".raw"), size, size / 1e6).contestant
    return Comparison(name, "MB/s", Contestant(write, size / 1e6), "write() and fsync", peer, 0.5)


def _training(name: str, path: Path) -> Comparison:
    def prepare(batch: Sample) -> tuple[tf.Tensor, tf.Tensor]:
        patch = tf.reshape(tf.cast(batch["patch"], tf.float32) / 255, [-1, 64])
        ids = tf.cast(batch["ids"], tf.float32) / 10**6
        dense = [batch[f"dense{k}"] for k in range(6)]
        return tf.concat([*dense, ids, patch], 1), batch["label"] % 2

    peer_name, stock = _faster_stock(path, 256, 20)
    ours, stock = tfe.RecordDataset(path, 256).map(prepare), stock.map(prepare)
    for found, expected in zip(ours.take(3), stock.take(3), strict=True):
        assert all(map(np.array_equal, found, expected))
    return training_comparison(name, ours, stock, steps=150, stock_steps=30, peer_name=peer_name)


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    small, samples = folder / "small", list(small_samples(int(60_000 * scale)))
    tfe.write_records(small, samples, progress=False)
    yield from _reading("small records", small, 256, _RECORDS, (5, 90, 55), share=6)
    yield from _reading("small records, batches of 32", small, 32, _RECORDS, (1, 1, 1), share=8)
    if wanted(name := "small records: shuffled") and importlib.util.find_spec("array_record"):
        yield _against_array_record(name, small)
    if wanted(name := "small records: shuffled, from gzip"):
        yield _shuffled_gzip(name, folder / "packed", small, samples)
    if wanted(name := "small records: write_records"):
        yield _writing(name, small, samples)
    if wanted(name := "small records: write_records, batched"):
        yield _writing_batches(name, small)
    if wanted(name := "small records: model.fit"):
        yield _training(name, small)

    large = folder / "large"
    tfe.write_records(large, large_samples(int(640 * scale)), progress=False)
    yield from _reading("large records", large, 16, "MB/s", (1, 6, None), share=2)
    yield from _reading("large records, batches of 32", large, 32, "MB/s", (1, 1, 1), share=2)
    _read_by_stock.cache_clear()
