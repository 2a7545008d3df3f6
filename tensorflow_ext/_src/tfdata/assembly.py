"""Turns the core's flat tensors into dense, ragged and sparse ones."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext._src.engine.request import BatchShape, Output


def tensor_specs(outputs: Iterable[Output]) -> list[tf.TensorSpec]:
    """Returns the tensors that an op yields for these outputs."""
    return [tf.TensorSpec(shape, dtype) for output in outputs for dtype, shape in output.tensors]


def output_attributes(specs: Sequence[tf.TensorSpec]) -> dict[str, Any]:
    """Returns the attributes that tell an op its outputs."""
    return {
        "output_types": [spec.dtype for spec in specs],
        "output_shapes": [spec.shape for spec in specs],
    }


def assemble(
    outputs: Iterable[Output], tensors: Iterable[Any], batch: BatchShape
) -> dict[str, Any]:
    """Returns each output by name, made of the tensors that an op has yielded."""
    rest = iter(tensors)
    result = {}
    value: Any = None
    for output in outputs:
        parts = [next(rest) for _ in output.tensors]
        if output.layout == "dense":
            value = parts[0]
        elif output.layout == "dense_pairs":
            value = tuple(parts)
        elif output.layout == "sparse":
            indices, values, shape = parts
            if not batch:
                indices, shape = indices[:, 1:], shape[1:]
            value = sparse(indices, values, shape, [*batch, *output.shape])
        elif output.layout == "sparse_values":
            value = value.with_values(parts[0])
        elif output.layout == "ragged_pairs":
            value = ragged_pair(*parts) if batch else (parts[0], parts[1])
        else:
            value = _ragged(parts[0], parts[1:], output.shape)
            value = value if batch else value.values
        result[output.name] = value
    return result


def packing(outputs: Iterable[Output], batch: BatchShape) -> dict[str, Any]:
    """Returns what `assemble` does, in the words of kernels/dataset/packing.h."""
    positions = itertools.count()
    result: dict[str, Any] = {}
    matrix = "sparse" if batch else "sparse_row"
    indices = shape = 0
    for output in outputs:
        parts = [next(positions) for _ in output.tensors]
        value: Any
        if output.layout == "dense":
            value = _part("dense", *parts)
        elif output.layout == "dense_pairs" or (output.layout == "ragged_pairs" and not batch):
            value = tuple(_part("dense", values) for values in parts[:2])
        elif output.layout == "sparse":
            indices, _, shape = parts
            value = _part(matrix, *parts)
        elif output.layout == "sparse_values":
            value = _part(matrix, indices, parts[0], shape)
        elif output.layout == "ragged_pairs":
            value = tuple(_part("ragged", parts[2], values) for values in parts[:2])
        else:
            levels = parts[1 if batch else 2 :]
            value = _part("ragged" if levels else "dense", *levels, parts[0])
        result[output.name] = value
    return result


def _part(*words: object) -> str:
    return " ".join(map(str, words))


def sparse(indices: Any, values: Any, shape: Any, known: Sequence[int | None]) -> tf.SparseTensor:
    """Returns a matrix whose static shape is `known`."""
    if not tf.executing_eagerly():
        # A SparseTensor learns its static shape from the constant parts of dense_shape.
        shape = tf.stack(
            [
                shape[i] if size is None else tf.constant(size, tf.int64)
                for i, size in enumerate(known)
            ]
        )
    return tf.SparseTensor(indices, values, shape)


def ragged_pair(ids: Any, values: Any, splits: Any) -> tuple[tf.RaggedTensor, tf.RaggedTensor]:
    """Returns two ragged tensors that share their rows."""
    first = tf.RaggedTensor.from_row_splits(ids, splits, validate=False)
    return first, first.with_values(values)


def _ragged(values: Any, levels: Sequence[Any], shape: Sequence[int | None]) -> tf.RaggedTensor:
    for size, splits in reversed(list(zip(shape, levels, strict=False))):
        if size is None:
            values = tf.RaggedTensor.from_row_splits(values, splits, validate=False)
        else:
            rows = tf.size(splits, tf.int64) - 1 if splits.shape[0] is None else splits.shape[0] - 1
            values = tf.RaggedTensor.from_uniform_row_length(values, size, rows, validate=False)
    return values
