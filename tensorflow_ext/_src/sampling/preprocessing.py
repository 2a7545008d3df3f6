"""Fits preprocessing to batches, and applies it to batches or single examples."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from tensorflow_ext._src.tfdata.tf_compat import unconverted

Transform = Callable[[Any], Any]


def map_elements(dataset: tf.data.Dataset, function: Transform) -> tf.data.Dataset:
    """As `Dataset.map`, but a tuple reaches `function` as one argument."""
    if type(dataset.element_spec) is tuple:
        return dataset.map(unconverted(lambda *parts: function(parts)))
    return dataset.map(unconverted(lambda element: function(element)))


def _then(first: Transform, second: Transform) -> Transform:
    return lambda value: second(first(value))


def fit(step: Any, batches: Callable[[], tf.data.Dataset], select: Transform) -> Transform:
    """Returns `step` as a function of a batch, adapted to what `select` takes from `batches`."""
    if step is None:
        return lambda value: value
    if isinstance(step, list):
        chain = fit(None, batches, select)
        for each in step:
            chain = _then(chain, fit(each, batches, _then(select, chain)))
        return chain
    if isinstance(step, dict | tuple):
        return _fit_parts(step, batches, select)
    if not callable(step) or isinstance(step, type):
        raise TypeError(
            "preprocessing must be a layer, a function, or a list, dict or tuple of them;"
            f" got {step!r}"
        )
    transform: Transform = step
    if hasattr(step, "adapt"):
        values = map_elements(batches(), select)
        if _is_normalization(step) and tf.nest.is_nested(values.element_spec):
            raise ValueError("Normalization takes one tensor; give a dict or tuple, a step a part")
        if _is_normalization(step) and values.element_spec.shape.rank == 1:
            # It would take a batch of scalars for one example.
            step.adapt(map_elements(values, lambda value: value[:, None]))
            return lambda value: transform(value[:, None])[:, 0]
        step.adapt(values)
    return transform


def _is_normalization(step: Any) -> bool:
    keras = sys.modules.get("keras")
    return keras is not None and isinstance(step, keras.layers.Normalization)


def _fit_parts(steps: Any, batches: Callable[[], tf.data.Dataset], select: Transform) -> Transform:
    by_key = steps if isinstance(steps, dict) else dict(enumerate(steps))

    def parts(value: Any) -> dict[Any, Any]:
        if isinstance(steps, dict) and isinstance(value, dict) and steps.keys() <= value.keys():
            return dict(value)
        if isinstance(steps, tuple) and isinstance(value, tuple) and len(steps) == len(value):
            return dict(enumerate(value))
        found = tf.nest.map_structure(lambda part: part.dtype.name, value)
        raise ValueError(
            f"preprocessing for the parts {list(by_key)} does not fit {found!r};"
            " steps that follow each other go in a list"
        )

    def part(key: Any) -> Transform:
        return lambda element: parts(select(element))[key]

    fitted = {key: fit(step, batches, part(key)) for key, step in by_key.items()}

    def transform(value: Any) -> Any:
        done = {
            key: fitted[key](old) if key in fitted else old for key, old in parts(value).items()
        }
        return done if isinstance(steps, dict) else tuple(done.values())

    return transform


def on_single(transform: Transform) -> Transform:
    """Returns a function of a batch as a function of one example."""

    def add_axis(value: Any) -> Any:
        if isinstance(value, tf.SparseTensor):
            return tf.sparse.expand_dims(value, 0)
        return tf.expand_dims(value, 0)

    def drop_axis(value: Any) -> Any:
        if isinstance(value, tf.SparseTensor):
            single = tf.SparseTensor(value.indices[:, 1:], value.values, value.dense_shape[1:])
            single.set_shape(value.shape[1:])
            return single
        return value[0]

    return lambda example: tf.nest.map_structure(
        drop_axis, transform(tf.nest.map_structure(add_axis, example))
    )
