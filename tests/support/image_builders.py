"""Image files, made by Pillow."""

import io

import numpy as np
from PIL import Image


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def encoded(pixels, kind="PNG", mode="RGB"):
    content = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(content, kind, quality=95)
    return content.getvalue()


def shade(value, size=(8, 8)):
    """A PNG that is known by its one grey value."""
    return encoded(np.full((*size, 3), value, np.uint8))


def write_tree(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root
