"""A released import path."""

from tensorflow_ext._src.tfdata.sources import TableDataset

__all__ = ["TableDataset"]
