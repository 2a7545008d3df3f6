"""Pictures that TensorFlow refuses or misreads, and folders that fail as a whole."""

import io
import struct
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

from helpers import ROOT, flipped, until_error
from image_builders import encoded, noise, shade, write_tree
from tensorflow_ext import images

PIXELS = noise(4, 8)
PALETTE = noise(1, 256, 1)[0]
SHADES = PIXELS[..., 0]


def bmp(bits, rows, compression=0, extra=b""):
    """`rows` are from the top, and `extra` is the palette or the masks."""
    body = b"".join(reversed(rows))
    info = struct.pack("<IiiHHIIiiII", 40, 8, 4, 1, bits, compression, len(body), 0, 0, 0, 0)
    start = 54 + len(extra)
    return b"BM" + struct.pack("<III", start + len(body), 0, start) + info + extra + body


def palette(count):
    return np.pad(PALETTE[:count, ::-1], [(0, 0), (0, 1)]).tobytes()


def runs(rows):
    """Three runs and the end of the line, which take as many bytes as plain pixels."""
    return [bytes([3, row[0], 3, row[1], 2, row[2], 0, 0]) for row in rows]


def saved(array, kind, **options):
    content = io.BytesIO()
    Image.fromarray(array).save(content, kind, **options)
    return content.getvalue()


def grey(values):
    return np.repeat(values[..., None], 3, -1)


def old_bmp():
    body = PIXELS[::-1, :, ::-1].tobytes()
    return b"BM" + struct.pack("<IIIIHHHH", 26 + len(body), 0, 26, 12, 8, 4, 1, 24) + body


FIVE_BITS = PIXELS.astype("<u2") >> 3
# Each file, and its pixels.
PICTURES = {
    "masks.bmp": (
        bmp(
            32,
            [np.pad(row[:, ::-1], [(0, 0), (1, 0)]).tobytes() for row in PIXELS],
            3,
            struct.pack("<III", 0xFF000000, 0xFF0000, 0xFF00),
        ),
        PIXELS,
    ),
    "1.bmp": (saved(SHADES > 127, "BMP"), grey((SHADES > 127) * 255)),
    "4.bmp": (
        bmp(4, [bytes(row[::2] << 4 | row[1::2]) for row in SHADES % 16], 0, palette(16)),
        PALETTE[SHADES % 16],
    ),
    "16.bmp": (
        bmp(16, [(r[:, 0] << 10 | r[:, 1] << 5 | r[:, 2]).tobytes() for r in FIVE_BITS]),
        FIVE_BITS * 255 // 31,
    ),
    "runs.bmp": (
        bmp(8, runs(SHADES), 1, palette(256)),
        PALETTE[np.repeat(SHADES[:, :3], [3, 3, 2], 1)],
    ),
    "old.bmp": (old_bmp(), PIXELS),
    "colour.ppm": (b"P6 8 4 255\n" + PIXELS.tobytes(), PIXELS),
    "deep.pgm": (
        b"P5 8 4 65535\n" + (SHADES * np.uint16(257)).astype(">u2").tobytes(),
        grey(SHADES),
    ),
    "colour.tiff": (saved(PIXELS, "TIFF", compression="tiff_lzw"), PIXELS),
    "deep.tiff": (saved(SHADES * np.uint16(257), "TIFF"), grey(SHADES)),
    "deep.png": (saved(SHADES * np.uint16(257), "PNG"), grey(SHADES)),
    "alpha.webp": (saved(np.dstack([PIXELS, SHADES | 1]), "WEBP", lossless=True), PIXELS),
    "moving.webp": (
        saved(
            PIXELS, "WEBP", lossless=True, save_all=True, append_images=[Image.new("RGB", (8, 4))]
        ),
        PIXELS,
    ),
}


@pytest.mark.parametrize("name", PICTURES)
def test_an_unusual_picture_has_its_true_pixels(tmp_path, name):
    content, expected = PICTURES[name]
    found = images.read_image(write_tree(tmp_path, {name: content}) / name)
    np.testing.assert_allclose(found, expected, atol=name == "16.bmp")


def test_a_folder_of_them_is_read_in_batches_by_a_graph_without_python(tmp_path):
    write_tree(tmp_path / "a", {name: content for name, (content, _) in PICTURES.items()})
    dataset = images.ImageFolder(tmp_path).dataset(5, sample_size=(4, 8))
    assert b"PyFunc" not in dataset._as_serialized_graph().numpy()
    found = np.concatenate([pixels for pixels, _ in dataset])
    np.testing.assert_allclose(found, [PICTURES[name][1] for name in sorted(PICTURES)], atol=1)


@pytest.mark.usefixtures("corpus")
def test_the_pictures_among_the_known_faults():
    faults = Path(ROOT.parent, "shared", "faults")
    for path in [*faults.glob("*.bmp"), faults / "picture.ppm"]:
        np.testing.assert_array_equal(images.read_image(path), Image.open(path).convert("RGB"))


def test_without_pillow_the_error_names_the_extra(tmp_path, monkeypatch):
    write_tree(tmp_path, {"masks": PICTURES["masks.bmp"][0], "plain": encoded(PIXELS, "BMP")})
    monkeypatch.setitem(sys.modules, "PIL", None)
    np.testing.assert_array_equal(images.read_image(tmp_path / "plain"), PIXELS)
    with pytest.raises(tf.errors.DataLossError, match=r"masks: .*tensorflow-ext\[images\]"):
        images.read_image(tmp_path / "masks")


@pytest.mark.parametrize(
    "content",
    [
        flipped(encoded(PIXELS), 8 * (len(encoded(PIXELS)) - 14)),
        PICTURES["colour.ppm"][0][:-5],
        PICTURES["4.bmp"][0][:-5],
        saved(SHADES.astype("f4"), "TIFF"),
        b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n",
    ],
    ids=["png with a bad checksum", "cut ppm", "cut bmp", "floats", "eps"],
)
def test_pillow_makes_nothing_up(tmp_path, content):
    with pytest.raises(tf.errors.DataLossError, match="x: not a readable image"):
        images.read_image(write_tree(tmp_path, {"x": content}) / "x")


@pytest.mark.parametrize("size", [(1, 60000), (60000, 1)])
def test_a_thin_strip_is_a_fault_and_not_stretched_to_gigabytes(tmp_path, size):
    write_tree(tmp_path, {"a/strip.png": shade(1, size), "a/usual.png": shade(2)})
    with pytest.raises(tf.errors.DataLossError, match=r"strip\.png: load_size=256 would stretch"):
        images.read_image(tmp_path / "a/strip.png", 256)
    sizes = {"load_size": 256, "sample_size": 224, "sample": "center_crop"}
    kept = images.ImageFolder(tmp_path).dataset(**sizes, on_error="skip")
    assert [int(image[0, 0, 0]) for image, _ in kept] == [2]
    assert images.read_image(tmp_path / "a/strip.png", (256, 256)).shape == [256, 256, 3]


@pytest.mark.parametrize("moved", ["root", "root/b", "targets"])
def test_a_folder_that_is_gone_is_never_skipped(tmp_path, moved):
    write_tree(tmp_path, {"root/b/1.png": shade(1), "targets/2.png": shade(2)})
    (tmp_path / "root/b/2.png").symlink_to(tmp_path / "targets/2.png")
    dataset = images.ImageFolder(tmp_path / "root").dataset(on_error="skip")
    (tmp_path / moved).rename(tmp_path / "elsewhere")
    assert isinstance(until_error(dataset)[1], tf.errors.NotFoundError)
