"""Turns each RTP stream of a capture into a WAV file and a picture of its spectrogram.

Give it a capture, or nothing for a made-up call.
"""

from __future__ import annotations

import argparse
import os
import tempfile
import wave
from collections.abc import Sequence
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import numpy as np
import tensorflow as tf
from sample_captures import write_call

import tensorflow_ext as tfe

WINDOW, HOP = 512, 64
DECIBELS = 80


@tf.function(jit_compile=True)
def spectrogram(audio: tf.Tensor, received: tf.Tensor) -> tf.Tensor:
    """Returns an RGB picture, with time to the right. What was lost is red."""
    spectra = tf.signal.stft(tf.cast(audio, tf.float32) / 32768, WINDOW, HOP, pad_end=True)
    level = 20 * tf.math.log(tf.abs(spectra) / (WINDOW / 4) + 1e-9) / np.log(10).item()
    grey = tf.clip_by_value(1 + tf.transpose(level)[::-1] / DECIBELS, 0, 1)
    # A column shows the middle of its window.
    heard = tf.pad(tf.cast(received, tf.float32), [[0, WINDOW // 2]], constant_values=1)
    heard = heard[WINDOW // 2 :: HOP]
    return tf.cast(
        255 * tf.stack([tf.maximum(grey, 1 - heard), grey * heard, grey * heard], -1), tf.uint8
    )


def convert(capture: Path, folder: Path) -> None:
    """Writes the files, and says what each holds."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, stream in enumerate(tfe.RtpAudioDataset(capture)):
        stem = folder / f"stream-{number}-{int(stream['ssrc']):08x}"
        audio, rate = stream["audio"].numpy(), int(stream["sample_rate"])
        keys = stream["dtmf"].numpy().decode() or "none"
        if audio.size == 0:
            print(f"{stem.name}: no audio, keys: {keys}")
            continue
        with wave.open(f"{stem}.wav", "wb") as file:
            file.setparams((1, 2, rate, 0, "NONE", ""))
            file.writeframes(audio.tobytes())
        picture = spectrogram(audio, stream["received"])
        Path(f"{stem}.png").write_bytes(tf.io.encode_png(picture).numpy())
        lost = 1 - np.mean(stream["received"])
        print(
            f"{stem}.wav and .png: {audio.size / rate:.1f} s, {lost:.1%} not received, keys: {keys}"
        )


def main(arguments: Sequence[str] | None = None) -> None:
    """Converts the capture that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", nargs="?", type=Path)
    parser.add_argument(
        "--output", type=Path, default=Path("calls"), help="a folder (default: calls)"
    )
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        if options.capture is None:
            options.capture = Path(folder, "call.pcap")
            write_call(options.capture, np.random.default_rng(0))
        convert(options.capture, options.output)


if __name__ == "__main__":
    main()
