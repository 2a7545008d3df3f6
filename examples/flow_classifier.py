"""Trains a model that tells kinds of traffic apart by the sizes and gaps of a flow's first packets.

Give it a capture for each class, or nothing for made-up ones.
"""

from __future__ import annotations

import argparse
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import keras
import numpy as np
import tensorflow as tf
from sample_captures import TRAFFIC, write_traffic

import tensorflow_ext as tfe

PACKETS = 12
FIELDS = ["splt_direction", "splt_ps", "splt_piat_ms"]
BATCH = 64
FOLDS = 5


def features(flows: dict[str, Any]) -> tf.Tensor:
    """Returns [flows, PACKETS, 3]. It has no address or port that a model could learn by heart."""
    direction, size, gap = (tf.cast(flows[name], tf.float32) for name in FIELDS)
    columns = [1 - 2 * direction, size / 500, tf.math.log1p(tf.maximum(gap, 0)) / 3]
    return tf.stack(columns, -1) * tf.cast(size >= 0, tf.float32)[..., None]


def examples(captures: Sequence[Path], folds: range) -> tf.data.Dataset:
    """Returns `(features, label)` for some of the FOLDS shards, which split the flows by hash."""

    def labelled(label: int, fold: int) -> tf.data.Dataset:
        flows = tfe.FlowDataset(
            captures[label], 1024, first_packets=PACKETS, fields=FIELDS, shard=(fold, FOLDS)
        )
        return flows.map(features).unbatch().map(lambda row: (row, label))

    parts = [labelled(label, fold) for fold in folds for label in range(len(captures))]
    return tf.data.Dataset.sample_from_datasets(parts, seed=0).cache()


def train(captures: Sequence[Path], epochs: int = 8) -> float:
    """Returns the accuracy on the flows that were held out."""
    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.Input([PACKETS, 3]),
            keras.layers.Dense(32, "relu"),
            keras.layers.GlobalAveragePooling1D(),
            keras.layers.Dense(32, "relu"),
            keras.layers.Dense(len(captures), "softmax"),
        ]
    )
    optimizer = keras.optimizers.Adam(0.01)
    model.compile(
        optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"], jit_compile=True
    )

    def batches(folds: range) -> tuple[tf.data.Dataset, int]:
        dataset = examples(captures, folds).shuffle(10_000).batch(BATCH)
        return dataset.repeat(), sum(1 for _ in dataset)

    training, steps = batches(range(1, FOLDS))
    model.fit(training, epochs=epochs, steps_per_epoch=steps, shuffle=False, verbose=2)
    held_out, steps = batches(range(1))
    return float(model.evaluate(held_out, steps=steps, verbose=0)[1])


def main(arguments: Sequence[str] | None = None) -> None:
    """Trains, and prints the accuracy."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", nargs="*", type=Path, help="a file or folder for each class")
    captures = parser.parse_args(arguments).captures
    if len(captures) == 1:
        parser.error("a classifier needs at least two classes")
    with tempfile.TemporaryDirectory() as folder:
        if not captures:
            random = np.random.default_rng(0)
            for kind in TRAFFIC:
                captures.append(Path(folder, f"{kind}.pcap"))
                write_traffic(captures[-1], kind, 600, random)
        print(f"Accuracy on held-out flows: {train(captures):.1%}")


if __name__ == "__main__":
    main()
