"""Trains a small Keras model from a capture, from sparse text and from records.

With a file name, it reads that capture and reports the speed.
"""

from __future__ import annotations

import argparse
import os
import struct
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import keras
import numpy as np
import numpy.typing as npt
import tensorflow as tf

import tensorflow_ext as tfe
from tensorflow_ext._src.cli import main as cli

CLASSES = 3
BATCH = 128
Classes = npt.NDArray[np.int64]


@dataclass(frozen=True)
class Task:
    """One kind of input. `write` stores a sample of each class in `kinds` under its label."""

    unit: str
    write: Callable[[Path, np.random.Generator, Classes, Classes], None]
    read: Callable[[Path], tf.data.Dataset]
    model: Callable[[], keras.Model]


def write_capture(path: Path, random: np.random.Generator, kinds: Classes, labels: Classes) -> None:
    """Writes voice-like, web-like and lookup-like UDP. The source address carries the label."""
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1))
        for i, (kind, label) in enumerate(zip(kinds, labels, strict=True)):
            smallest, largest, low, high = [
                (100, 300, 0, 256),
                (80, 1400, 32, 127),
                (30, 160, 0, 64),
            ][kind]
            payload = random.integers(low, high, random.integers(smallest, largest), np.uint8)
            ethernet = bytes(12) + b"\x08\x00"
            ip = struct.pack(">BBHIBBH", 0x45, 0, 28 + payload.size, 0, 64, 17, 0)
            ip += bytes([192, 0, 2, label, 198, 51, 100, 1])
            udp = struct.pack(">HHHH", *random.integers(1024, 65536, 2), 8 + payload.size, 0)
            packet = ethernet + ip + udp + payload.tobytes()
            file.write(struct.pack("<IIII", 1_700_000_000, i, len(packet), len(packet)) + packet)


def read_capture(path: Path) -> tf.data.Dataset:
    """The sorted first bytes of the payload are the features."""

    def features(packets: dict[str, Any]) -> tuple[tf.Tensor, tf.Tensor]:
        front = packets["bytes"].to_tensor(shape=[None, 72])
        return tf.sort(tf.cast(front[:, 42:], tf.float32)) / 64 - 2, front[:, 29]

    return tfe.PcapDataset(path, BATCH, fields=["bytes"]).map(features)


def write_text(path: Path, random: np.random.Generator, kinds: Classes, labels: Classes) -> None:
    """Writes `label;id:value,...`. Each class favours a third of the ids."""
    with path.open("w") as file:
        for kind, label in zip(kinds, labels, strict=True):
            ids = {*random.integers(0, 300, 12), *(100 * kind + random.integers(0, 100, 12))}
            print(label, ",".join(f"{i}:{random.random():.4f}" for i in ids), sep=";", file=file)


def read_text(path: Path) -> tf.data.Dataset:
    """Parses a whole batch of rows in one op."""

    def parse(lines: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        labels, pairs = tf.io.decode_csv(lines, [[0], [""]], field_delim=";")
        return tfe.trans_csv_kv2dense(pairs, 300), labels

    return tf.data.TextLineDataset(str(path)).batch(BATCH).map(parse)


def write_records(path: Path, random: np.random.Generator, kinds: Classes, labels: Classes) -> None:
    """Writes noisy tones of varying length. Each class has its pitch."""

    def tone(kind: int) -> npt.NDArray[np.float32]:
        phase = (0.3 + 0.9 * kind) * np.arange(random.integers(30, 80)) + 7 * random.random()
        return (np.sin(phase) + random.normal(0, 0.4, phase.size)).astype(np.float32)[:, None]

    samples = ({"wave": tone(k), "label": label} for k, label in zip(kinds, labels, strict=True))
    tfe.write_records(path, samples, progress=False)


def read_records(path: Path) -> tf.data.Dataset:
    """The schema comes from the manifest. With one padded length, XLA compiles only once."""
    records = tfe.RecordDataset(path, BATCH, label="label", shuffle=True, pad={"wave": [80, 1]})
    return records.map(lambda features, label: (features["wave"], label))


def dense_model() -> keras.Model:
    """One hidden layer."""
    return keras.Sequential([keras.layers.Dense(32, "relu"), keras.layers.Dense(CLASSES)])


def convolutional_model() -> keras.Model:
    """Takes any length."""
    layers = keras.layers
    return keras.Sequential(
        [layers.Conv1D(16, 9, activation="relu"), layers.GlobalMaxPool1D(), layers.Dense(CLASSES)]
    )


TASKS = {
    "capture": Task("packets", write_capture, read_capture, dense_model),
    "sparse text": Task("rows", write_text, read_text, dense_model),
    "records": Task("records", write_records, read_records, convolutional_model),
}


def run(task: Task, folder: Path, shuffle_labels: bool = False) -> tuple[float, float]:
    """Returns the input pipeline's samples a second, and the accuracy on held-out samples."""
    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    sizes = {"train": 12_000, "test": 2_000}
    for split, size in sizes.items():
        kinds = random.integers(0, CLASSES, size)
        labels = random.permutation(kinds) if shuffle_labels else kinds
        task.write(folder / split, random, kinds, labels)
    train, test = (task.read(folder / split) for split in sizes)

    model = task.model()
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(0.01), loss, metrics=["accuracy"], jit_compile=True)
    steps = {split: -(-size // BATCH) for split, size in sizes.items()}
    model.fit(train.repeat(), epochs=3, steps_per_epoch=steps["train"], shuffle=False, verbose=0)
    accuracy = model.evaluate(test, steps=steps["test"], verbose=0, return_dict=True)["accuracy"]
    return rate(train, lambda batch: len(batch[1])), accuracy


def rate(dataset: tf.data.Dataset, count: Callable[[Any], int]) -> float:
    """Returns elements a second over one pass."""
    iterator = iter(dataset)
    start = time.perf_counter()
    return sum(map(count, iterator)) / (time.perf_counter() - start)


def read_own_capture(path: str) -> int:
    """Describes a capture, and times a pass over it."""
    status = cli.main(["inspect", path])
    if status > 1:
        return status
    try:
        packets = tfe.PcapDataset(path, 4096)
        speed = rate(packets, lambda batch: len(batch[0]))
    except tf.errors.DataLossError as error:
        print(f"PcapDataset raises: {error.message}")
        print('With on_error="skip" it reads the intact packets.')
        return 1
    print(f"PcapDataset: {speed:,.0f} packets/s, as {packets.element_spec}")
    return status


def main() -> int:
    """Runs the demonstration."""
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument("capture", nargs="?", help="a pcap or pcapng file of your own")
    capture = parser.parse_args().capture
    if capture is not None:
        return read_own_capture(capture)
    for name, task in TASKS.items():
        with tempfile.TemporaryDirectory() as folder:
            speed, accuracy = run(task, Path(folder))
        print(f"{name:12}{speed:12,.0f} {task.unit + '/s':11} held-out accuracy {accuracy:.1%}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
