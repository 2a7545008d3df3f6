"""Trains a small network on Fashion-MNIST, and prints its accuracy on the test split.

apt-get install dataset-fashion-mnist
python -m examples.fashion_mnist
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

import keras

import tensorflow_ext as tfe
from tensorflow_ext.errors import describe

DEBIAN_FOLDER = "/usr/share/datasets/fashion-mnist"
BATCH_SIZE = 128


def accuracy(source: tfe.DataSource, epochs: int) -> float:
    """Trains on most of `source.train`, validates on the rest, and evaluates on `source.test`."""
    keras.utils.set_random_seed(0)
    source = source.hold_out(0.1).preprocess(keras.layers.Normalization())
    model = keras.Sequential(
        [
            keras.Input((28, 28, 1)),
            keras.layers.Flatten(),
            keras.layers.Dense(256, activation="relu"),
            keras.layers.Dense(10, activation="softmax"),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"], jit_compile=True)
    model.fit(
        # With one shape, XLA compiles once.
        tfe.samplers.shuffled(source.train, BATCH_SIZE, drop_remainder=True),
        validation_data=tfe.samplers.sequential(source.valid, 1000),
        epochs=epochs,
        shuffle=False,
        verbose=2,
    )
    return float(model.evaluate(tfe.samplers.sequential(source.test, 1000), verbose=0)[1])


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 2 if the files are missing or unusable."""
    parser = argparse.ArgumentParser(description="Trains a small network on Fashion-MNIST.")
    parser.add_argument("folder", nargs="?", help=f"the files' folder (default: {DEBIAN_FOLDER})")
    parser.add_argument("--download", action="store_true", help="fetch the files if missing")
    parser.add_argument("--epochs", type=int, default=5)
    options = parser.parse_args(arguments)
    folder = options.folder or (None if options.download else DEBIAN_FOLDER)
    try:
        source = tfe.datasets.load("fashion_mnist", folder, download=options.download)
    except (OSError, tfe.DataError) as error:
        print(describe(error), file=sys.stderr)
        return 2
    print(f"test accuracy: {accuracy(source, options.epochs):.1%}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
