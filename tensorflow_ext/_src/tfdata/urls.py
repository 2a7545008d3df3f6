"""TensorFlow's file systems for the pybind11 module, which imports this when it meets a URL."""

from __future__ import annotations

import tensorflow as tf


def exists(url: str) -> bool:
    try:
        return bool(tf.io.gfile.exists(url))
    except tf.errors.UnimplementedError as error:
        raise ValueError(f"{url}: {error.message}") from None


def is_directory(url: str) -> bool:
    return bool(tf.io.gfile.isdir(url))


def size(url: str) -> int:
    return int(tf.io.gfile.stat(url).length)


def read(url: str, offset: int, count: int) -> bytes:
    with tf.io.gfile.GFile(url, "rb") as file:
        file.seek(offset)
        return bytes(file.read(count))


def glob(pattern: str) -> list[str]:
    try:
        return list(tf.io.gfile.glob(pattern))
    except tf.errors.NotFoundError:
        return []


def list_names(url: str) -> list[str]:
    return [name.rstrip("/") for name in tf.io.gfile.listdir(url)]
