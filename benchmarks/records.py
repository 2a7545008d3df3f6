"""Records against the usual stock recipe: parse_single_example, then parse_tensor for each key."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

import tensorflow_ext as tfe
from benchmarks.timing import Comparison, Contestant, drain, median_rates

Sample = dict[str, Any]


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


def stock_read(files: list[str], schema: dict[str, Any], batch: int, calls: int | None) -> Any:
    """Parses record by record, in one fused map, and then batches."""
    layout = {k: tf.io.FixedLenFeature([], tf.int64 if k == "label" else tf.string) for k in schema}

    def parse(record: tf.Tensor) -> Sample:
        sample = dict(tf.io.parse_single_example(record, layout))
        for key in schema.keys() - {"label"}:
            sample[key] = tf.io.parse_tensor(sample[key], schema[key].dtype)
            sample[key].set_shape(schema[key].shape)
        return sample

    return tf.data.TFRecordDataset(files).map(parse, calls).batch(batch).prefetch(batch)


def _reading(
    name: str, path: Path, batch: int, unit: str, amount: float, target: float
) -> Iterator[Comparison]:
    files = sorted(map(str, path.glob("*.tfrecord")))
    schema = tfe.infer_schema(path)
    parsed = tf.data.TFRecordDataset(files).batch(batch).map(lambda x: tfe.parse_records(x, schema))
    fused, shuffled = tfe.RecordDataset(path, batch), tfe.RecordDataset(path, batch, shuffle=True)
    serial, parallel = (stock_read(files, schema, batch, n) for n in (None, tf.data.AUTOTUNE))
    labels = []
    for expected, *found in zip(serial, parsed, fused, strict=True):
        labels += expected["label"].numpy().tolist()
        for key in schema:
            assert all(np.array_equal(each[key], expected[key]) for each in found)
    assert sorted(np.concatenate([each["label"] for each in shuffled])) == labels

    def timed(dataset: Any) -> Contestant:
        return Contestant(lambda: drain(dataset), amount)

    rates = median_rates(Comparison("", unit, timed(serial), "", timed(parallel)), runs=3)
    peer_name, peer = ("stock", serial) if rates[0] > rates[1] else ("stock, parallel", parallel)
    for how, dataset, goal in (
        ("parse_records", parsed, target),
        ("RecordDataset", fused, None),
        ("RecordDataset, shuffled", shuffled, None),
    ):
        yield Comparison(f"{name}: {how}", unit, timed(dataset), peer_name, timed(peer), goal)


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    small = list(small_samples(int(40_000 * scale)))
    tfe.write_records(folder / "small", small, progress=False)
    yield from _reading("small records", folder / "small", 256, "k records/s", len(small) / 1e3, 5)

    tfe.write_records(folder / "large", large_samples(int(800 * scale)), progress=False)
    size = sum(path.stat().st_size for path in (folder / "large").glob("*.tfrecord"))
    yield from _reading("large records", folder / "large", 16, "MB/s", size / 1e6, 1)

    few = small[: len(small) // 50]
    stock_write(folder / "stock.tfrecord", few)
    theirs = next(iter(tfe.RecordDataset(folder / "stock.tfrecord", len(few))))
    ours = next(iter(tfe.RecordDataset(folder / "small", len(few))))
    assert all(np.array_equal(ours[key], theirs[key]) for key in ours)
    yield Comparison(
        "small records: write_records",
        "k records/s",
        Contestant(
            lambda: tfe.write_records(folder / "small", small, overwrite=True, progress=False),
            len(small) / 1e3,
        ),
        "stock",
        Contestant(lambda: stock_write(folder / "stock.tfrecord", few), len(few) / 1e3),
    )
