"""A released import path."""

from tensorflow_ext._src.capture.live import LiveCapture, sniff

__all__ = ["LiveCapture", "sniff"]
