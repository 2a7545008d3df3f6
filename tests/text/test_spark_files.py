"""The folders in from_spark were written by Spark 4.1, the second with `writeLegacyFormat`."""

from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

import tensorflow_ext as tfe
from sides import read_on_both_sides

C = tfe.columns
SPECS = {
    "id": C.Number("id", "int64"),
    "day": C.Number("day", "int32", default=-1),
    "city": C.Text("city"),
    "price": C.Text("price"),
    "seen": C.Timestamp("seen", unit="ms"),
    "born": C.Text("born"),
    "clicked": C.Bool("clicked", default=False),
    "age": C.Number("user.age", default=0),
    "embedding": C.Number("embedding"),
    "weights": C.KeyValues("weights", 8, layout="dense"),
    "tags": C.Keys("tags", vocabulary=["red", "a,b"]),
}


@pytest.mark.parametrize("folder", ["standard", "legacy"])
def test_a_folder_that_spark_wrote_gives_its_values(folder):
    path = Path(__file__).parent / "from_spark" / folder
    [batch], _ = read_on_both_sides("TableDataset", path, SPECS, 9)
    tags, _ = batch.pop("tags")
    assert (len(set(tags.values)), tags.row_splits.tolist()) == (2, [0, 0, 2, 2])
    # Spark stores these as INT96, which can hold years that 64 bits of nanoseconds cannot.
    assert batch.pop("seen").astype("datetime64[ms]").tolist() == [
        datetime(9999, 12, 31, 23, 59, 59),
        datetime(2026, 3, 4, 5, 6, 7, 500000),
        datetime(1969, 12, 31, 23, 59, 59),
    ]
    assert {name: np.asarray(values).tolist() for name, values in batch.items()} == {
        "id": [1, 0, 2],
        "day": [3, 3, -1],
        "city": [b"", b"Lyon", "Zürich".encode()],
        "price": [b"", b"12.50", b"-0.01"],
        "born": [b"", b"2026-03-04", b"1969-12-31"],
        "clicked": [False, True, False],
        "age": [0, 31, 0],
        "embedding": [[2, 4], [0.5, 1], [8, 16]],
        "weights": [[0] * 8, [0, 0.25, 0, 0, 0, 0, 0, 2], [0] * 8],
    }
