"""What the tf.data and the NumPy side share: a source's request to the core, and its report."""
