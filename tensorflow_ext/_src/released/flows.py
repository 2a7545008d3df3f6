"""A released import path."""

from tensorflow_ext._src.capture.flows import FlowEnd
from tensorflow_ext._src.tfdata.sources import FlowDataset

__all__ = ["FlowDataset", "FlowEnd"]
