"""A released import path."""

from tensorflow_ext._src.sampling.data_source import SPLITS, DataSource

__all__ = ["SPLITS", "DataSource"]
