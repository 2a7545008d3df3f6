"""A source as a stream of Arrow batches."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.engine.request import Arrangement, Output, Request
from tensorflow_ext._src.numpy_side import source
from tensorflow_ext._src.numpy_side.assembly import Ragged

# For a source of single rows.
_BATCH_SIZE = 1024
_IP_FIELDS = ("src_ip", "dst_ip", "Src IP", "Dst IP")
_MAC_FIELDS = ("src_mac", "dst_mac")


def arrow_batches(request: Request) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    """Returns the schema, and a pass over a source with a column for each of its outputs."""
    flat = request.changed(batch_size=request.options["batch_size"] or _BATCH_SIZE)
    flat.arrangement = Arrangement()
    flat.core.epochs = request.core.epochs
    # The splits of groups are no column: they have a value for each group.
    outputs = [output for output in flat.outputs([None]) if output.name != "group_splits"]
    places = {name: place for place, name in enumerate(_order(request))}
    outputs.sort(key=lambda output: places.get(output.name, len(places)))
    schema = pa.schema([(output.name, _type(request, output)) for output in outputs])

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in source.Iterator(source.opened(flat), source.cores()):
            columns = [_column(batch[field.name], field.type) for field in schema]
            yield pa.record_batch(columns, schema=schema)

    return schema, batches()


def _order(request: Request) -> Sequence[str]:
    fields = request.options.get("fields")
    if isinstance(fields, list):
        return fields
    if request.source == "flows" and not request.arrangement.order:
        return native.flow_columns(False)
    return request.arrangement.order


def _type(request: Request, output: Output) -> pa.DataType:
    is_capture = "tunnels" in request.options
    if is_capture and output.name in (*_IP_FIELDS, *_MAC_FIELDS):
        return pa.string()
    dtypes = [dtype for dtype, _ in output.tensors]
    if output.layout in ("sparse", "sparse_values", "ragged_pairs", "dense_pairs"):
        values = _number_type(output.name, dtypes[0 if output.layout == "sparse_values" else 1])
        return pa.large_list(pa.struct([("id", pa.int64()), ("value", values)]))
    if dtypes[0] != "string":
        result = _number_type(output.name, dtypes[0])
    elif request.source == "records" or (is_capture and output.name == "data"):
        result = pa.large_binary()
    else:
        result = pa.string()
    for size in reversed(output.shape):
        result = pa.large_list(result) if size is None else pa.list_(result, size)
    return result


def _number_type(name: str, dtype: str) -> pa.DataType:
    if dtype.startswith("complex"):
        raise TypeError(f"{name!r} is {dtype}, and Arrow has no complex numbers")
    return pa.from_numpy_dtype(np.dtype("float32" if dtype == "bfloat16" else dtype))


def _column(value: Any, kind: pa.DataType) -> pa.Array:
    if isinstance(value, Ragged):
        return _lists(_column(value.values, kind.value_type), value.row_splits, kind)
    if isinstance(value, tuple) and isinstance(value[0], np.ndarray):
        splits = np.arange(len(value[0]) + 1) * value[0].shape[1]
        return _pairs(value[0].ravel(), value[1].ravel(), splits, kind)
    if isinstance(value, tuple):
        return _pairs(value[0].values, value[1].values, value[0].row_splits, kind)
    if not isinstance(value, np.ndarray):
        return _pairs(value.indices, value.data, value.indptr, kind)
    if kind == pa.string():
        return _texts(value)
    if value.ndim == 1:
        return pa.array(value.astype(np.float32) if value.dtype.name == "bfloat16" else value, kind)
    items = value.reshape(math.prod(value.shape[:2]), *value.shape[2:])
    splits = np.arange(len(value) + 1) * value.shape[1]
    return _lists(_column(items, kind.value_type), splits, kind)


def _lists(items: pa.Array, splits: Any, kind: pa.DataType) -> pa.Array:
    if pa.types.is_fixed_size_list(kind):
        return pa.Array.from_buffers(kind, len(splits) - 1, [None], children=[items])
    return pa.LargeListArray.from_arrays(pa.array(splits, pa.int64()), items)


def _pairs(ids: Any, values: Any, splits: Any, kind: pa.DataType) -> pa.Array:
    fields = list(kind.value_type)
    parts = [_column(part, field.type) for part, field in zip((ids, values), fields, strict=True)]
    return _lists(pa.StructArray.from_arrays(parts, fields=fields), splits, kind)


def _texts(value: Any) -> pa.Array:
    texts: Iterable[Any] = value
    if value.ndim == 2:
        is_ip = value.shape[1] == 16
        texts = native.format_ip(value) if is_ip else [row.tobytes().hex(":") for row in value]
    try:
        return pa.array(texts, pa.binary()).cast(pa.string())
    except pa.ArrowInvalid:  # A name on the wire can hold any bytes.
        return pa.array([text.decode(errors="backslashreplace") for text in texts], pa.string())
