"""A released import path."""

from tensorflow_ext._src.capture.packet_ops import decode_packets, packet_bytes

__all__ = ["decode_packets", "packet_bytes"]
