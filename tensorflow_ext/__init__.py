"""Packet captures, tables, sparse text and array records as batched tensors.

Importing this package does not import TensorFlow. The first use of an op or of a tf.data source
does, and nothing in `tensorflow_ext.numpy` ever does.
"""

import os

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Keeps the import paths of earlier releases working, such as `tensorflow_ext.captures`.
__path__.append(os.path.join(__path__[0], "_src", "released"))
