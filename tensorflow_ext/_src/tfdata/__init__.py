"""The tf.data side of the sources."""
