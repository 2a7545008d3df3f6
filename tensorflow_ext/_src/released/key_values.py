"""A released import path."""

from tensorflow_ext._src.text.key_values import parse_key_values

__all__ = ["parse_key_values"]
