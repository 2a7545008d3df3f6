"""A released import path."""

from tensorflow_ext._src.record.recipe import Metadata, find

__all__ = ["Metadata", "find"]
