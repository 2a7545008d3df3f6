"""409,600 rows of 14 integers below 3000, and 26 columns of 8 hex digits, drawn by Zipf(1.2)
from vocabularies of 10 to 10⁶ words. 12% of the cells are empty. That is 110 MB as text, and the
rates count those bytes for every format. Parquet is pyarrow's default, in row groups of 65,536.

Polars reads with a given schema, fills nulls, hashes modulo 2²⁰ and returns two C-ordered matrices.
We return the same two in batches of 4096, with TensorFlow's hash in place of Polars's.
"""

from __future__ import annotations

import gzip
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import tensorflow as tf
from isal import isal_zlib

import tensorflow_ext as tfe
from benchmarks import limits
from benchmarks.timing import Comparison, Contestant, Limit, drain, wanted

TITLE = "The click table"
BUCKETS = 2**20
NUMBERS = [f"n{i}" for i in range(14)]
WORDS = [f"w{i}" for i in range(26)]
_SCHEMA = pl.Schema(dict.fromkeys(NUMBERS, pl.Int32()) | dict.fromkeys(WORDS, pl.String()))
_COLUMNS = {
    "numbers": tfe.columns.Number(range(14), default=0),
    "ids": tfe.columns.Hashed(range(14, 40), BUCKETS),
}


def click_table(rows: int) -> pl.DataFrame:
    """Returns the table that the module's docstring describes."""
    random = np.random.default_rng(0)
    columns = {name: pl.Series(random.integers(0, 3000, rows, np.int32)) for name in NUMBERS}
    for name, size in zip(WORDS, np.geomspace(10, 10**6, len(WORDS)).astype(int), strict=True):
        words = pl.Series(np.frombuffer(random.bytes(4 * size).hex().encode(), "S8"))
        columns[name] = words.cast(pl.String).gather((random.zipf(1.2, rows) - 1) % size)
    for column in columns.values():
        column.scatter(np.flatnonzero(random.random(rows) < 0.12), None)
    return pl.DataFrame(columns)


def _load(path: Path) -> pl.DataFrame:
    if path.suffix == ".parquet":
        return pl.read_parquet(path)
    return pl.read_csv(path, separator="\t", has_header=False, schema=_SCHEMA)


def _with_polars(path: Path) -> tuple[Any, Any]:
    table = _load(path)
    numbers = table.select(pl.col(NUMBERS).fill_null(0).cast(pl.Float32))
    ids = table.select((pl.col(WORDS).fill_null("").hash() % BUCKETS).cast(pl.Int64))
    return numbers.to_numpy(order="c"), ids.to_numpy(order="c")


def _check(dataset: tf.data.Dataset, path: Path, shuffled: bool) -> None:
    """Compares every cell with Polars's reading, hashed by TensorFlow."""
    table = _load(path)
    words = (table[name].fill_null("").to_list() for name in WORDS)
    hashes = (tf.strings.to_hash_bucket_fast(column, BUCKETS) for column in words)
    expected = np.column_stack([_with_polars(path)[0], *hashes])
    found = np.vstack([np.hstack([batch["numbers"], batch["ids"]]) for batch in dataset])
    if shuffled:
        found, expected = (rows[np.lexsort(rows.T[:8])] for rows in (found, expected))
    assert np.array_equal(found, expected)


def _inflate(stored: bytes) -> None:
    """Throws the text away in pieces that stay in the cache, which is the peer's best case."""
    inflater, step = isal_zlib.decompressobj(31), 64 << 10
    for start in range(0, len(stored), step):
        inflater.decompress(memoryview(stored)[start : start + step])
    assert inflater.eof


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    table = click_table(max(int(409_600 * scale), 32))
    tsv, packed, parquet = (folder / f"clicks.{end}" for end in ("tsv", "tsv.gz", "parquet"))
    table.write_csv(tsv, separator="\t", include_header=False)
    pq.write_table(table.to_arrow(), parquet, row_group_size=65_536)
    size = tsv.stat().st_size / 1e6

    @cache
    def ours(path: Path, shuffle: bool = False) -> Contestant:
        if path is packed:
            packed.write_bytes(gzip.compress(tsv.read_bytes(), 6))
        dataset = tfe.TableDataset(path, _COLUMNS, 4096, shuffle=shuffle)
        _check(dataset, path, shuffle)
        return Contestant(partial(drain, dataset), size)

    def polars(name: str, path: Path, target: float, shuffle: bool = False) -> Comparison:
        peer = Contestant(partial(_with_polars, path), size)
        limit = limits.reading(path, size) if path is tsv else None
        if path is parquet:
            decode = partial(pq.read_table, path, read_dictionary=WORDS)
            limit = Limit("pyarrow's decoding", Contestant(decode, size))
        return Comparison(name, "MB/s", ours(path, shuffle), "Polars", peer, target, limit)

    def inflating(name: str) -> Comparison:
        side = ours(packed, False)
        peer = Contestant(partial(_inflate, packed.read_bytes()), size)
        return Comparison(name, "MB/s", side, "ISA-L's inflate alone", peer, 0.8)

    rows: dict[str, Callable[[str], Comparison]] = {
        "click table, TSV": partial(polars, path=tsv, target=4.5),
        "click table, TSV, shuffled": partial(polars, path=tsv, target=2, shuffle=True),
        "click table, gzip": partial(polars, path=packed, target=1.8),
        "click table, gzip, beside inflating": inflating,
        "click table, Parquet": partial(polars, path=parquet, target=1),
    }
    yield from (make(name) for name, make in rows.items() if wanted(name))
