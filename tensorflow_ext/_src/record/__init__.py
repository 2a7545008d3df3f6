"""Datasets of TFRecords."""
