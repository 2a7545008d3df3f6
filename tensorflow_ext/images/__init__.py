"""Folders of images, a folder for each class, and the crops that are taken from them."""

from tensorflow_ext.images._folder import ImageFolder
from tensorflow_ext.images._sampling import (
    average_crops,
    center_crop,
    random_crop,
    read_image,
    resize,
    ten_crop,
)
from tensorflow_ext.images._source import ImageSource

__all__ = [
    "ImageFolder",
    "ImageSource",
    "average_crops",
    "center_crop",
    "random_crop",
    "read_image",
    "resize",
    "ten_crop",
]
