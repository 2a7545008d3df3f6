"""Reads what release 6c2a347 stored, and turns tensors into the form in which it is stored."""

import json
import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf

RELEASE = Path(__file__).resolve().parents[1] / "fixtures" / "release1"


def stored(name):
    return json.loads((RELEASE / f"{name}.json").read_text())


def copy_of_data(tmp_path):
    """A reader may write an index beside a file, so no test reads the stored files in place."""
    return shutil.copytree(RELEASE / "data", tmp_path / "data")


def _number(value):
    # The last bits of a float64 statistic depend on the order of its sums.
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def plain(value):
    """Returns the structure, dtypes, shapes and values of an element or a dataset, for JSON."""
    if isinstance(value, tf.data.Dataset | tf.data.Iterator | list):
        return [plain(element) for element in value]
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, tuple):
        return {"tuple": [plain(part) for part in value]}
    if isinstance(value, tf.SparseTensor):
        return {"sparse": plain([value.indices, value.values, value.dense_shape])}
    if isinstance(value, tf.RaggedTensor):
        return {"ragged": plain([value.row_splits, value.values])}
    items = np.array(value.numpy(), object if value.dtype == tf.string else None).ravel().tolist()
    if value.dtype in (tf.uint8, tf.bool):
        text = bytes(items).hex()
    elif value.dtype == tf.string:
        text = repr(items)
    else:
        text = " ".join(map(_number, items))
    return f"{value.dtype.name}{value.shape.as_list()} {text}"
