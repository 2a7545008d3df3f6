"""Rows of keys and weights, as input to an embedding."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.loader import ops
from tensorflow_ext._src.text import op_inputs, text_checks
from tensorflow_ext._src.tfdata.assembly import ragged_pair
from tensorflow_ext._src.tfdata.tf_compat import unconverted


@unconverted
def parse_key_values(
    records: Any,
    *,
    key: str = "int",
    num_buckets: int | None = None,
    field_delim: str = ",",
    kv_delim: str | None = ":",
    name: str | None = None,
) -> tuple[tf.RaggedTensor, tf.RaggedTensor]:
    """Returns ragged int64 ids and float32 weights, in input order.

    They suit `tf.nn.safe_embedding_lookup_sparse`. A key without a value weighs 1.

    >>> ids, weights = parse_key_values(["7:0.5,3", ""])
    >>> ids.to_list(), weights.to_list()
    ([[7, 3], []], [[0.5, 1.0], []])

    Args:
        records: A vector of strings, one for each row.
        key: `"int"` or `"hex"` for 64 bits, which are kept bit for bit, or `"hash"` for any
            string, hashed as by `tf.strings.to_hash_bucket_fast`.
        num_buckets: Take each id modulo this, as an unsigned number.
        field_delim: One byte between keys. With a space, a run is one delimiter.
        kv_delim: One byte before a weight; the last in a token counts. `None` if there are none.
        name: The op's name.
    """
    kind = text_checks.key(key)
    outer, inner = text_checks.key_delimiters("field_delim", field_delim, kv_delim, kind)
    tensors = ops().tf_ext_parse_key_values(
        op_inputs.records(records),
        key=kind,
        num_buckets=0 if num_buckets is None else checks.integer("num_buckets", num_buckets, 1),
        field_delim=outer,
        kv_delim=inner,
        name=name,
    )
    return ragged_pair(*tensors)
