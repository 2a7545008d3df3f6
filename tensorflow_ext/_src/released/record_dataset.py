"""A released import path."""

from tensorflow_ext._src.tfdata.sources import RecordDataset

__all__ = ["RecordDataset"]
