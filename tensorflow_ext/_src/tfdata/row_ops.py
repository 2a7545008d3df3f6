"""The ops that give a source's elements without iterating: from strings, or by position."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from tensorflow_ext._src.base.loader import ops
from tensorflow_ext._src.engine.request import Request
from tensorflow_ext._src.tfdata import assembly


def parse_rows(
    request: Request, rows: tf.Tensor, name: str | None = None, *, what: str = "rows"
) -> Any:
    """Returns what the source would yield for a vector of rows, or for one. `what` names them."""
    options = request.core.encoded_options()
    return _run(request, what, rows, ops().tf_ext_parse_rows, rows, options=options, name=name)


def gather_rows(request: Request, dataset: tf.Tensor, indices: tf.Tensor) -> Any:
    """Returns the rows of the op's `dataset` at a vector of positions, or at one."""
    return _run(request, "indices", indices, ops().tf_ext_gather_rows, dataset, indices)


def _run(request: Request, what: str, items: tf.Tensor, op: Any, *inputs: Any, **named: Any) -> Any:
    if items.shape.rank not in (None, 0, 1):
        raise ValueError(f"{what} must be a scalar or a vector, got shape {items.shape}")
    batch = [None] if items.shape.rank is None else items.shape.as_list()
    # Eagerly, each set of attributes makes a kernel that is kept.
    outputs = request.outputs([None] * len(batch) if tf.executing_eagerly() else batch)
    specs = assembly.tensor_specs(outputs)
    tensors = op(*inputs, **named, single=not batch, **assembly.output_attributes(specs))
    return request.arrangement(assembly.assemble(outputs, tensors, batch))
