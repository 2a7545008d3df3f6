"""Every reliance on how TensorFlow works inside, so that a new release has one file to check.

`quickened` gives an eager iterator a quicker `next()`. TensorFlow's own walks the element's
structure and sets each tensor's shape anew for every element, which takes longer than reading a
small batch.

`inline_map` is a `map` that runs on the thread that asks for an element. `Dataset.map` hands each
call to the thread pool and waits, which takes ten times as long as assembling a ragged or sparse
tensor. The op can do without, but only `tf.raw_ops` offers that.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import tensorflow as tf

from tensorflow_ext._src.tfdata.interrupts import patiently

Function = TypeVar("Function", bound=Callable[..., Any])

# Takes the tensors of one part of an element from the front of those that the op gave.
_Builder = Callable[[Iterator[tf.Tensor]], Any]


def _ragged_builder(spec: tf.RaggedTensorSpec) -> _Builder:
    attributes = {
        "input_ragged_rank": spec.ragged_rank,
        "output_ragged_rank": spec.ragged_rank,
        "Tvalues": spec.dtype,
        "Tsplits": spec.row_splits_dtype,
    }

    def build(tensors: Iterator[tf.Tensor]) -> tf.RaggedTensor:
        [splits], values = tf.raw_ops.RaggedTensorFromVariant(
            encoded_ragged=next(tensors), **attributes
        )
        return tf.RaggedTensor.from_row_splits(values, splits, validate=False)

    return build


def _sparse_builder(spec: tf.SparseTensorSpec) -> _Builder:
    return lambda tensors: tf.SparseTensor(
        *tf.raw_ops.DeserializeSparse(serialized_sparse=next(tensors), dtype=spec.dtype)
    )


def _builder(spec: Any, types: list[tf.DType]) -> _Builder | None:
    """Appends the types of a structure's tensors. None if it is best left to TensorFlow."""
    if type(spec) is tf.TensorSpec:
        types.append(spec.dtype)
        return next
    if type(spec) is tf.RaggedTensorSpec and spec.ragged_rank == 1 and spec.shape[1] is None:
        types.append(tf.variant)
        return _ragged_builder(spec)
    if type(spec) is tf.SparseTensorSpec:
        types.append(tf.variant)
        return _sparse_builder(spec)
    if type(spec) not in (dict, tuple):
        return None
    # A dict's tensors come in the order of its sorted keys.
    keys = sorted(spec) if type(spec) is dict else range(len(spec))
    parts = [part for key in keys if (part := _builder(spec[key], types))]
    if len(parts) < len(keys):
        return None
    if type(spec) is tuple:
        return lambda tensors: tuple([part(tensors) for part in parts])
    ordered, pairs = dict.fromkeys(spec), list(zip(keys, parts, strict=True))
    return lambda tensors: ordered | {key: part(tensors) for key, part in pairs}


@functools.cache
def _quick_class(stock: Any) -> type:
    class QuickIterator(stock):
        def __next__(self) -> Any:
            # Asynchronous execution would report the end of the data too late.
            if not (tf.executing_eagerly() and tf.config.experimental.get_synchronous_execution()):
                return super().__next__()
            try:
                tensors = tf.raw_ops.IteratorGetNext(**self._tfe_arguments)
            except tf.errors.OutOfRangeError:
                raise StopIteration from None
            return self._tfe_build(iter(tensors))

    return QuickIterator


def quickened(iterator: tf.data.Iterator) -> tf.data.Iterator:
    """Returns the same iterator, which still works in checkpoints and in `tf.function`."""
    types: list[tf.DType] = []
    build = _builder(iterator.element_spec, types)
    if build is None or not tf.executing_eagerly():
        return iterator
    [resource] = tf.nest.flatten(iterator, expand_composites=True)
    iterator._tfe_build = build
    iterator._tfe_arguments = {
        "iterator": resource,
        "output_types": [dtype.as_datatype_enum for dtype in types],
        "output_shapes": [None] * len(types),
    }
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


def _encoded(value: Any) -> tf.Tensor:
    """Returns the one tensor that tf.data passes on for a part of an element."""
    if isinstance(value, tf.SparseTensor):
        return tf.io.serialize_sparse(value, out_type=tf.variant)
    if isinstance(value, tf.RaggedTensor):
        return tf.raw_ops.RaggedTensorToVariant(
            rt_nested_splits=list(value.nested_row_splits),
            rt_dense_values=value.flat_values,
            batched_input=False,
        )
    return value


def inline_map(
    dataset: tf.data.Dataset, function: Callable[..., Any], spec: Any
) -> tf.data.Dataset:
    """Returns `dataset.map(function)`, whose element spec is `spec`. It needs eager execution."""

    @tf.function(input_signature=tf.nest.flatten(dataset.element_spec), autograph=False)
    def on_tensors(*tensors: tf.Tensor) -> list[tf.Tensor]:
        element = tf.nest.pack_sequence_as(dataset.element_spec, tensors)
        result = function(*element) if type(element) is tuple else function(element)
        return [_encoded(part) for part in tf.nest.flatten(result)]

    traced = on_tensors.get_concrete_function()
    variant = tf.raw_ops.MapDataset(
        input_dataset=tf.data.experimental.to_variant(dataset),
        other_arguments=traced.captured_inputs,
        f=traced,
        output_types=[output.dtype for output in traced.outputs],
        output_shapes=[output.shape for output in traced.outputs],
        use_inter_op_parallelism=False,
        preserve_cardinality=True,
    )
    mapped = tf.data.experimental.from_variant(variant, spec)
    mapped._tfe_function = traced  # The runtime forgets a function that Python has dropped.
    return mapped


def unconverted(function: Function) -> Function:
    """Marks a function that never branches on a tensor: rewriting it would only cost seconds."""
    return cast(Function, tf.autograph.experimental.do_not_convert(function))


def metadata_naming(name: str) -> bytes:
    """Returns tf.data's `Metadata` message with a name of under 128 ASCII characters."""
    return bytes([0x0A, len(name)]) + name.encode()
