"""The table is shaped like Criteo's: 14 numbers and 26 hashed columns, 12% of the cells empty, in
batches of 4096. The stock pipeline is `TextLineDataset`, `batch`, a parallel map of `decode_csv`
and `to_hash_bucket_fast`, and `prefetch`. pyarrow reads the same cells on its own threads, and does
not hash. The libsvm rows have 40 features with six decimals.
"""

from __future__ import annotations

import gzip
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
import pyarrow.csv
import tensorflow as tf
from sklearn.datasets import load_svmlight_file

import tensorflow_ext as tfe
from benchmarks import limits, training
from benchmarks.timing import Comparison, Contestant, drain, wanted

TITLE = "Tables and libsvm files"
NUMBERS = 14
HASHED = 26
BUCKETS = 10**6
BATCH = 4096
# Our side reads the peer's rows this many times over, from a file that is so much longer.
HEAD_START = 8


def criteo_text(rows: int) -> bytes:
    """Returns a label, counts of any magnitude and 32-bit hexadecimal ids, separated by tabs."""
    random = np.random.default_rng(0)
    counts = (random.lognormal(2.5, 2.2, (rows, NUMBERS)) - 2).astype(np.int64).astype("S12")
    digits = random.bytes(4 * rows * HASHED).hex().encode()
    cells = np.hstack([counts, np.frombuffer(digits, "S8").reshape(rows, HASHED)])
    cells[random.random(cells.shape) < 0.12] = b""
    cells[:, 0] = random.integers(0, 2, rows).astype("S1")
    return b"".join(b"\t".join(row) + b"\n" for row in cells.tolist())


def our_table(path: Path, batch_size: int) -> tf.data.Dataset:
    """One tensor for each column."""
    columns: dict[str, tfe.columns.Column] = {
        f"{i:02}": tfe.columns.Number(i, default=0)
        if i < NUMBERS
        else tfe.columns.Hashed(i, BUCKETS)
        for i in range(NUMBERS + HASHED)
    }
    return tfe.TableDataset(path, columns, batch_size)


def _stock_pipeline(path: Path, batch_size: int, finish: Callable[..., Any]) -> tf.data.Dataset:
    def parse(lines: tf.Tensor) -> Any:
        cells = tf.io.decode_csv(lines, [0.0] * NUMBERS + [""] * HASHED, field_delim="\t")
        return finish(cells[:NUMBERS], cells[NUMBERS:])

    lines = tf.data.TextLineDataset(str(path), "GZIP" if path.suffix == ".gz" else None)
    parsed = lines.batch(batch_size).map(
        tf.autograph.experimental.do_not_convert(parse), tf.data.AUTOTUNE
    )
    return parsed.prefetch(tf.data.AUTOTUNE)


def stock_table(path: Path, batch_size: int) -> tf.data.Dataset:
    """The same tensors as `our_table`."""

    def finish(numbers: list[Any], words: list[Any]) -> dict[str, Any]:
        hashes = [tf.strings.to_hash_bucket_fast(column, BUCKETS) for column in words]
        return {f"{i:02}": column for i, column in enumerate(numbers + hashes)}

    return _stock_pipeline(path, batch_size, finish)


def _check_equal(ours: tf.data.Dataset, stock: tf.data.Dataset) -> None:
    for found, expected in zip(ours, stock, strict=True):
        tf.nest.map_structure(np.testing.assert_array_equal, found, expected)


def _draining(dataset: tf.data.Dataset, size: int) -> Contestant:
    return Contestant(lambda: drain(dataset), size / 1e6)


def _against_stock(name: str, path: Path, text: bytes, batch_size: int, target: Any) -> Comparison:
    stored = gzip.compress(text, 1) if path.suffix == ".gz" else text
    path.write_bytes(stored)
    stock = stock_table(path, batch_size)
    _check_equal(our_table(path, batch_size), stock)
    longer = path.with_stem("longer")
    longer.write_bytes(stored * HEAD_START)
    ours = _draining(our_table(longer, batch_size), len(text) * HEAD_START)
    limit = limits.reading(longer, ours.amount) if stored is text else None
    return Comparison(name, "MB/s", ours, "stock", _draining(stock, len(text)), target, limit)


def _against_pyarrow(name: str, path: Path, text: bytes) -> Comparison:
    path.write_bytes(text * 2)
    names = [f"{i:02}" for i in range(NUMBERS + HASHED)]
    types = {name: "float32" if i < NUMBERS else "string" for i, name in enumerate(names)}

    def read() -> Any:
        return pyarrow.csv.read_csv(
            path,
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter="\t"),
            pyarrow.csv.ConvertOptions(column_types=types),
        )

    table = read()
    for column, found in next(iter(our_table(path, 2**40))).items():
        if types[column] == "float32":
            expected = table[column].fill_null(0).to_numpy()
        else:
            expected = tf.strings.to_hash_bucket_fast(table[column].to_pylist(), BUCKETS)
        np.testing.assert_array_equal(found, expected)
    ours = _draining(our_table(path, BATCH), 2 * len(text))
    return Comparison(name, "MB/s", ours, "pyarrow", Contestant(read, ours.amount))


def _click_model(buckets: int) -> Any:
    numbers = keras.Input([NUMBERS - 1], name="numbers")
    ids = keras.Input([HASHED], dtype="int64", name="ids")
    embedded = keras.layers.Flatten()(keras.layers.Embedding(buckets, 4)(ids))
    joined = keras.layers.Concatenate()([keras.ops.tanh(numbers), embedded])
    return keras.Model({"numbers": numbers, "ids": ids}, training.small_model()(joined))


def _training(name: str, path: Path, text: bytes, scale: float) -> Comparison:
    path.write_bytes(text)
    buckets, batch_size = 10_000, 1024
    columns = {
        "click": tfe.columns.Number(0),
        "numbers": tfe.columns.Number(range(1, NUMBERS), default=0),
        "ids": tfe.columns.Hashed(range(NUMBERS, NUMBERS + HASHED), buckets),
    }
    ours = tfe.TableDataset(path, columns, batch_size, label="click")

    def finish(numbers: list[Any], words: list[Any]) -> Any:
        ids = tf.stack([tf.strings.to_hash_bucket_fast(column, buckets) for column in words], 1)
        return {"numbers": tf.stack(numbers[1:], 1), "ids": ids}, numbers[0]

    stock = _stock_pipeline(path, batch_size, finish)
    _check_equal(ours, stock)
    return training.training_comparison(
        name, ours, stock, make_model=lambda: _click_model(buckets), steps=max(int(80 * scale), 2)
    )


def libsvm_text(rows: int) -> bytes:
    """Returns rows whose ids ascend, as scikit-learn needs them."""
    random = np.random.default_rng(0)
    ids = np.cumsum(random.integers(1, BUCKETS // 40, (rows, 40)), axis=1).tolist()
    values = random.random((rows, 40)).tolist()
    lines = (" ".join(map("{}:{:.6f}".format, *row)) for row in zip(ids, values, strict=True))
    return "".join(f"{i % 2} {line}\n" for i, line in enumerate(lines)).encode()


def _against_scikit_learn(name: str, path: Path, batch_size: int, scale: float) -> Comparison:
    text = libsvm_text(max(int(8192 * scale), 1))
    path.write_bytes(text)

    def load() -> Any:
        return load_svmlight_file(str(path), n_features=BUCKETS, dtype=np.float32, zero_based=True)

    matrix, labels = load()
    (found,) = tfe.LibsvmDataset(path, BUCKETS, 2**40)
    np.testing.assert_array_equal(found["label"], labels)
    np.testing.assert_array_equal(found["features"].indices, np.transpose(matrix.tocoo().coords))
    np.testing.assert_array_equal(found["features"].values, matrix.data)
    times = 2 * HEAD_START if batch_size == BATCH else 2
    longer = path.with_stem("longer")
    longer.write_bytes(text * times)
    ours = _draining(tfe.LibsvmDataset(longer, BUCKETS, batch_size), len(text) * times)
    peer = Contestant(load, len(text) / 1e6)
    target = None if batch_size == BATCH else 1
    limit = limits.reading(longer, ours.amount)
    return Comparison(name, "MB/s", ours, "scikit-learn", peer, target, limit)


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    text = criteo_text(max(int(16 * BATCH * scale), 32))
    front = text[: text.index(b"\n", len(text) // 8) + 1]
    table, svm = folder / "table.tsv", folder / "rows.svm"
    rows: dict[str, Callable[[str], Comparison]] = {
        "Criteo-shaped table": lambda name: _against_stock(name, table, text, BATCH, 10),
        "table, batches of 32": lambda name: _against_stock(name, table, front, 32, 1),
        "table from gzip": lambda name: _against_stock(name, folder / "t.gz", front, BATCH, None),
        "table, beside pyarrow": lambda name: _against_pyarrow(name, table, text),
        "training on a table": lambda name: _training(name, table, text, scale),
        "libsvm": lambda name: _against_scikit_learn(name, svm, BATCH, scale),
        "libsvm, batches of 32": lambda name: _against_scikit_learn(name, svm, 32, scale),
    }
    for name, make in rows.items():
        if wanted(name):
            yield make(name)
