"""A released import path."""

from tensorflow_ext._src.tfdata.sources import PcapDataset

__all__ = ["PcapDataset"]
