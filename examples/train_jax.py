"""Trains a JAX model on a CSV file, without TensorFlow.

The model predicts a click from a hashed site and a price.
"""

from __future__ import annotations

import csv
import tempfile
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import tensorflow_ext as tfe

BUCKETS = 1 << 12
COLUMNS = {
    "row": tfe.columns.Number("row", "int32"),
    "site": tfe.columns.Hashed("site", BUCKETS),
    "price": tfe.columns.Number("price"),
    "click": tfe.columns.Number("click"),
}


def write_log(path: Path, rows: int, seed: int) -> Path:
    """Writes a log in which cheap offers and even-numbered sites get the clicks."""
    random = np.random.default_rng(seed)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for row in range(rows):
            site, price = random.integers(20), random.normal()
            writer.writerow([row, f"site{site}", f"{price:.3f}", int(price < 1 - 2 * (site % 2))])
    return path


def logits(weights: Any, features: Any) -> Any:
    """The model: a weight for each site, and one for the price."""
    return weights["site"][features["site"]] + weights["price"] * features["price"]


@jax.jit
def step(weights: Any, features: Any, click: Any) -> Any:
    """Returns the weights after one step of gradient descent."""

    def loss(weights: Any) -> Any:
        return jax.nn.softplus((1 - 2 * click) * logits(weights, features)).mean()

    return jax.tree.map(lambda old, slope: old - 3 * slope, weights, jax.grad(loss)(weights))


def main(folder: Path) -> None:
    """Writes the data, trains, and prints the accuracy on other rows."""
    # A fixed batch size lets JAX compile the step once.
    train = tfe.numpy.TableDataset(
        write_log(folder / "train.csv", 2000, 0), COLUMNS, 50, label="click", drop_remainder=True
    )
    weights = {"site": jnp.zeros(BUCKETS), "price": jnp.zeros(())}
    for epoch in range(3):
        seen = []
        for features, click in train:
            weights = step(weights, features, click)
            seen += features["row"].tolist()
        print(f"epoch {epoch}: {len(seen)} records, {len(set(seen))} distinct")
    [test] = tfe.numpy.TableDataset(write_log(folder / "test.csv", 500, 1), COLUMNS, 500)
    print(f"accuracy: {((logits(weights, test) > 0) == test['click']).mean():.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
