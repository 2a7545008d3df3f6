"""Image fields with Pillow: for the writer, and for the NumPy side."""

from __future__ import annotations

import io
import sys
from typing import Any

import numpy as np

from tensorflow_ext._src.base.conversion import Array
from tensorflow_ext._src.numpy_side.assembly import Ragged
from tensorflow_ext._src.record.schema import Shape
from tensorflow_ext.errors import DataError

_MODES = {1: "L", 3: "RGB", 4: "RGBA"}
_MAGIC = (b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n")


def _pillow() -> Any:
    try:
        from PIL import Image
    except ModuleNotFoundError:
        raise ImportError(
            "image fields need Pillow. Run: pip install 'tensorflow-ext[images]'"
        ) from None
    return Image


def is_picture(value: Any) -> bool:
    """Returns whether a value is a PIL image."""
    return "PIL.Image" in sys.modules and isinstance(value, _pillow().Image)


def channels_of(picture: Any) -> int:
    """Returns how many channels hold all of a PIL image."""
    return 4 if picture.has_transparency_data else 1 if picture.mode in ("1", "L") else 3


def encoded(value: Any, channels: int | None) -> bytes:
    """Returns a file's bytes as they are, and an array or PIL image as a PNG."""
    if isinstance(value, bytes | bytearray | memoryview):
        if not bytes(value[:8]).startswith(_MAGIC):
            raise ValueError("expected the bytes of a JPEG or PNG file")
        return bytes(value)
    if not is_picture(value):
        pixels = np.asarray(value)
        pixels = pixels[..., None] if pixels.ndim == 2 else pixels
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (channels,) or pixels.size == 0:
            raise ValueError(
                f"expected a file's bytes, a PIL image or uint8 [height, width, {channels}],"
                f" found {pixels.dtype.name} {list(pixels.shape)}"
            )
        value = _pillow().fromarray(pixels[..., 0] if channels == 1 else pixels)
    if value.mode[0] in "IF":
        raise ValueError(
            f"an image of mode {value.mode} has more than 8 bits; store it as an array"
        )
    file = io.BytesIO()
    value.convert(_MODES[channels_of(value)]).save(file, "PNG")
    return file.getvalue()


def decoded(files: Array, shape: Shape, key: str) -> Any:
    """Returns the pixels of one file, or of a vector of them. Varying sizes make a batch ragged."""
    images = [_pixels(file, shape, key) for file in files.flat]
    if files.ndim == 0:
        return images[0]
    if None not in shape:
        return np.array(images, np.uint8).reshape(-1, *(size or 0 for size in shape))
    channels = shape[2] or 0
    heights = [len(image) for image in images]
    widths = np.repeat([image.shape[1] for image in images], heights)
    rows = [np.empty((0, channels), np.uint8), *(image.reshape(-1, channels) for image in images)]
    return Ragged(Ragged(np.concatenate(rows), _splits(widths)), _splits(heights))


def _splits(lengths: Any) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def _pixels(file: bytes, shape: Shape, key: str) -> Array:
    pillow = _pillow()
    height, width, channels = shape
    try:
        picture = pillow.open(io.BytesIO(file), formats=("JPEG", "PNG", "GIF", "BMP"))
        if picture.mode.startswith("I"):  # Converting would clip 16 bits, and not scale them.
            picture = pillow.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        picture = picture.convert(_MODES[channels or 0])
    except (OSError, SyntaxError, ValueError, pillow.DecompressionBombError) as error:
        reason = "it is no JPEG or PNG" if "cannot identify" in str(error) else error
        raise DataError(f"key {key!r}: an image cannot be decoded: {reason}") from None
    if height is not None and picture.size != (width, height):
        # Band by band, as TensorFlow does it. Pillow would weigh the colours by their alpha.
        bands = [
            band.resize((width, height), pillow.Resampling.BILINEAR) for band in picture.split()
        ]
        picture = pillow.merge(picture.mode, bands)
    return np.array(picture).reshape(picture.height, picture.width, -1)
