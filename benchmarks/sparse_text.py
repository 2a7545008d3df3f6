"""8192 rows of 40 tokens, with six decimals and ids in random order unless the row says otherwise.
Ids are below 10⁶, or below 1000 for dense output. The peer is `tf.strings.split` and `to_number`,
which does not sort as ours does. Both run in a `tf.function`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

import tensorflow_ext as tfe
from benchmarks import limits
from benchmarks.timing import Comparison, Contestant, wanted

TITLE = "Sparse text"
PAIRS = 40
WIDE = 10**6
NARROW = 1000
# A timed run of ours has this many times the calls of the peer's.
HEAD_START = 6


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


def stock_hashed_keys(records: tf.Tensor, width: int) -> Any:
    """Two splits, a hash and to_number."""
    rows = tf.strings.split(records, ",")
    pairs = tf.reshape(tf.strings.split(rows.values, ":").values, [-1, 2])
    ids = tf.strings.to_hash_bucket_fast(pairs[:, 0], width)
    return rows.with_values(ids), rows.with_values(tf.strings.to_number(pairs[:, 1]))


def _id2dense(records: tf.Tensor, width: int) -> Any:
    return tfe.trans_csv_id2dense(records, width, id_as_value=True)


def _hashed_keys(records: tf.Tensor, width: int) -> Any:
    return tfe.parse_key_values(records, key="hash", num_buckets=width)


@dataclass(frozen=True)
class _Workload:
    name: str
    token: str
    target: float | None = None
    ours: Callable[..., Any] = tfe.trans_csv_kv2sparse
    stock: Callable[..., Any] = stock_key_values
    width: int = WIDE
    rows: int = 8192
    is_sorted: bool = False

    def lines(self, count: int) -> list[str]:
        random = np.random.default_rng(0)

        def line() -> str:
            ids = random.choice(self.width, PAIRS, replace=False).tolist()
            if self.is_sorted:
                ids.sort()
            return ",".join(map(self.token.format, ids, random.random(PAIRS).tolist()))

        return [line() for _ in range(count)]

    def compiled(self, op: Callable[..., Any]) -> Any:
        return tf.function(lambda records: op(records, self.width), autograph=False)


_PAIR = "{}:{:.6f}"
_WORKLOADS = [
    _Workload("kv2sparse", _PAIR, 15),
    _Workload("kv2sparse, 4 decimals", "{}:{:.4f}", 12),
    _Workload("kv2sparse, 9 decimals", "{}:{:.9f}", 12),
    _Workload("kv2sparse, sorted ids, 4 decimals", "{}:{:.4f}", 20, is_sorted=True),
    _Workload("kv2sparse, sorted ids, 6 decimals", _PAIR, 20, is_sorted=True),
    _Workload("kv2sparse, sorted ids, 9 decimals", "{}:{:.9f}", 16, is_sorted=True),
    _Workload("kv2sparse, batches of 32", _PAIR, 1, rows=32),
    _Workload("kv2sparse, 12-digit ids, exponents", "{}:{:.8e}", width=10**12),
    _Workload("kv2dense", _PAIR, None, tfe.trans_csv_kv2dense, _densely(stock_key_values), NARROW),
    _Workload("id2sparse", "{}", None, tfe.trans_csv_id2sparse, stock_ids),
    _Workload("id2dense", "{}", None, _id2dense, _densely(stock_ids), NARROW),
    _Workload("to_dense", "{1:.6f}", None, tfe.trans_csv_to_dense, stock_values, PAIRS),
    _Workload("parse_key_values, hashed", "k" + _PAIR, None, _hashed_keys, stock_hashed_keys),
]


def _calling(function: Any, lines: list[str], calls: int) -> Contestant:
    records = tf.constant(lines)

    def run() -> None:
        for _ in range(calls):
            function(records)

    return Contestant(run, calls * sum(map(len, lines)) / 1e6)


def _compare(workload: _Workload, scale: float) -> Comparison:
    small = workload.rows < 1000
    lines = workload.lines(workload.rows if small else max(int(workload.rows * scale), 1))
    ours, stock = workload.compiled(workload.ours), workload.compiled(workload.stock)
    found, expected = ours(tf.constant(lines)), stock(tf.constant(lines))
    if isinstance(expected, tf.SparseTensor):
        expected = tf.sparse.reorder(expected)
    flat = (tf.nest.flatten(result, expand_composites=True) for result in (found, expected))
    for a, b in zip(*flat, strict=True):
        np.testing.assert_array_equal(a, b)
    calls = max(int(100 * scale), 1) if small else 2
    size = sum(map(len, lines))
    return Comparison(
        workload.name,
        "MB/s",
        _calling(ours, lines, calls * HEAD_START),
        "tf.strings",
        _calling(stock, lines, calls),
        workload.target,
        None if small else limits.copying(size, size / 1e6),
    )


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    for workload in _WORKLOADS:
        if wanted(workload.name):
            yield _compare(workload, scale)
    name = "kv2sparse, 10x the rows"
    if wanted(name):
        first = _WORKLOADS[0]
        lines, function = first.lines(max(int(first.rows * scale), 1)), first.compiled(first.ours)
        ten_times, once = _calling(function, 10 * lines, 2), _calling(function, lines, 20)
        yield Comparison(name, "MB/s", ten_times, "ours, on a tenth", once, 10 / 11)
