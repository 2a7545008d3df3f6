"""A released import path."""

from tensorflow_ext._src.text.libsvm_ops import parse_libsvm
from tensorflow_ext._src.tfdata.sources import LibsvmDataset

__all__ = ["LibsvmDataset", "parse_libsvm"]
