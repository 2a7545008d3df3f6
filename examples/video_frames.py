"""Feeds batches of a call's video frames to an image model, and says how the picture changes.

The model is a small untrained one, so that nothing is downloaded. Any of `keras.applications` fits
in its place. Give it a capture, or nothing for a made-up call. It needs the extra `media`.
"""

from __future__ import annotations

import argparse
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import keras
import numpy as np
import tensorflow as tf
from sample_calls import write_video_call

import tensorflow_ext as tfe

SIZE = 96, 96


def describe(capture: Path) -> None:
    """Prints for two frames a second how far each is from its stream's first."""
    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.Input((*SIZE, 3)),
            keras.layers.Rescaling(1 / 255),
            keras.layers.Conv2D(8, 5, strides=4, activation="relu"),
            keras.layers.Conv2D(16, 3, strides=2, activation="relu"),
            keras.layers.Flatten(),
            keras.layers.UnitNormalization(),
        ]
    )
    firsts: dict[int, tuple[int, np.ndarray]] = {}
    for batch in tfe.RtpVideoDataset(capture, 16, size=SIZE, fps=2):
        ssrcs, times, frames = (
            tf.boolean_mask(batch[name], batch["complete"]).numpy()
            for name in ("ssrc", "timestamp_ns", "frame")
        )
        for ssrc, time, embedding in zip(ssrcs, times, model(frames).numpy(), strict=True):
            start, first = firsts.setdefault(ssrc, (time, embedding))
            distance = np.linalg.norm(embedding - first)
            print(f"stream {ssrc:08x} at {(time - start) / 1e9:.1f} s: distance {distance:.2f}")


def main(arguments: Sequence[str] | None = None) -> None:
    """Describes the capture that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", nargs="?", type=Path)
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        if options.capture is None:
            options.capture = Path(folder, "call.pcap")
            write_video_call(options.capture)
        describe(options.capture)


if __name__ == "__main__":
    main()
