"""A released import path."""

from tensorflow_ext._src.cli.inspection import Progress, index_file, summarize, summarize_file

__all__ = ["Progress", "index_file", "summarize", "summarize_file"]
