"""Splits, samplers and preprocessing on tf.data."""
