"""Decodes the pictures that TensorFlow cannot."""

from __future__ import annotations

import io
from typing import Any

# Formats of pixels with a signature. Pillow would also run Ghostscript on what looks like EPS.
_FORMATS = ("AVIF", "BMP", "GIF", "HEIF", "JPEG", "JPEG2000", "JXL", "PNG", "PPM", "TIFF", "WEBP")


def decode_rgb(file: bytes) -> tuple[int, int, bytes]:
    """Returns the height, the width and the pixels of a file's first picture.

    Raises:
        ValueError: The file cannot be read. The message is empty if its format is unknown.
    """
    try:
        from PIL import Image
    except ModuleNotFoundError:
        raise ValueError("Pillow may read it: pip install 'tensorflow-ext[images]'") from None
    Image.init()
    formats = [name for name in _FORMATS if name in Image.OPEN]
    try:
        # Decoding alone would not look at a PNG's checksums.
        Image.open(io.BytesIO(file), formats=formats).verify()
        image = _in_rgb(Image.open(io.BytesIO(file), formats=formats))
        return image.height, image.width, image.tobytes()
    except Image.UnidentifiedImageError:
        raise ValueError("") from None
    except MemoryError:
        raise
    except Exception as error:  # Its decoders raise many kinds.
        raise ValueError(f"Pillow says: {error}") from None


def _in_rgb(image: Any) -> Any:
    if image.mode.startswith("I;16") or (image.mode == "I" and image.format == "PPM"):
        # Converting would make all above 255 white. TensorFlow keeps a PNG's high byte too.
        image = image.convert("I").point(lambda value: value * (1 / 256))
    elif image.mode in ("I", "F"):
        raise ValueError("its 32-bit or signed samples have no fixed range to scale to 8 bits")
    return image.convert("RGB")
