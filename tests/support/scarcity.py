"""Reads with too little memory or too few descriptors, and prints how each attempt ended.

Run as `scarcity.py FOLDER`. The limits hold for a whole process, and a crash must not take the
tests with it.
"""

import contextlib
import gzip
import json
import os
import resource
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

import tensorflow_ext as tfe
from image_builders import shade, write_tree
from source_table import KINDS, Source

MEGABYTE = 10**6
SIDES = {"tf": tfe, "numpy": tfe.numpy}


@contextlib.contextmanager
def limited(kind, limit):
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, before)


def spare_memory(size):
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    return limited(resource.RLIMIT_AS, used + size)


def no_descriptors():
    return limited(resource.RLIMIT_NOFILE, 0)


def outcome(count, limit):
    """Returns the number of rows, or the error."""
    try:
        with limit:
            return count()
    except (tf.errors.OpError, MemoryError, OSError) as error:
        return f"{type(error).__name__}: {error}"


def big_batches(folder):
    """Yields datasets of one batch of 100 MB of strings, and its number of rows."""
    for rows in (500, 50_000):
        text = "x" * (100 * MEGABYTE // rows)
        records, table = folder / f"{rows}", folder / f"{rows}.csv"
        tfe.write_records(records, ({"s": text} for _ in range(rows)))
        table.write_text("s\n" + f"{text}\n" * rows)
        columns = {"s": tfe.columns.Text("s")}
        for name, side in SIDES.items():
            yield f"{name} records of {rows}", side.RecordDataset(records, rows), rows
            yield (
                f"{name} table of {rows}",
                side.TableDataset(table, columns, rows, on_error="skip"),
                rows,
            )


def without_memory(folder):
    for name, dataset, rows in big_batches(folder):
        for spare in (40, 130, 220):
            # TensorFlow itself aborts if it cannot start a thread, as it does for a new iterator.
            batches = (np.shape(batch["s"])[0] for batch in iter(dataset))
            found = outcome(lambda: sum(batches), spare_memory(spare * MEGABYTE))  # noqa: B023
            yield f"{name} with {spare} MB", "whole" if found == rows else found


def without_descriptors(folder):
    datasets = {}
    for name, kind in KINDS.items():
        source = Source(kind, folder / name)
        files = [source.write("a", range(5)), source.write("b", range(5, 9), gzip.compress)]
        dataset = source.dataset(files, 2, on_error="skip")
        datasets[f"tf {name}"] = dataset
        datasets[f"numpy {name}"] = plain = object.__new__(tfe.numpy.PcapDataset)
        plain._open(dataset._request.changed())
    write_tree(folder, {f"images/a/{i}.png": shade(i) for i in range(200)})
    datasets["images"] = tfe.images.ImageFolder(folder / "images").dataset(on_error="skip")
    for name, dataset in datasets.items():
        assert list(dataset)
        iterator = iter(dataset)
        if name == "images":  # TensorFlow itself aborts if a parallel map starts without any.
            next(iterator)
        yield name, outcome(lambda: len(list(iterator)), no_descriptors())  # noqa: B023
    pattern = os.fspath(folder / "capt*" / "*")
    yield "pattern", outcome(lambda: len(list(tfe.numpy.PcapDataset(pattern))), no_descriptors())


if __name__ == "__main__":
    tf.config.threading.set_intra_op_parallelism_threads(4)
    tf.config.threading.set_inter_op_parallelism_threads(4)
    found = {
        attempts.__name__: dict(attempts(Path(sys.argv[1])))
        for attempts in (without_descriptors, without_memory)
    }
    print(json.dumps(found, indent=1))
