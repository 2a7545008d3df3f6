"""Trains a ranker on the queries of a libsvm file, with a listwise loss.

Each batch holds whole queries, and `group_splits` says which rows belong to each. The queries are
split into training and test data by their qid, and shuffled in every epoch.
"""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

import tensorflow_ext as tfe

FEATURES = 20
QUERIES_IN_BATCH = 32


def write_queries(path: Path, queries: int) -> Path:
    """Writes 5 to 30 documents for each query, whose relevance of 0 to 2 follows their features."""
    random = np.random.default_rng(0)
    truth = random.normal(size=FEATURES)
    with path.open("w") as file:
        for qid in range(queries):
            documents = random.normal(size=(random.integers(5, 31), FEATURES))
            documents[random.random(documents.shape) < 0.5] = 0
            scores = documents @ truth + random.normal(0, 0.3, len(documents))
            grades = np.digitize(scores, np.quantile(scores, [0.7, 0.9]))
            for grade, document in zip(grades, documents, strict=True):
                pairs = (f"{i}:{document[i]:.3f}" for i in np.flatnonzero(document))
                print(grade, f"qid:{qid}", *pairs, file=file)
    return path


def by_query(values: tf.Tensor, features: dict[str, Any], padding: float) -> tf.Tensor:
    """Returns a value for each document as a matrix with a row for each query."""
    return tf.RaggedTensor.from_row_splits(values, features["group_splits"]).to_tensor(padding)


def scores_of(model: keras.Model, features: dict[str, Any]) -> tf.Tensor:
    """Returns each query's scores. The padding ranks last."""
    return by_query(model(tf.sparse.to_dense(features["features"]))[:, 0], features, -1e9)


def ndcg(model: keras.Model, dataset: tf.data.Dataset, top: int = 10) -> float:
    """Returns the mean over queries of the normalised discounted gain of the first documents."""
    results = []
    for features, grades in dataset:
        gains = by_query(2**grades - 1, features, 0).numpy()
        ranked = np.take_along_axis(gains, np.argsort(-scores_of(model, features)), 1)[:, :top]
        best = -np.sort(-gains)[:, :top]
        discounts = 1 / np.log2(np.arange(best.shape[1]) + 2)
        results += list(ranked @ discounts / (best @ discounts))
    return float(np.mean(results))


def main(folder: Path) -> None:
    """Writes the data, trains, and prints the quality on other queries."""
    path = write_queries(folder / "queries.svm", 600)
    shared: dict[str, Any] = {"label": "label", "group_by": "qid", "subset_by": "qid"}
    train = tfe.LibsvmDataset(
        path, FEATURES, QUERIES_IN_BATCH, subset=(0, 0.8), shuffle=True, **shared
    )
    test = tfe.LibsvmDataset(path, FEATURES, QUERIES_IN_BATCH, subset=(0.8, 1), **shared)

    keras.utils.set_random_seed(0)
    layers = keras.layers
    model = keras.Sequential([keras.Input([FEATURES]), layers.Dense(32, "relu"), layers.Dense(1)])
    optimizer = keras.optimizers.Adam(0.01)

    @tf.function(input_signature=train.element_spec)
    def step(features: dict[str, Any], grades: tf.Tensor) -> None:
        gains = by_query(2**grades - 1, features, 0)
        with tf.GradientTape() as tape:
            wanted = tf.math.divide_no_nan(gains, tf.reduce_sum(gains, 1, keepdims=True))
            losses = tf.nn.softmax_cross_entropy_with_logits(wanted, scores_of(model, features))
            loss = tf.reduce_mean(losses)
        optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)

    print(f"untrained: NDCG@10 {ndcg(model, test):.3f}")
    for epoch in range(3):
        queries = 0
        for features, grades in train:
            step(features, grades)
            queries += len(features["group_splits"]) - 1
        print(f"epoch {epoch}: {queries} queries, NDCG@10 {ndcg(model, test):.3f}")
    print(f"tested on {sum(len(features['group_splits']) - 1 for features, _ in test)} queries")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
