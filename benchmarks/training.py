"""The end-to-end rows: steps a second of `model.fit`, fed by us and by the stock pipeline."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from benchmarks.timing import Comparison, Contestant, Limit, Seconds


def small_model(*first_layers: Any) -> Any:
    """Returns a binary classifier with 64 hidden units. `first_layers` must give [batch, n]."""
    hidden, output = keras.layers.Dense(64, "relu"), keras.layers.Dense(1, "sigmoid")
    return keras.Sequential([*first_layers, hidden, output])


class _Stopwatch(keras.callbacks.Callback):
    """Times the epoch, which leaves out setting `fit` up and destroying its iterators."""

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.start = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.seconds = Seconds(time.perf_counter() - self.start)


def _fitting(model: Any, dataset: tf.data.Dataset, steps: int) -> Contestant:
    model.compile("sgd", "binary_crossentropy", jit_compile=False)
    endless = dataset.repeat()

    def run() -> Seconds:
        watch = _Stopwatch()
        model.fit(endless, steps_per_epoch=steps, shuffle=False, verbose=0, callbacks=[watch])
        return watch.seconds

    return Contestant(run, steps)


def training_comparison(
    name: str,
    ours: tf.data.Dataset,
    stock: tf.data.Dataset,
    *,
    make_model: Callable[[], Any] = small_model,
    steps: int = 200,
    stock_steps: int | None = None,
    peer_name: str = "stock",
) -> Comparison:
    """Returns the row for two pipelines that the caller has checked equal.

    The limit is the same model on one batch that is already in memory.

    Args:
        name: The row's label.
        ours: Batches of `(features, label)`, with a label of 0 or 1. It is repeated as needed.
        stock: The same batches from the stock pipeline.
        make_model: Returns a new model, not compiled, that gives one probability an example.
        steps: Of one timed run.
        stock_steps: Of one timed run of the peer, if it needs fewer.
        peer_name: What `stock` is called.
    """
    in_memory = tf.data.Dataset.from_tensors(next(iter(ours)))
    return Comparison(
        name,
        "steps/s",
        _fitting(make_model(), ours, steps),
        peer_name,
        _fitting(make_model(), stock, stock_steps or steps),
        limit=Limit("the model alone", _fitting(make_model(), in_memory, steps)),
    )
