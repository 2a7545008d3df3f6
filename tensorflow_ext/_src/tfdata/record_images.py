"""Image fields with TensorFlow's ops, so that the graph holds no Python."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from tensorflow_ext._src.record.schema import Shape
from tensorflow_ext._src.tfdata.tf_compat import unconverted


@unconverted
def decoded(files: tf.Tensor, shape: Shape) -> Any:
    """Returns the pixels of one file, or of a vector of them. Varying sizes make a batch ragged."""
    if files.shape.rank == 0:
        return _pixels(files, shape)
    if None not in shape:
        spec = tf.TensorSpec(shape, tf.uint8)
        return tf.map_fn(
            unconverted(lambda file: _pixels(file, shape)), files, fn_output_signature=spec
        )
    return tf.map_fn(
        unconverted(lambda file: tf.RaggedTensor.from_tensor(_pixels(file, shape))),
        files,
        fn_output_signature=tf.RaggedTensorSpec(shape, tf.uint8, ragged_rank=1),
    )


def _pixels(file: tf.Tensor, shape: Shape) -> tf.Tensor:
    pixels = tf.io.decode_image(file, channels=shape[2], expand_animations=False)
    if None in shape:
        return tf.ensure_shape(pixels, shape)
    pixels.set_shape([None, None, shape[2]])

    def scaled() -> tf.Tensor:
        return tf.saturate_cast(
            tf.round(tf.image.resize(pixels, shape[:2], antialias=True)), tf.uint8
        )

    fits = tf.reduce_all(tf.equal(tf.shape(pixels)[:2], shape[:2]))
    return tf.ensure_shape(tf.cond(fits, lambda: pixels, scaled), shape)
