"""Packet captures, sparse text and array records as batched tensors.

Importing this package does not import TensorFlow. The first use of an op or a dataset does.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from tensorflow_ext import columns, datasets, images, samplers, text
    from tensorflow_ext._loader import load_ops
    from tensorflow_ext.captures import PcapDataset
    from tensorflow_ext.data_source import DataSource
    from tensorflow_ext.errors import DamagedDataError, DataError
    from tensorflow_ext.flows import FlowDataset, FlowEnd
    from tensorflow_ext.inspection import summarize
    from tensorflow_ext.key_values import parse_key_values
    from tensorflow_ext.libsvm import LibsvmDataset, parse_libsvm
    from tensorflow_ext.live import sniff
    from tensorflow_ext.packet_fields import PacketStatus
    from tensorflow_ext.packet_ops import decode_packets, packet_bytes
    from tensorflow_ext.record_dataset import RecordDataset
    from tensorflow_ext.record_files import infer_schema
    from tensorflow_ext.record_parsing import parse_records
    from tensorflow_ext.record_writer import RecordWriter, merge_records, write_records
    from tensorflow_ext.rtp_audio import RtpAudioDataset
    from tensorflow_ext.schema import Field
    from tensorflow_ext.sparse_text import (
        trans_csv_id2dense,
        trans_csv_id2sparse,
        trans_csv_kv2dense,
        trans_csv_kv2sparse,
        trans_csv_to_dense,
    )
    from tensorflow_ext.tables import TableDataset

_SUBMODULES = ("columns", "datasets", "images", "samplers", "text")

_MODULE_OF = {
    "DamagedDataError": "errors",
    "DataError": "errors",
    "DataSource": "data_source",
    "Field": "schema",
    "FlowDataset": "flows",
    "FlowEnd": "flows",
    "LibsvmDataset": "libsvm",
    "PacketStatus": "packet_fields",
    "PcapDataset": "captures",
    "RecordDataset": "record_dataset",
    "RecordWriter": "record_writer",
    "RtpAudioDataset": "rtp_audio",
    "TableDataset": "tables",
    "decode_packets": "packet_ops",
    "infer_schema": "record_files",
    "load_ops": "_loader",
    "merge_records": "record_writer",
    "packet_bytes": "packet_ops",
    "parse_key_values": "key_values",
    "parse_libsvm": "libsvm",
    "parse_records": "record_parsing",
    "sniff": "live",
    "summarize": "inspection",
    "trans_csv_id2dense": "sparse_text",
    "trans_csv_id2sparse": "sparse_text",
    "trans_csv_kv2dense": "sparse_text",
    "trans_csv_kv2sparse": "sparse_text",
    "trans_csv_to_dense": "sparse_text",
    "write_records": "record_writer",
}

__all__ = [
    "DamagedDataError",
    "DataError",
    "DataSource",
    "Field",
    "FlowDataset",
    "FlowEnd",
    "LibsvmDataset",
    "PacketStatus",
    "PcapDataset",
    "RecordDataset",
    "RecordWriter",
    "RtpAudioDataset",
    "TableDataset",
    "columns",
    "datasets",
    "decode_packets",
    "images",
    "infer_schema",
    "load_ops",
    "merge_records",
    "packet_bytes",
    "parse_key_values",
    "parse_libsvm",
    "parse_records",
    "samplers",
    "sniff",
    "summarize",
    "text",
    "trans_csv_id2dense",
    "trans_csv_id2sparse",
    "trans_csv_kv2dense",
    "trans_csv_kv2sparse",
    "trans_csv_to_dense",
    "write_records",
]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
