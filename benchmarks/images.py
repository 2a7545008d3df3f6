"""`ImageFolder.dataset` reads, decodes and resizes generated pictures, in batches of 32.

The peer is `keras.utils.image_dataset_from_directory`, which gives float32 where ours gives uint8.
The last rows open 1000 folders of 1000 files from the cached index, the check for changes included.
"""

from __future__ import annotations

import io
import os
import time
from collections.abc import Iterator
from pathlib import Path

import keras
import numpy as np
from PIL import Image

import tensorflow_ext as tfe
from benchmarks.timing import Comparison, Contestant, Seconds, drain, wanted

BATCH_SIZE = 32
CLASSES = 10
OPENING = "open from the cache"


def _picture(number: int, height: int, width: int) -> Image.Image:
    """Smooth shapes under fine grain, which compress about as well as a photograph."""
    random = np.random.default_rng(number)
    shapes = Image.fromarray(random.integers(20, 236, (6, 8, 3), np.uint8))
    pixels = np.asarray(shapes.resize((width, height), Image.Resampling.BILINEAR), np.int16)
    return Image.fromarray((pixels + random.integers(-12, 13, (height, width, 1))).astype(np.uint8))


def _loading(
    folder: Path, kind: str, stored: tuple[int, int], side: int, count: int
) -> Iterator[Comparison]:
    name = f"{kind} {stored[1]} x {stored[0]} to {side} x {side}"
    if not wanted(name):
        return
    root = folder / f"{kind}-{stored[0]}"
    for label in range(CLASSES):
        content = io.BytesIO()
        _picture(label, *stored).save(content, kind, quality=90)
        (root / str(label)).mkdir(parents=True)
        for number in range(max(count // CLASSES, 1)):
            (root / str(label) / f"{number:06}.{kind.lower()}").write_bytes(content.getvalue())
    images = tfe.images.ImageFolder(root, cache="nocache")
    ours = images.dataset(BATCH_SIZE, sample_size=side)
    theirs = keras.utils.image_dataset_from_directory(
        root, batch_size=BATCH_SIZE, image_size=(side, side), shuffle=False, verbose=False
    )
    # We round to uint8. Where the decoder shrinks a JPEG, it averages the grain that Keras samples.
    tolerance = 5 if min(stored) >= 2 * side else 0.5
    for (mine, labels), (peer, peer_labels) in zip(ours, theirs, strict=True):
        np.testing.assert_array_equal(labels, peer_labels)
        np.testing.assert_array_less(np.abs(mine.numpy() - peer.numpy()).mean(), tolerance)
    yield Comparison(
        name,
        "k images/s",
        Contestant(lambda: drain(ours), len(images) / 1e3),
        "image_dataset_from_directory",
        Contestant(lambda: drain(theirs), len(images) / 1e3),
        target=1,
    )


def _opening(folder: Path, classes: int) -> Iterator[Comparison]:
    root, cache = folder / "many", folder / "many.index"
    for label in range(classes):
        first = root / f"n{label:08}" / f"n{label:08}_0.JPEG"
        first.parent.mkdir(parents=True)
        first.touch()
        for number in range(1, 1000):  # Links, because they take no inodes.
            os.link(first, f"{first.parent}/n{label:08}_{number}.JPEG")

    def opened(mode: str) -> tfe.images.ImageFolder:
        return tfe.images.ImageFolder(root, cache=mode, cache_path=cache)

    time.sleep(2)  # A younger directory is listed again, whatever the cache says.
    listed, cached = opened("overwrite"), opened("readonly")
    np.testing.assert_array_equal(cached.labels, np.arange(classes).repeat(1000))
    np.testing.assert_equal(cached.path(-1), listed.path(-1))
    millions = len(cached) / 1e6
    unit = "M files/s"
    ours = Contestant(lambda: opened("readonly"), millions)
    yield Comparison(
        OPENING, unit, ours, "listing them", Contestant(lambda: opened("nocache"), millions)
    )
    # This target is a time, so it stands in the peer's place.
    limit = Contestant(lambda: Seconds(2), 1)
    yield Comparison(OPENING, unit, ours, "the allowed 2 s a million", limit, target=1)


def comparisons(folder: Path, scale: float) -> Iterator[Comparison]:
    """Yields the workloads."""
    yield from _loading(folder, "JPEG", (375, 500), 224, int(640 * scale))
    yield from _loading(folder, "JPEG", (1200, 1600), 224, int(100 * scale))
    yield from _loading(folder, "PNG", (32, 32), 32, int(6000 * scale))
    if wanted(OPENING):
        yield from _opening(folder, max(int(1000 * scale), 1))
