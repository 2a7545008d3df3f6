"""Trains a Keras model on a table of sparse features, from the file to the embeddings in one pass.

The table has the shape of the sample in the manual of Alibaba's PAI: six columns split by `;`, of
which one holds id:value pairs and four hold lists of ids. Here the first column is the label.

    python examples/sparse_table.py [TABLE...]

Without a table, it makes one whose label depends on both kinds of feature.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

import tensorflow_ext as tfe

DENSE_WIDTH = 1322
ID_WIDTHS = (30_185_604, 43_239_874, 5_758_226, 41_900_998)
BUCKETS = 10_007
BATCH_SIZE = 128


def write_table(path: Path, rows: int) -> None:
    """Writes random rows. The last has a label and no feature at all."""
    random = np.random.default_rng(0)
    vocabularies = [np.append(random.integers(0, width, 39), width - 1) for width in ID_WIDTHS]
    effects = random.normal(size=(len(ID_WIDTHS), 40))
    with path.open("w") as file:
        for _ in range(rows - 1):
            places = np.append(0, random.choice(np.arange(1, DENSE_WIDTH), 7, replace=False))
            values = random.normal(size=8)
            picks = [random.choice(40, random.integers(0, 4), replace=False) for _ in ID_WIDTHS]
            score = values[0] + sum(effects[i, pick].sum() for i, pick in enumerate(picks))
            pairs = ",".join(map("{}:{:.3f}".format, places, values))
            lists = [",".join(map(str, vocabularies[i][pick])) for i, pick in enumerate(picks)]
            print(int(score > 0), pairs, *lists, sep=";", file=file)
        print("0;;;;;", file=file)


def read_table(paths: Sequence[Path]) -> tf.data.Dataset:
    """Returns batches of a dense matrix and four sparse ones, with the labels."""
    columns: dict[str, tfe.columns.Column] = {
        "label": tfe.columns.Number(0, default=1.0),
        "pairs": tfe.columns.KeyValues(1, DENSE_WIDTH, layout="dense"),
    }
    for i, width in enumerate(ID_WIDTHS):
        columns[f"ids{i}"] = tfe.columns.Ids(2 + i, width)
    return tfe.TableDataset(paths, columns, BATCH_SIZE, delimiter=";", label="label")


class HashedEmbedding(keras.layers.Layer):
    """Sums the vectors of each row's ids, which are folded into a small table."""

    def __init__(self) -> None:
        super().__init__()
        self.table = self.add_weight(shape=(BUCKETS, 8), initializer="uniform")

    def call(self, ids: tf.SparseTensor) -> Any:
        """Returns `[batch, 8]`. The plain lookup would drop empty rows at the end of a batch."""
        buckets = ids.with_values(ids.values % BUCKETS)
        return tf.nn.safe_embedding_lookup_sparse(self.table.value, buckets, combiner="sum")

    def compute_output_shape(self, shape: Any) -> Any:
        """Spares Keras a trial call."""
        return shape[0], 8


def build_model() -> Any:
    """Returns the compiled classifier."""
    inputs = {"pairs": keras.Input([DENSE_WIDTH], name="pairs")}
    parts = [keras.layers.Dense(8)(inputs["pairs"])]
    for i, width in enumerate(ID_WIDTHS):
        inputs[f"ids{i}"] = keras.Input([width], dtype="int64", sparse=True, name=f"ids{i}")
        parts.append(HashedEmbedding()(inputs[f"ids{i}"]))
    output = keras.layers.Dense(1, "sigmoid")(keras.layers.Concatenate()(parts))
    model = keras.Model(inputs, output)
    # On a GPU, Keras would compile with XLA, which has no kernels for the sparse lookup's ops and
    # would recompile for each new number of ids.
    model.compile(
        keras.optimizers.Adam(0.02), "binary_crossentropy", metrics=["accuracy"], jit_compile=False
    )
    return model


def main(arguments: Sequence[str] | None = None) -> None:
    """Trains, and predicts for the last batch."""
    parser = argparse.ArgumentParser(description="Trains a model on a table of sparse features.")
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--epochs", type=int, default=3)
    options = parser.parse_args(arguments)
    keras.utils.set_random_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        if not options.tables:
            options.tables = [Path(folder, "table.csv")]
            write_table(options.tables[0], 24 * BATCH_SIZE)
        dataset = read_table(options.tables)
        # The number of batches of a text file is known only once it has been read.
        steps = 0
        for batch in dataset:
            steps, (features, labels) = steps + 1, batch
        model = build_model()
        model.fit(
            dataset.repeat(), epochs=options.epochs, steps_per_epoch=steps, shuffle=False, verbose=2
        )
    print(f"The last batch has {len(labels)} rows and {len(model(features))} predictions.")


if __name__ == "__main__":
    main()
