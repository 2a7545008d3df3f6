# The core: C++17 without TensorFlow. core.bzl declares the targets of each folder.
