"""Trains a model that tells kinds of traffic apart by the first packets of each flow.

Give it a folder with a subfolder or a capture for each class, or nothing for made-up captures. It
holds a fifth of the flows out, and draws their confusion matrix.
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
from matplotlib.figure import Figure
from sample_captures import TRAFFIC, write_traffic

import tensorflow_ext as tfe

PACKETS = 12
HEADER_BYTES = 40
TIMING = ["splt_direction", "splt_ps", "splt_piat_ms"]
# What would let the model learn the hosts by heart.
MASK = ["ip", "ports", "checksums", "sequence", "tcp_timestamps", "ip_id"]


def features(flows: dict[str, Any]) -> tf.Tensor:
    """Returns each packet's direction, size, gap and masked headers, with zeros for padding."""
    direction, size, gap = (tf.cast(flows[name], tf.float32) for name in TIMING)
    timing = tf.stack([1 - 2 * direction, size / 500, tf.math.log1p(tf.maximum(gap, 0)) / 3], -1)
    headers = tf.cast(flows["first_headers"], tf.float32) / 255
    return tf.concat([timing, headers], -1) * tf.cast(size >= 0, tf.float32)[..., None]


def load(captures: Sequence[Path], subset: tuple[float, float]) -> tuple[Any, Any, list[str]]:
    """Returns the features, labels and class names of a share of the flows."""
    has_folders = any(path.is_dir() for each in captures for path in each.glob("[!.]*"))
    by_folder = has_folders or (len(captures) > 1 and all(each.is_dir() for each in captures))
    flows = tfe.FlowDataset(
        captures,
        4096,
        labels="directory" if by_folder else "file",
        label="label",
        subset=subset,
        fields=[*TIMING, "first_headers"],
        first_packets=PACKETS,
        first_headers=HEADER_BYTES,
        mask=MASK,
        per_file=True,
    )
    names = flows.class_names or []
    batches = [(features(batch), labels) for batch, labels in flows]
    if len(names) < 2 or not batches:
        raise SystemExit(f"A classifier needs two classes and some flows; the classes are {names}.")
    inputs, labels = map(np.concatenate, zip(*batches, strict=True))
    return inputs, labels, names


def train(inputs: Any, labels: Any, classes: int) -> keras.Model:
    """Returns a small model that looks at each packet and then at their mean."""
    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.Input(inputs.shape[1:]),
            keras.layers.Dense(32, "relu"),
            keras.layers.GlobalAveragePooling1D(),
            keras.layers.Dense(32, "relu"),
            keras.layers.Dense(classes, "softmax"),
        ]
    )
    model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy")
    model.fit(inputs, labels, batch_size=64, epochs=8, verbose=2)
    return model


def draw(matrix: Any, names: list[str], path: Path) -> None:
    """Saves a picture with the count in each cell, shaded by its share of the true class."""
    side = 3 + len(names) / 2
    figure = Figure((side, side), layout="constrained")
    axes = figure.subplots()
    shares = matrix / np.maximum(matrix.sum(1, keepdims=True), 1)
    axes.imshow(shares, "Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(matrix):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(xlabel="Predicted", ylabel="True", title="Held-out flows")
    figure.savefig(path)


def main(arguments: Sequence[str] | None = None) -> None:
    """Trains, prints the accuracy, and draws the confusion matrix."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "captures", nargs="*", type=Path, help="one folder, or a path for each class"
    )
    parser.add_argument("--output", type=Path, default=Path("confusion.png"), help="the picture")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        if not options.captures:
            random = np.random.default_rng(0)
            for kind in TRAFFIC:
                write_traffic(Path(folder, f"{kind}.pcap"), kind, 600, random)
        captures = options.captures or [Path(folder)]
        inputs, labels, names = load(captures, (0, 0.8))
        held_out, truth, _ = load(captures, (0.8, 1))
    predicted = train(inputs, labels, len(names)).predict(held_out, 4096, verbose=0).argmax(1)
    draw(tf.math.confusion_matrix(truth, predicted, len(names)).numpy(), names, options.output)
    print(f"Accuracy on held-out flows: {np.mean(predicted == truth):.1%}")
    print(f"The confusion matrix is in {options.output}")


if __name__ == "__main__":
    main()
