"""Every reliance on how TensorFlow works inside, so that a new release has one file to check.

`quickened` gives an eager iterator a quicker `next()`. TensorFlow's own walks the element's
structure, sets each tensor's shape anew and runs an op and many checks for each ragged or sparse
part, which takes longer than reading a small batch.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import tensorflow as tf
from tensorflow.python.data.util import structure
from tensorflow.python.eager import context, execute

from tensorflow_ext._src.tfdata.interrupts import patiently

Function = TypeVar("Function", bound=Callable[..., Any])

# Takes one part of an element from the front of the dense tensors, or of the unpacked ones.
_Builder = Callable[[Iterator[tf.Tensor], Iterator[tf.Tensor]], Any]


def _like(model: Any, **attributes: Any) -> Any:
    """Returns a copy with other attributes, without the constructor's checks."""
    made = object.__new__(type(model))
    made.__dict__ = model.__dict__ | attributes
    return made


def _ragged_builder() -> _Builder:
    model = _ragged_model()

    def build(_: Iterator[tf.Tensor], unpacked: Iterator[tf.Tensor]) -> tf.RaggedTensor:
        rows = _like(model._row_partition, _row_splits=next(unpacked))
        return _like(model, _row_partition=rows, _values=next(unpacked))

    return build


@functools.cache
def _ragged_model() -> tf.RaggedTensor:
    return tf.RaggedTensor.from_row_splits([0], [0, 1], validate=False)


def _build_sparse(_: Iterator[tf.Tensor], unpacked: Iterator[tf.Tensor]) -> tf.SparseTensor:
    made = object.__new__(tf.SparseTensor)
    made._indices, made._values, made._dense_shape = next(unpacked), next(unpacked), next(unpacked)
    made._dense_shape_default = tf.TensorShape(made._dense_shape.numpy().tolist())
    return made


@dataclass
class _Types:
    """Of the tensors that an iterator gives, and of those that its variants hold."""

    given: list[tf.DType] = field(default_factory=list)
    unpacked: list[tf.DType] = field(default_factory=list)


def _builder(spec: Any, types: _Types) -> _Builder | None:
    """Appends the types of a structure's tensors. None if it is best left to TensorFlow."""
    if type(spec) is tf.TensorSpec:
        types.given.append(spec.dtype)
        return lambda dense, _: next(dense)
    if type(spec) is tf.RaggedTensorSpec and spec.ragged_rank == 1 and spec.shape[1] is None:
        types.given.append(tf.variant)
        types.unpacked += [spec.row_splits_dtype, spec.dtype]
        return _ragged_builder()
    if type(spec) is tf.SparseTensorSpec:
        types.given.append(tf.variant)
        types.unpacked += [tf.int64, spec.dtype, tf.int64]
        return _build_sparse
    if type(spec) not in (dict, tuple):
        return None
    # A dict's tensors come in the order of its sorted keys.
    keys = sorted(spec) if type(spec) is dict else range(len(spec))
    parts = [part for key in keys if (part := _builder(spec[key], types))]
    if len(parts) < len(keys):
        return None
    if type(spec) is tuple:
        return lambda dense, unpacked: tuple([part(dense, unpacked) for part in parts])
    ordered, pairs = dict.fromkeys(spec), list(zip(keys, parts, strict=True))
    return lambda dense, unpacked: ordered | {key: part(dense, unpacked) for key, part in pairs}


def _reader(resource: tf.Tensor, types: _Types, build: _Builder) -> Callable[[Any], Any]:
    """Returns a function that takes the eager context, and gives the iterator's next element."""
    given, unpacked = ([t.as_datatype_enum for t in each] for each in vars(types).values())
    dense = [i for i, dtype in enumerate(types.given) if dtype != tf.variant]
    packed = [i for i, dtype in enumerate(types.given) if dtype == tf.variant]
    getting = ("output_types", given, "output_shapes", [None] * len(given))
    unpacking = ("N", len(packed), "output_types", unpacked)

    def read(eager: Any) -> Any:
        tensors = execute.execute(b"IteratorGetNext", len(given), [resource], getting, eager)
        if not packed:
            return build(iter(tensors), iter(()))
        variants = [tensors[i] for i in packed]
        parts = execute.execute(b"TfExt>Unpack", len(unpacked), variants, unpacking, eager)
        return build(iter([tensors[i] for i in dense]), iter(parts))

    return read


@functools.cache
def _quick_class(stock: Any) -> type:
    class QuickIterator(stock):
        def __next__(self) -> Any:
            eager = context.context()
            # Asynchronous execution would report the end of the data too late.
            if not eager.executing_eagerly() or eager.is_async():
                return super().__next__()
            try:
                return self._tfe_read(eager)
            except tf.errors.OutOfRangeError:
                raise StopIteration from None

    return QuickIterator


def quickened(iterator: tf.data.Iterator) -> tf.data.Iterator:
    """Returns the same iterator, which still works in checkpoints and in `tf.function`."""
    types = _Types()
    build = _builder(iterator.element_spec, types)
    if build is None or not tf.executing_eagerly():
        return iterator
    [resource] = tf.nest.flatten(iterator, expand_composites=True)
    iterator._tfe_read = _reader(resource, types, build)
    iterator.__class__ = _quick_class(iterator.__class__)
    return iterator


@functools.cache
def _patient_class(stock: Any) -> type:
    class PatientIterator(stock):
        def __next__(self) -> Any:
            return patiently(super().__next__)

    return PatientIterator


def made_patient(iterator: tf.data.Iterator) -> tf.data.Iterator:
    """Returns the same iterator, whose `next()` treats SIGINT as Python's own waits do."""
    iterator.__class__ = _patient_class(iterator.__class__)
    return iterator


def flat_specs(element_spec: Any) -> list[tf.TensorSpec]:
    """Returns the tensors in which tf.data passes an element on."""
    return list(structure.get_flat_tensor_specs(element_spec))


def unconverted(function: Function) -> Function:
    """Marks a function that never branches on a tensor: rewriting it would only cost seconds."""
    return cast(Function, tf.autograph.experimental.do_not_convert(function))


def metadata_naming(name: str) -> bytes:
    """Returns tf.data's `Metadata` message with a name of under 128 ASCII characters."""
    return bytes([0x0A, len(name)]) + name.encode()
