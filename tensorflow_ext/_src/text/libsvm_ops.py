"""Parses libsvm lines that are strings already."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from tensorflow_ext._src.engine.request import Request, given
from tensorflow_ext._src.text import op_inputs, text_checks
from tensorflow_ext._src.tfdata.row_ops import parse_rows
from tensorflow_ext._src.tfdata.tf_compat import unconverted


@unconverted
def parse_libsvm(
    records: Any,
    max_id: int | None,
    *,
    index_base: int = 0,
    multilabel: bool = False,
    duplicates: str = "keep",
    ffm: bool = False,
    dtype: Any = tf.float32,
    name: str | None = None,
) -> dict[str, Any]:
    """Returns `label`, sparse `features`, `qid` (-1 if absent) and `weight` (1 if absent).

    >>> batch = parse_libsvm(["1 qid:7 2:0.5 0:4", "-1"], 3)
    >>> tf.sparse.to_dense(batch["features"]).numpy().tolist(), batch["qid"].numpy().tolist()
    ([[4.0, 0.0, 0.5], [0.0, 0.0, 0.0]], [7, -1])

    Args:
        records: A vector of strings, one for each row.
        max_id: The width of `features`. `None` means the widest row of the batch.
        index_base: 0, or 1 to subtract one from each id. It is never guessed.
        multilabel: Labels are lists such as `2,5`, which may be empty, and `label` is ragged.
        duplicates: For an id that a row repeats: `"keep"`, `"last"`, `"sum"` or `"error"`.
        ffm: Features are `field:id:value`. `fields` is sparse, with the indices of `features`.
        dtype: float32 or float64, for features, labels and weights.
        name: The op's name.
    """
    options = given(locals(), but=["records", "name"]) | {"dtype": text_checks.type_name(dtype)}
    request = Request("libsvm", options)
    rows = op_inputs.records(records)
    batch: dict[str, Any] = parse_rows(request, rows, name)
    return batch
