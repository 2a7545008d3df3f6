"""Runs one call on the tf.data side and on the NumPy side, and makes the results comparable."""

import contextlib

import numpy as np
import scipy.sparse
import tensorflow as tf

import tensorflow_ext as tfe

# What each side raises while iterating, by what has gone wrong.
ERRORS = {
    tf.errors.DataLossError: "damage",
    tfe.DamagedDataError: "damage",
    tf.errors.InvalidArgumentError: "bad data",
    tf.errors.FailedPreconditionError: "bad data",
    tfe.DataError: "bad data",
}


def comparable(value):
    """Returns an element of either side as plain data, with its dtypes and shapes."""
    if isinstance(value, dict):
        return [(name, comparable(value[name])) for name in sorted(value)]
    if isinstance(value, tf.RaggedTensor | tfe.numpy.Ragged):
        return "ragged", comparable(value.values), comparable(value.row_splits)
    if isinstance(value, tuple):
        return tuple(map(comparable, value))
    if isinstance(value, tf.SparseTensor):
        shape = tuple(value.dense_shape.numpy())
        return "sparse", shape, value.indices.numpy().tolist(), comparable(value.values)
    if isinstance(value, scipy.sparse.csr_array):
        rows = np.repeat(np.arange(len(value.indptr) - 1), np.diff(value.indptr))
        indices = np.stack([rows, value.indices][-value.ndim :], 1)
        return "sparse", value.shape, indices.tolist(), comparable(value.data)
    if tf.is_tensor(value):
        value = np.asarray(value.numpy(), object if value.dtype == tf.string else None)
    content = value.tolist() if value.dtype == object else value.tobytes()
    return value.dtype.name, value.shape, content


def steps(iterator):
    """Yields each element, and for each error its kind and message."""
    while True:
        try:
            yield comparable(next(iterator))
        except StopIteration:
            return
        except tuple(ERRORS) as error:
            yield ERRORS[type(error)], _message(error)


def _message(error):
    """TensorFlow puts the op's name around the text."""
    return str(error).split("}} ")[-1].split(" [Op:")[0].split("\n\t [[")[0]


def both(name, *arguments, **options):
    """Returns the tf.data source of that name and its namesake, made with the same arguments."""
    return [getattr(side, name)(*arguments, **options) for side in (tfe, tfe.numpy)]


def read_on_both_sides(name, *arguments, **options):
    """Returns the NumPy source's elements and report, having checked that tf.data's are the same.

    Errors are left out of the elements. They must be the same too.
    """
    graph, plain = both(name, *arguments, **options)
    assert list(steps(iter(graph))) == list(steps(iter(plain)))
    assert graph.report() == plain.report()
    again = getattr(tfe.numpy, name)(*arguments, **options)
    iterator, elements = iter(again), []
    while True:
        try:
            with contextlib.suppress(tfe.DataError):
                elements.append(next(iterator))
        except StopIteration:
            return elements, again.report()
