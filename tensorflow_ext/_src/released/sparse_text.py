"""A released import path."""

from tensorflow_ext._src.text.sparse_text import (
    trans_csv_id2dense,
    trans_csv_id2sparse,
    trans_csv_kv2dense,
    trans_csv_kv2sparse,
    trans_csv_to_dense,
)

__all__ = [
    "trans_csv_id2dense",
    "trans_csv_id2sparse",
    "trans_csv_kv2dense",
    "trans_csv_kv2sparse",
    "trans_csv_to_dense",
]
