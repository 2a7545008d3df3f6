"""Loading one image, and taking samples from it."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.loader import ops
from tensorflow_ext._src.tfdata.tf_compat import unconverted

Size = int | tuple[int, int]
_LONGEST_SIDE = 2**16


def _pair(name: str, size: Any) -> tuple[int, int]:
    sides = list(size) if isinstance(size, list | tuple) else [size, size]
    if len(sides) != 2:
        raise ValueError(f"{name} must be a number or (height, width), got {size!r}")
    height, width = (checks.integer(name, side, 1, _LONGEST_SIDE) for side in sides)
    return height, width


def _load(path: Any, size: Size | None, channels: int, skip: bool) -> tuple[tf.Tensor, tf.Tensor]:
    if channels not in (1, 3):
        raise ValueError(f"channels must be 1 or 3, got {channels!r}")
    height, width = (0, 0) if size is None else _pair("load_size", size)
    exact = isinstance(size, list | tuple)
    image, readable = ops().tf_ext_read_image(
        path,
        channels=channels,
        height=height if exact else 0,
        width=width if exact else 0,
        shorter_side=0 if exact else height,
        skip=skip,
    )
    return image, readable


@unconverted
def read_image(path: Any, load_size: Size | None = None, channels: int = 3) -> tf.Tensor:
    """Returns a picture file as uint8 `[height, width, channels]`.

    TensorFlow decodes JPEG, PNG, GIF, WebP and plain BMP, and Pillow (the extra `images`) the rest.
    `load_size` is `(height, width)`, or the length of the shorter side. An error names the file.
    """
    name = os.fsencode(path) if isinstance(path, str | os.PathLike) else path
    return _load(name, load_size, channels, skip=False)[0]


@unconverted
def resize(image: Any, size: Size) -> tf.Tensor:
    """Resizes to `(height, width)`, or the shorter side to a number. The dtype stays."""
    image = tf.convert_to_tensor(image)
    sides: Any = _pair("size", size)
    if not isinstance(size, list | tuple):
        old = tf.shape(image, tf.int64)[-3:-1]
        shorter = tf.reduce_min(old)
        sides = tf.cast((old * size + shorter // 2) // shorter, tf.int32)
    resized = tf.image.resize(image, sides)
    return tf.cast(tf.round(resized) if image.dtype.is_integer else resized, image.dtype)


def _crops(image: Any, size: Size, corners: Callable[[tf.Tensor], Any]) -> list[tf.Tensor]:
    """`corners` gives each crop's top and left, from how much larger the image is."""
    image = tf.convert_to_tensor(image)
    height, width = _pair("size", size)
    spare = tf.shape(image)[-3:-1] - [height, width]
    problem = f"the image is smaller than the crop of {height} x {width}"
    if (image.shape[-3] or height) < height or (image.shape[-2] or width) < width:
        raise ValueError(f"{problem}: its shape is {image.shape}")
    with tf.control_dependencies([tf.Assert(tf.reduce_all(spare >= 0), [problem])]):
        spare = tf.identity(spare)
    return [
        tf.ensure_shape(
            image[..., top : top + height, left : left + width, :],
            [*image.shape[:-3], height, width, image.shape[-1]],
        )
        for top, left in corners(spare)
    ]


@unconverted
def center_crop(image: Any, size: Size) -> tf.Tensor:
    """Returns the middle of an image, or of each of a batch. `size` is a pair, or a square's."""
    return _crops(image, size, lambda spare: [(spare[0] // 2, spare[1] // 2)])[0]


@unconverted
def random_crop(image: Any, size: Size, seed: Any) -> tf.Tensor:
    """Returns a crop at a uniformly drawn place. `seed` is two integers, as for stateless ops."""

    def corner(spare: tf.Tensor) -> list[Any]:
        chance = tf.random.stateless_uniform([2], seed, 0, 2**31 - 1, tf.int32)
        return [tf.unstack(chance % (spare + 1), 2)]

    return _crops(image, size, corner)[0]


@unconverted
def ten_crop(image: Any, size: Size) -> tf.Tensor:
    """Returns `[..., 10, height, width, channels]`: five crops, and then their mirror images.

    The five are the centre, top left, top right, bottom left and bottom right.
    """

    def corners(spare: tf.Tensor) -> list[Any]:
        bottom, right = spare[0], spare[1]
        return [(bottom // 2, right // 2), (0, 0), (0, right), (bottom, 0), (bottom, right)]

    five = tf.stack(_crops(image, size, corners), axis=-4)
    return tf.concat([five, tf.reverse(five, [-2])], axis=-4)


def average_crops(predict: Callable[[tf.Tensor], Any], crops: Any) -> Any:
    """Returns `predict`'s mean output for each image of `[batch, crops, height, width, channels]`.

    `predict`, a model for instance, is called once, with all crops as one batch.
    """
    crops = tf.convert_to_tensor(crops)
    if crops.shape.rank != 5:
        raise ValueError(f"crops must be [batch, crops, height, width, channels]: {crops.shape}")
    shape = tf.shape(crops)
    merged = tf.reshape(crops, tf.concat([[-1], shape[2:]], 0))

    def mean(output: tf.Tensor) -> tf.Tensor:
        output = tf.convert_to_tensor(output)
        if not output.dtype.is_floating:
            raise TypeError(f"predict must give scores, not {output.dtype.name}")
        return tf.reduce_mean(
            tf.reshape(output, tf.concat([shape[:2], tf.shape(output)[1:]], 0)), 1
        )

    outputs = predict(tf.ensure_shape(merged, [None, *crops.shape[2:]]))
    return tf.nest.map_structure(mean, outputs)


_CROPS: dict[str, Callable[[tf.Tensor, Size, Any], tf.Tensor]] = {
    "center_crop": lambda image, size, seed: center_crop(image, size),
    "random_crop": random_crop,
    "ten_crop": lambda image, size, seed: ten_crop(image, size),
}


@dataclass(frozen=True)
class Sampling:
    """How a file becomes a sample. The fields are arguments of `ImageFolder.dataset`."""

    load_size: Size | None
    sample_size: Size | None
    sample: str | Callable[[tf.Tensor, tf.Tensor], Any]
    channels: int
    skip: bool

    def __post_init__(self) -> None:
        if callable(self.sample):
            if self.sample_size is not None:
                raise ValueError("a function as sample= decides the size; leave sample_size out")
        elif checks.choice("sample", self.sample, ("resize", *_CROPS)) != "resize":
            if self.sample_size is None or self.load_size is None:
                raise ValueError(f"sample={self.sample!r} needs load_size and sample_size")
            height, width = _pair("sample_size", self.sample_size)
            most_height, most_width = _pair("load_size", self.load_size)
            if height > most_height or width > most_width:
                raise ValueError(
                    f"sample_size {self.sample_size} exceeds load_size {self.load_size}"
                )

    @property
    def is_random(self) -> bool:
        """Whether `take` needs a seed."""
        return callable(self.sample) or self.sample == "random_crop"

    @property
    def takes_batches(self) -> bool:
        """Whether `take` should get vectors: small images cost less than a step of tf.data."""
        size = self.sample_size or (
            self.load_size if isinstance(self.load_size, list | tuple) else None
        )
        if self.sample != "resize" or self.skip or size is None:
            return False
        return math.prod(_pair("load_size or sample_size", size)) <= 128 * 128

    def take(self, path: tf.Tensor, seed: tf.Tensor | None) -> tuple[Any, tf.Tensor]:
        """Returns the sample, and whether the file was readable."""
        if self.sample == "resize" and self.sample_size is not None:
            return _load(path, _pair("sample_size", self.sample_size), self.channels, self.skip)
        image, readable = _load(path, self.load_size, self.channels, self.skip)
        if callable(self.sample):
            return self.sample(image, seed), readable
        if self.sample_size is None:
            return image, readable
        return _CROPS[self.sample](image, self.sample_size, seed), readable
