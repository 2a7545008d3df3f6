"""Feeds whole calls, as 16 kHz stereo, to a speech model, and plots their spectrograms.

The model learns to tell from one mixed channel who is speaking. The two channels are its labels.
Give it a capture, or nothing for a made-up call. It needs the extra `media`, and matplotlib.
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
import tensorflow as tf
from matplotlib.figure import Figure
from sample_calls import write_video_call

import tensorflow_ext as tfe

RATE, WINDOW, HOP = 16000, 512, 160
# A frame whose loudest frequency is above this many decibels holds speech.
SPEECH = -50


def decibels(wave: tf.Tensor) -> tf.Tensor:
    """Returns [..., frames, frequencies] for [..., samples]."""
    spectra = tf.signal.stft(wave, WINDOW, HOP, pad_end=True)
    return 20 * tf.math.log(tf.abs(spectra) / (WINDOW / 4) + 1e-5) / tf.math.log(10.0)


def channels(call: Any) -> tf.Tensor:
    """Returns the caller's and the callee's wave."""
    return tf.transpose(tf.cast(call["audio"], tf.float32)) / 32768


def example(chunk: Any) -> tuple[tf.Tensor, tf.Tensor]:
    """Returns the spectrogram of the mix, and for each frame which sides speak."""
    sides = channels(chunk)
    speaks = tf.reduce_max(decibels(sides), -1) > SPEECH
    return decibels(tf.reduce_sum(sides, 0)) / 50 + 1.5, tf.cast(tf.transpose(speaks), tf.float32)


def plot(call: Any, path: Path) -> None:
    """Saves a spectrogram of each side."""
    figure = Figure(figsize=(9, 5), layout="constrained")
    extent = 0, len(call["audio"]) / RATE, 0, RATE / 2000
    pictures = decibels(channels(call)).numpy()
    for axes, picture, side in zip(figure.subplots(2), pictures, ("caller", "callee"), strict=True):
        axes.imshow(picture.T, origin="lower", aspect="auto", extent=extent, vmin=-100, vmax=0)
        axes.set(title=side, xlabel="seconds", ylabel="kHz")
    figure.savefig(path)


def main(arguments: Sequence[str] | None = None) -> None:
    """Trains on the capture that the command line names, and plots its first call."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", nargs="?", type=Path)
    parser.add_argument("--plot", type=Path, default=Path("call.png"), help="default: call.png")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        if options.capture is None:
            options.capture = Path(folder, "call.pcap")
            write_video_call(options.capture)
        for call in tfe.RtpAudioDataset(options.capture, per_call=True, sample_rate=RATE).take(1):
            plot(call, options.plot)

        chunks = tfe.RtpAudioDataset(options.capture, per_call=True, sample_rate=RATE, chunk_ms=500)
        batches = chunks.map(example).padded_batch(4).cache()
        keras.utils.set_random_seed(0)
        model = keras.Sequential(
            [
                keras.Input((None, WINDOW // 2 + 1)),
                keras.layers.Conv1D(16, 3, padding="same", activation="relu"),
                keras.layers.Dense(2, activation="sigmoid"),
            ]
        )
        model.compile(
            keras.optimizers.Adam(0.003), "binary_crossentropy", metrics=["binary_accuracy"]
        )
        history = model.fit(batches, epochs=20, shuffle=False, verbose=0).history
    print(f"who is speaking, on the training frames: {history['binary_accuracy'][-1]:.1%}")


if __name__ == "__main__":
    main()
