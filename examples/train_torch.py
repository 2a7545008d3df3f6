"""Trains a PyTorch model on records, through a DataLoader of two workers and without TensorFlow.

The records are noisy tones of varying length, and the model tells three pitches apart.
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

import tensorflow_ext as tfe

PITCHES = (0.3, 0.9, 2.0)


def tones(count: int, seed: int) -> Iterator[dict[str, Any]]:
    """Yields samples to store."""
    random = np.random.default_rng(seed)
    for number in range(count):
        pitch = number % len(PITCHES)
        time = np.arange(random.integers(64, 128)) + random.uniform(0, 100)
        wave = np.sin(PITCHES[pitch] * time) + random.normal(0, 0.5, len(time))
        yield {"number": number, "wave": wave.astype(np.float32), "pitch": pitch}


def loader(path: Path) -> Any:
    """Returns shuffled batches. The source makes them, so the DataLoader gets no batch size."""
    source = tfe.numpy.RecordDataset(path, 64, label="pitch", shuffle=True, pad=True)
    return torch.utils.data.DataLoader(source.to_torch(), batch_size=None, num_workers=2)


def main(folder: Path) -> None:
    """Writes the data, trains, and prints the accuracy on other tones."""
    tfe.write_records(folder / "train", tones(2000, seed=0))
    tfe.write_records(folder / "test", tones(300, seed=1))
    torch.manual_seed(0)
    model = torch.nn.Sequential(
        torch.nn.Conv1d(1, 16, 15),
        torch.nn.ReLU(),
        torch.nn.AdaptiveAvgPool1d(1),
        torch.nn.Flatten(),
        torch.nn.Linear(16, len(PITCHES)),
    )
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    train = loader(folder / "train")
    for epoch in range(3):
        seen = []
        for features, pitch in train:
            loss = torch.nn.functional.cross_entropy(model(features["wave"][:, None]), pitch)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            seen += features["number"].tolist()
        print(f"epoch {epoch}: {len(seen)} records, {len(set(seen))} distinct")
    right = [model(x["wave"][:, None]).argmax(1) == pitch for x, pitch in loader(folder / "test")]
    print(f"accuracy: {torch.cat(right).float().mean():.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
