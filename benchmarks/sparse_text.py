"""The trans_csv ops against stock string ops, each inside a tf.function."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

import tensorflow_ext as tfe
from benchmarks.timing import Comparison, Contestant

PAIRS = 40
WIDE = 10**6
NARROW = 1000
CALLS = 3


def _sparse(rows: tf.RaggedTensor, ids: tf.Tensor, values: tf.Tensor, width: int) -> Any:
    # Left unsorted, which favours the peer.
    return tf.SparseTensor(tf.stack([rows.value_rowids(), ids], 1), values, [rows.nrows(), width])


def stock_key_values(records: tf.Tensor, width: int) -> Any:
    """Two splits and to_number."""
    rows = tf.strings.split(records, ",")
    pairs = tf.reshape(tf.strings.split(rows.values, ":").values, [-1, 2])
    ids = tf.strings.to_number(pairs[:, 0], tf.int64)
    return _sparse(rows, ids, tf.strings.to_number(pairs[:, 1]), width)


def stock_ids(records: tf.Tensor, width: int) -> Any:
    """One split and to_number."""
    rows = tf.strings.split(records, ",")
    ids = tf.strings.to_number(rows.values, tf.int64)
    return _sparse(rows, ids, ids, width)


def stock_values(records: tf.Tensor, width: int) -> Any:
    """One split, to_number and padding."""
    return tf.strings.to_number(tf.strings.split(records, ",")).to_tensor(shape=[None, width])


def _densely(stock: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: tf.sparse.to_dense(stock(*arguments), validate_indices=False)


def _compare(
    name: str,
    ours: Callable[..., Any],
    stock: Callable[..., Any],
    rows: list[str],
    width: int,
    target: float | None = None,
) -> Comparison:
    records = tf.constant(rows)
    functions = [tf.function(lambda x, f=f: f(x, width), autograph=False) for f in (ours, stock)]
    found, expected = (function(records) for function in functions)
    if isinstance(expected, tf.SparseTensor):
        expected = tf.sparse.reorder(expected)
    flat = (tf.nest.flatten(result, expand_composites=True) for result in (found, expected))
    for a, b in zip(*flat, strict=True):
        np.testing.assert_array_equal(a, b)

    def timed(function: Callable[..., Any]) -> Contestant:
        def run() -> None:
            for _ in range(CALLS):
                function(records)

        return Contestant(run, CALLS * sum(map(len, rows)) / 1e6)

    return Comparison(name, "MB/s", timed(functions[0]), "tf.strings", timed(functions[1]), target)


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads. Ids come in random order, so ours includes sorting them."""
    random = np.random.default_rng(0)

    def rows(pattern: str, width: int) -> list[str]:
        return [
            ",".join(
                map(
                    pattern.format, random.choice(width, PAIRS, replace=False), random.random(PAIRS)
                )
            )
            for _ in range(int(8192 * scale))
        ]

    def id2dense(records: tf.Tensor, width: int) -> Any:
        return tfe.trans_csv_id2dense(records, width, id_as_value=True)

    pairs = "{}:{:.6f}"
    kv2sparse, kv2dense = tfe.trans_csv_kv2sparse, tfe.trans_csv_kv2dense
    yield _compare("kv2sparse", kv2sparse, stock_key_values, rows(pairs, WIDE), WIDE, target=6)
    yield _compare(
        "kv2sparse, 12-digit ids, exponents",
        kv2sparse,
        stock_key_values,
        rows("{}:{:.8e}", 10**12),
        10**12,
    )
    yield _compare("kv2dense", kv2dense, _densely(stock_key_values), rows(pairs, NARROW), NARROW)
    yield _compare("id2sparse", tfe.trans_csv_id2sparse, stock_ids, rows("{}", WIDE), WIDE)
    yield _compare("id2dense", id2dense, _densely(stock_ids), rows("{}", NARROW), NARROW)
    yield _compare("to_dense", tfe.trans_csv_to_dense, stock_values, rows("{1:.6f}", PAIRS), PAIRS)
