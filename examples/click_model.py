"""Goes from Parquet logs to a SavedModel that predicts clicks for raw CSV lines.

    python examples/click_model.py train MODEL [--logs FOLDER]
    python examples/click_model.py serve MODEL < lines.csv

`train` describes the logs, makes vocabularies and scales from that, holds a fifth of the users out,
and trains on shuffled rows. Without logs it makes some. `serve` needs only the saved model, and
takes lines with the cells of `HEADER`. The same specs read the logs and the lines.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import tensorflow as tf

import tensorflow_ext as tfe
from tensorflow_ext import columns

HEADER = ("time", "site", "item", "price", "history")
HISTORY = 5
BATCH_SIZE = 256
TRAINING, VALIDATION = (0, 0.8), (0.8, 1)


def write_logs(folder: Path, days: int = 4, rows: int = 4000) -> None:
    """Writes a file for each day, in which clicks depend on every feature."""
    random = np.random.default_rng(0)
    of_site, of_item, of_seen = random.normal(size=(3, 50))
    for day in range(days):
        site, item = random.integers(8, size=rows), random.integers(50, size=rows)
        seconds, price = random.integers(86400, size=rows), random.gamma(4, 5, rows).round(2)
        seen = [random.integers(50, size=count) for count in random.integers(7, size=rows)]
        score = of_site[site] + of_item[item] - (price - 20) / 10 + np.sin(seconds / 13751)
        score += [of_seen[items[-HISTORY:]].sum() for items in seen]
        table = {
            "user": random.integers(1000, size=rows),
            "time": np.datetime64("2026-03-01", "s") + day * 86400 + seconds,
            "site": [f"site{i}.example" for i in site],
            "item": [f"item{i}" for i in item],
            "price": pa.array(price, mask=random.random(rows) < 0.05),
            "history": [[f"item{i}" for i in items] for items in seen],
            "clicked": score > random.logistic(scale=0.5, size=rows),
        }
        # Logs are often sorted in a way that would spoil training without a shuffle.
        pq.write_table(pa.table(table).sort_by("clicked"), folder / f"day{day}.parquet")


def build_model(sizes: Mapping[str, int], price: tfe.ColumnSummary) -> Any:
    """Returns a logistic regression, with a weight for each word and each hour of the day."""
    inputs = {name: keras.Input([], dtype="int64", name=name) for name in ("time", "site", "item")}
    inputs["price"] = keras.Input([], name="price")
    inputs["history"] = keras.Input([HISTORY], dtype="int64", name="history")

    def weights(ids: Any, size: int) -> Any:
        return keras.layers.Embedding(size, 1)(ids)

    scale = keras.layers.Normalization(axis=None, mean=price.mean, variance=price.variance)
    terms = [
        weights(inputs["time"] // 3600 % 24, 24),
        # There is one more id for unknown words, and in a history one for its padding, -1.
        weights(inputs["site"], sizes["site"] + 1),
        weights(inputs["item"], sizes["item"] + 1),
        keras.ops.sum(weights(inputs["history"] + 1, sizes["history"] + 2), axis=1),
        keras.layers.Dense(1)(scale(keras.ops.expand_dims(inputs["price"], 1))),
    ]
    model = keras.Model(inputs, keras.ops.sigmoid(keras.layers.Add()(terms))[:, 0])
    metrics = [keras.metrics.AUC(name="auc")]
    model.compile(keras.optimizers.Adam(0.05), "binary_crossentropy", metrics=metrics)
    return model


def train(logs: Path, path: Path, epochs: int) -> tuple[Any, dict[str, columns.Column]]:
    """Saves a model of raw lines, and returns the Keras model and the specs of its inputs."""
    # Nothing is learnt from the users that are held out, not even a word or a mean.
    summary = tfe.describe_table(logs, subset=TRAINING, subset_by="user")
    print(summary)
    words = {name: summary[name].vocabulary(min_count=5) for name in ("site", "item", "history")}
    features: dict[str, columns.Column] = {
        "time": columns.Timestamp("time"),
        "site": columns.Category("site", words["site"]),
        "item": columns.Category("item", words["item"]),
        "price": columns.Number("price", default=summary["price"].mean),
        "history": columns.Keys(
            "history", vocabulary=words["history"], max_length=HISTORY, weights=False
        ),
    }

    def read(**options: Any) -> tf.data.Dataset:
        specs = features | {"clicked": columns.Bool("clicked")}
        return tfe.TableDataset(
            logs, specs, BATCH_SIZE, label="clicked", subset_by="user", **options
        )

    model = build_model({name: len(known) for name, known in words.items()}, summary["price"])
    model.fit(
        read(subset=TRAINING, shuffle=True, epochs=None),
        epochs=epochs,
        steps_per_epoch=max(summary["clicked"].count // BATCH_SIZE, 1),
        shuffle=False,
        verbose=2,
    )
    held_out = keras.metrics.AUC()
    for batch, clicked in read(subset=VALIDATION):
        held_out.update_state(clicked, model.predict_on_batch(batch))
    print(f"AUC for users that were held out: {float(held_out.result()):.3f}")

    archive = keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint(
        "serve",
        lambda lines: model(tfe.parse_rows(lines, features, header=HEADER)),
        input_signature=[tf.TensorSpec([None], tf.string, "lines")],
    )
    archive.write_out(str(path), verbose=False)
    return model, features


def serve(path: Path) -> None:
    """Prints the chance of a click for each line of standard input."""
    tfe.load_ops()
    model = tf.saved_model.load(path)
    for chance in model.serve(tf.constant(sys.stdin.buffer.readlines(), tf.string)).numpy():
        print(chance)


def main(arguments: Sequence[str] | None = None) -> None:
    """Trains or serves."""
    parser = argparse.ArgumentParser(description="Trains or serves a model of clicks.")
    parser.add_argument("command", choices=["train", "serve"])
    parser.add_argument("model", type=Path)
    parser.add_argument("--logs", type=Path)
    parser.add_argument("--epochs", type=int, default=3)
    options = parser.parse_args(arguments)
    if options.command == "serve":
        serve(options.model)
        return
    keras.utils.set_random_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        if options.logs is None:
            write_logs(Path(folder))
        train(options.logs or Path(folder), options.model, options.epochs)


if __name__ == "__main__":
    main()
