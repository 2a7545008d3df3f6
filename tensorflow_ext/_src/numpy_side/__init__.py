"""The NumPy side of the sources. Nothing here imports TensorFlow."""
