"""A released import path."""

from tensorflow_ext._src.tfdata.sources import RtpAudioDataset

__all__ = ["RtpAudioDataset"]
