"""A released import path."""

from tensorflow_ext._src.cli.main import Report, main

__all__ = ["Report", "main"]
