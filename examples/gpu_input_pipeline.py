"""Feeds a compiled training step on the GPU, and reports the share of time spent waiting for input.

Without a GPU the step runs on the CPU, where it competes with the input pipeline for cores.
"""

from __future__ import annotations

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import keras
import numpy as np
import tensorflow as tf

import tensorflow_ext as tfe

SHAPE = (32, 32, 3)
CLASSES = 10
BATCH = 256
Step = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]


def noisy_images(count: int) -> Iterator[dict[str, Any]]:
    """Yields samples in which each class has its own pattern."""
    random = np.random.default_rng(0)
    patterns = random.integers(0, 64, (CLASSES, *SHAPE), np.uint8)
    for label in random.integers(0, CLASSES, count).tolist():
        yield {"image": patterns[label] + random.integers(0, 192, SHAPE, np.uint8), "label": label}


def our_pipeline(folder: Path) -> tf.data.Dataset:
    """Every batch has the same shape, so XLA compiles once."""
    records = tfe.RecordDataset(
        folder, BATCH, label="label", shuffle=True, epochs=None, drop_remainder=True
    )
    return records.map(lambda features, label: (features["image"], label))


def stock_pipeline(folder: Path) -> tf.data.Dataset:
    """The same files through TensorFlow's own ops, for comparison."""
    features = {
        "image": tf.io.FixedLenFeature([], tf.string),
        "label": tf.io.FixedLenFeature([], tf.int64),
    }

    def parse(record: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        sample = tf.io.parse_single_example(record, features)
        image = tf.io.parse_tensor(sample["image"], tf.uint8)
        return tf.ensure_shape(image, SHAPE), sample["label"]

    records = tf.data.TFRecordDataset(sorted(map(str, folder.glob("*.tfrecord"))))
    samples = records.repeat().shuffle(4096).map(parse, num_parallel_calls=tf.data.AUTOTUNE)
    return samples.batch(BATCH, drop_remainder=True)


def training_step() -> Step:
    """Returns a step that trains a new model, and gives the loss."""
    layers = keras.layers
    # Pixels cross to the device as bytes, a quarter of the size, and become floats there.
    scaling = [keras.Input(SHAPE, dtype="uint8"), layers.Rescaling(1 / 128, -1), layers.Flatten()]
    model = keras.Sequential([*scaling, layers.Dense(32, "relu"), layers.Dense(CLASSES)])
    optimizer = keras.optimizers.SGD(0.05)
    optimizer.build(model.trainable_weights)

    @tf.function(jit_compile=True)
    def step(images: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, model(images))
            loss = tf.reduce_mean(losses)
        optimizer.apply(tape.gradient(loss, model.trainable_weights))
        return loss

    return step  # type: ignore[no-any-return]


def measure(dataset: tf.data.Dataset, step: Step, steps: int) -> tuple[float, float, float]:
    """Returns the share of time spent waiting for input, examples a second, and the last loss."""
    batches = iter(dataset)
    for _ in range(5):  # Compiles, and fills the buffers.
        step(*next(batches))
    waiting, start = 0.0, time.perf_counter()
    for _ in range(steps):
        asked = time.perf_counter()
        batch = next(batches)
        waiting += time.perf_counter() - asked
        # A GPU works asynchronously. Reading the loss waits for it, so that time spent in next()
        # is time in which it has nothing to do.
        loss = float(step(*batch))
    elapsed = time.perf_counter() - start
    return waiting / elapsed, steps * BATCH / elapsed, loss


def main(arguments: list[str] | None = None) -> None:
    """Trains from both pipelines."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--examples", type=int, default=20_000)
    options = parser.parse_args(arguments)
    if options.steps < 1 or options.examples < BATCH:
        parser.error(f"it takes at least one step and {BATCH} examples")
    device = "/GPU:0" if tf.config.list_physical_devices("GPU") else "/CPU:0"
    print(f"Training on {device}")
    with tempfile.TemporaryDirectory() as folder:
        tfe.write_records(folder, noisy_images(options.examples), progress=False)
        for name, pipeline in {"RecordDataset": our_pipeline, "stock ops": stock_pipeline}.items():
            keras.utils.set_random_seed(0)
            # This must come last: whatever follows it would run on the device.
            dataset = pipeline(Path(folder)).apply(
                tf.data.experimental.prefetch_to_device(device, buffer_size=2)
            )
            share, rate, loss = measure(dataset, training_step(), options.steps)
            print(
                f"{name:14}{share:6.1%} waiting for input{rate:10,.0f} examples/s  loss {loss:.3f}"
            )


if __name__ == "__main__":
    main()
