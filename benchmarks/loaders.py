"""Small records reach PyTorch as shuffled batches of 256 tensors, with no worker processes.

The records hold native lists, which is all that the peers parse. The `tfrecord` package shuffles in
a buffer of 1,024 and is batched by a `DataLoader`. Grain reads an uncompressed ArrayRecord file in
random order without threads, which is its quickest, and parses each record with protobuf.
Each peer is measured if it is installed.
"""

from __future__ import annotations

import importlib.util
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
import torch
from torch.utils.data import DataLoader

import tensorflow_ext as tfe
from benchmarks.timing import Comparison, Contestant, Seconds, drain, wanted

TITLE = "PyTorch"
_NAME = "to_torch()"
_BATCH = 256
_FLOATS = [f"dense{k}" for k in range(6)]
_KINDS = dict.fromkeys(_FLOATS, "float") | {"ids": "int", "label": "int"}


def _records(count: int) -> list[bytes]:
    random, records = np.random.default_rng(0), []
    for i in range(count):
        example = tf.train.Example()
        features = example.features.feature
        for key in _FLOATS:
            features[key].float_list.value.extend(random.random(16).tolist())
        features["ids"].int64_list.value.extend(random.integers(0, 10**6, 20).tolist())
        features["label"].int64_list.value.append(i)
        records.append(example.SerializeToString())
    return records


def _write(path: Path, records: list[bytes]) -> str:
    with tf.io.TFRecordWriter(str(path)) as writer:
        for record in records:
            writer.write(record)
    return str(path)


def _ours(path: Path, records: list[bytes]) -> Any:
    source = tfe.numpy.RecordDataset(_write(path, records), _BATCH, shuffle=True)
    return DataLoader(source.to_torch(), batch_size=None)


# Its protobuf definitions clash with TensorFlow's, so it runs in another process, and times itself.
_TFRECORD = f"""
import sys, time, torch
from tfrecord.torch.dataset import TFRecordDataset
source = TFRecordDataset(sys.argv[1], None, {_KINDS}, shuffle_queue_size=1024)
for _ in range(2):
    start = time.perf_counter()
    batches = list(torch.utils.data.DataLoader(source, batch_size={_BATCH}))
print(time.perf_counter() - start)
torch.save(batches, sys.argv[1] + ".pt")
"""

# A peer's batches, and a way to time a pass.
_Peer = tuple[Iterable[Any], Callable[[], object]]


def _tfrecord(path: Path, records: list[bytes]) -> _Peer:
    command = [sys.executable, "-c", _TFRECORD, _write(path, records)]

    def run() -> Seconds:
        return Seconds(float(subprocess.run(command, capture_output=True, check=True).stdout))

    run()
    return torch.load(f"{path}.pt"), run


def _grain(path: Path, records: list[bytes]) -> _Peer:
    import grain
    from array_record.python.array_record_module import ArrayRecordWriter

    writer = ArrayRecordWriter(str(path), "group_size:1,uncompressed")
    for record in records:
        writer.write(record)
    writer.close()

    def parse(record: bytes) -> dict[str, Any]:
        found = tf.train.Example.FromString(record).features.feature
        floats = {key: np.array(found[key].float_list.value, np.float32) for key in _FLOATS}
        return floats | {key: np.array(found[key].int64_list.value) for key in ("ids", "label")}

    source = grain.MapDataset.source(grain.sources.ArrayRecordDataSource(str(path)))
    batches = source.shuffle(0).map(parse).batch(_BATCH)
    tensors = batches.map(lambda batch: {key: torch.from_numpy(x) for key, x in batch.items()})
    loader = tensors.to_iter_dataset(grain.ReadOptions(0, 0))
    return loader, partial(drain, loader)


def _in_order(loader: Iterable[Any]) -> Any:
    """Returns a matrix with a row for each record, sorted by label."""
    rows = np.vstack([np.column_stack([batch[key].numpy() for key in _KINDS]) for batch in loader])
    return rows[np.argsort(rows[:, -1])]


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields a row for each peer."""
    if not wanted(_NAME):
        return
    records = _records(max(int(60_000 * scale), 12))
    few, loader = records[: len(records) // 12], _ours(folder / "ours", records)
    ours = Contestant(partial(drain, loader), len(records) / 1e3)
    for name, make in {"tfrecord": _tfrecord, "Grain": _grain}.items():
        if importlib.util.find_spec(name.lower()):
            theirs, run = make(folder / name, few)
            assert np.array_equal(_in_order(theirs), _in_order(loader)[: len(few)])
            peer = Contestant(run, len(few) / 1e3)
            yield Comparison(_NAME, "k records/s", ours, name, peer)
