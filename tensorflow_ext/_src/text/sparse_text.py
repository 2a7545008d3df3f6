"""The `trans_csv` ops: rows of ids, id:value pairs or numbers as sparse or dense matrices.

All five take these arguments:

    records: A vector of strings, one for each row.
    max_id: The width. An id must be below it. `None` means the widest row of the batch.
    field_delim: One byte that cannot be part of a number. With a space, a run is one delimiter.
    outtype: int32, int64, float32 or float64.
    duplicates: For an id that a row repeats: `"keep"` (sparse keeps all, dense the largest),
        `"last"`, `"sum"` or `"error"`.
    max_bytes: A larger dense output is an error.

A bad row raises `InvalidArgumentError` with its number, the byte and the token.
"""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.loader import ops
from tensorflow_ext._src.text import op_inputs, text_checks
from tensorflow_ext._src.text.text_checks import MAX_DENSE_BYTES
from tensorflow_ext._src.tfdata import assembly
from tensorflow_ext._src.tfdata.tf_compat import unconverted

_WIDEST = -1048575  # DeepRec's spelling of None, which the kernel takes too.


@unconverted
def trans_csv_id2sparse(
    records: Any,
    max_id: int | None,
    id_as_value: bool = True,
    field_delim: str = ",",
    default_value: float = 1,
    name: str | None = None,
    *,
    outtype: Any = None,
    duplicates: str = "keep",
) -> tf.SparseTensor:
    """Reads rows of ids. The value at an id is the id, or else `default_value`.

    >>> trans_csv_id2sparse(["5,1", "", "3"], 8).indices.numpy().tolist()
    [[0, 1], [0, 5], [2, 3]]
    """
    inputs = _id_inputs(id_as_value, default_value, outtype)
    return _sparse(_inputs(records, max_id, field_delim, duplicates, inputs), name)


@unconverted
def trans_csv_id2dense(
    records: Any,
    max_id: int | None,
    id_as_value: bool = False,
    field_delim: str = ",",
    default_value: float = 1,
    name: str | None = None,
    *,
    outtype: Any = None,
    duplicates: str = "keep",
    max_bytes: int = MAX_DENSE_BYTES,
) -> tf.Tensor:
    """Reads rows of ids into a matrix with `default_value` (or the id) at each, and 0 elsewhere.

    >>> trans_csv_id2dense(["3,0", "1"], 4).numpy().tolist()
    [[1, 0, 0, 1], [0, 1, 0, 0]]
    """
    inputs = _id_inputs(id_as_value, default_value, outtype)
    return _dense(_inputs(records, max_id, field_delim, duplicates, inputs), max_bytes, name)


@unconverted
def trans_csv_kv2sparse(
    records: Any,
    max_id: int | None,
    field_delim: str = ",",
    outtype: Any = tf.float32,
    name: str | None = None,
    *,
    duplicates: str = "keep",
) -> tf.SparseTensor:
    """Reads rows of id:value pairs, and sorts each by id.

    >>> trans_csv_kv2sparse(["6:0.5,2:-1", "0:3e2"], 8).values.numpy().tolist()
    [-1.0, 0.5, 300.0]
    """
    inputs = _value_inputs("key_values", outtype)
    return _sparse(_inputs(records, max_id, field_delim, duplicates, inputs), name)


@unconverted
def trans_csv_kv2dense(
    records: Any,
    max_id: int | None,
    field_delim: str = ",",
    outtype: Any = tf.float32,
    name: str | None = None,
    *,
    duplicates: str = "keep",
    max_bytes: int = MAX_DENSE_BYTES,
) -> tf.Tensor:
    """Reads rows of id:value pairs into a matrix that is 0 elsewhere.

    >>> trans_csv_kv2dense(["2:0.5 0:4"], 3, " ").numpy().tolist()
    [[4.0, 0.0, 0.5]]
    """
    inputs = _value_inputs("key_values", outtype)
    return _dense(_inputs(records, max_id, field_delim, duplicates, inputs), max_bytes, name)


@unconverted
def trans_csv_to_dense(
    records: Any,
    max_id: int | None,
    field_delim: str = ",",
    outtype: Any = tf.float32,
    name: str | None = None,
    *,
    max_bytes: int = MAX_DENSE_BYTES,
) -> tf.Tensor:
    """Reads rows of up to `max_id` numbers into a matrix, padded with 0.

    >>> trans_csv_to_dense(["1.5,2", "7"], 3).numpy().tolist()
    [[1.5, 2.0, 0.0], [7.0, 0.0, 0.0]]
    """
    inputs = _value_inputs("values", outtype)
    return _dense(_inputs(records, max_id, field_delim, "keep", inputs), max_bytes, name)


def _value_inputs(syntax: str, outtype: Any) -> dict[str, Any]:
    unused = np.zeros((), op_inputs.matrix_type("outtype", outtype).as_numpy_dtype)
    return {"syntax": syntax, "id_as_value": False, "default_value": unused}


def _id_inputs(id_as_value: Any, default_value: Any, outtype: Any) -> dict[str, Any]:
    value = text_checks.real("default_value", default_value)
    if outtype is None:
        outtype = tf.int64 if isinstance(value, numbers.Integral) else tf.float32
    dtype = op_inputs.matrix_type("outtype", outtype)
    return {
        "syntax": "ids",
        "id_as_value": checks.flag("id_as_value", id_as_value),
        "default_value": text_checks.scalar("default_value", value, dtype.name),
    }


def _inputs(
    records: Any, max_id: Any, field_delim: Any, duplicates: Any, inputs: dict[str, Any]
) -> dict[str, Any]:
    """Completes the op's inputs and attributes with those that all five share."""
    rows = op_inputs.records(records)
    if max_id is None:
        width = _WIDEST
    elif checks.static_value(max_id) is None and max_id.dtype.is_integer:
        width = tf.cast(max_id, tf.int64)
    else:
        width = checks.integer("max_id", max_id, -checks.INT64_MAX)
        if width < 0 and width != _WIDEST:
            raise ValueError(f"max_id must be at least 0, or None for the widest row; got {width}")
    return inputs | {
        "records": rows,
        "max_id": width,
        "default_value": tf.constant(inputs["default_value"]),
        "field_delim": text_checks.delimiter(
            "field_delim", field_delim, inputs["syntax"] == "key_values"
        ),
        "duplicates": text_checks.duplicates(duplicates),
    }


def _sparse(inputs: dict[str, Any], name: str | None) -> tf.SparseTensor:
    indices, values, shape = ops().tf_ext_trans_csv_sparse(**inputs, name=name)
    rows = inputs["records"].shape.with_rank(1)[0]
    width = inputs["max_id"]
    known = [rows, width if isinstance(width, int) and width >= 0 else None]
    return assembly.sparse(indices, values, shape, known)


def _dense(inputs: dict[str, Any], max_bytes: Any, name: str | None) -> tf.Tensor:
    max_bytes = checks.integer("max_bytes", max_bytes)
    return ops().tf_ext_trans_csv_dense(**inputs, max_bytes=max_bytes, name=name)
