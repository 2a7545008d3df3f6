"""The table has 14 numbers and 26 hashed columns. As Parquet, it is a folder of files with four row
groups of 4,096 rows. A shard is one of eight, and its figure is the rows that it gets for each MB
that the process reads, so a ratio of 8 means that it reads only its share. The other rows read ten
times as many rows as their peer, with `shuffle_bytes` at 8 MiB where they shuffle, and may take
32 MB more memory, which covers the footers that are kept.
"""

from __future__ import annotations

import functools
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

import tensorflow_ext as tfe
from benchmarks.tables import BATCH, BUCKETS, HASHED, NUMBERS, criteo_text
from benchmarks.timing import Comparison, Contestant, Seconds, wanted

TITLE = "Tables in blocks"
SHARDS = 8
COLUMNS = {
    "numbers": tfe.columns.Number(range(NUMBERS), default=0),
    "ids": tfe.columns.Hashed(range(NUMBERS, NUMBERS + HASHED), BUCKETS),
}


def _write(path: Path, text: bytes, times: int) -> Path:
    if path.suffix == ".tsv":
        path.write_bytes(text * times)
        return path
    table = pyarrow.csv.read_csv(
        io.BytesIO(text),
        pyarrow.csv.ReadOptions(autogenerate_column_names=True),
        pyarrow.csv.ParseOptions(delimiter="\t"),
    )
    path.mkdir()
    for part in range(times):
        pq.write_table(table, path / f"{part}.parquet", row_group_size=BATCH)
    return path


def _count_rows(path: Path, **options: Any) -> int:
    batches = tfe.numpy.TableDataset(path, COLUMNS, BATCH, **options)
    rows = sum(len(batch["ids"]) for batch in batches)
    # What pyarrow keeps for later would hide the next run's memory.
    pa.default_memory_pool().release_unused()
    return rows


def _megabytes_read() -> float:
    return int(Path("/proc/self/io").read_text().split()[1]) / 1e6


def _share(name: str, short: Path, long: Path) -> Comparison:
    def shard(by: str) -> Contestant:
        def run() -> Seconds:
            before = _megabytes_read()
            _count_rows(long, shard=(0, SHARDS), shard_by=by)
            return Seconds(_megabytes_read() - before)  # In place of the time.

        rows = [_count_rows(long, shard=(i, SHARDS), shard_by=by) for i in range(SHARDS)]
        assert sum(rows) == 10 * _count_rows(short)
        return Contestant(run, rows[0])

    return Comparison(name, "rows/MB read", shard("block"), 'shard_by="row"', shard("row"), 6)


def _memory(name: str, short: Path, long: Path, **options: Any) -> Comparison:
    rows = _count_rows(short, **options)
    assert _count_rows(long, **options) == 10 * rows
    ours = Contestant(lambda: _count_rows(long, **options), 10 * rows / 1e6)
    peer = Contestant(lambda: _count_rows(short, **options), rows / 1e6)
    return Comparison(name, "M rows/s", ours, "a tenth of the rows", peer, extra_memory=32)


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    text = criteo_text(max(int(4 * BATCH * scale), 32))
    rows: dict[str, Callable[[str, Path, Path], Comparison]] = {
        "a block shard of {}": _share,
        "ten times the rows of {}": _memory,
        "ten times the rows of {}, shuffled": functools.partial(
            _memory, shuffle=True, shuffle_bytes=8 << 20
        ),
    }
    for kind in ("TSV", "Parquet"):
        if not wanted(*(name.format(kind) for name in rows)):
            continue
        short, long = (_write(folder / f"{times}.{kind.lower()}", text, times) for times in (8, 80))
        for name, make in rows.items():
            if wanted(name.format(kind)):
                yield make(name.format(kind), short, long)
