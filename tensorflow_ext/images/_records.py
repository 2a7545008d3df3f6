"""Keeps decoded images as records, for as long as their files stay the same."""

from __future__ import annotations

import errno
import warnings
from pathlib import Path

import tensorflow as tf

from tensorflow_ext._src.base.local_files import building_in, replace_file
from tensorflow_ext._src.record.writer import write_records
from tensorflow_ext._src.sampling.examples import BLOCK, Examples
from tensorflow_ext._src.tfdata.sources import RecordDataset
from tensorflow_ext._src.tfdata.tf_compat import unconverted
from tensorflow_ext.errors import DataError

# It marks the folder as a cache, and is empty while the records are written.
_STAMP = ".images"


def cached_examples(images: Examples, folder: Path, fingerprint: str, mode: str) -> Examples:
    """Returns `images` from the records in `folder`, after writing those if need be."""
    stamp, content = folder / _STAMP, f"1 {fingerprint}\n".encode()

    def is_fresh() -> bool:
        return mode != "overwrite" and stamp.exists() and stamp.read_bytes() == content

    if mode == "readonly" and not stamp.exists():
        raise FileNotFoundError(errno.ENOENT, "no cache for cache='readonly'", str(folder))
    if not is_fresh():
        if mode == "readonly":
            raise DataError(f"{folder} is stale, and cache='readonly'")
        if not stamp.exists() and any(folder.glob("[!.]*")):
            raise FileExistsError(errno.EEXIST, "neither empty nor a cache of images", str(folder))
        with building_in(folder):
            if not is_fresh():
                replace_file(stamp)
                _write(images, folder)
                replace_file(stamp, content)
    records = RecordDataset(folder, label="label")
    count = records.num_records or 0
    if count < images.count:
        warnings.warn(
            f"{folder} lacks {images.count - count} of {images.count} images as unreadable",
            stacklevel=3,
        )
    pair = unconverted(lambda features, label: (features["image"], label))
    return Examples(count, lambda indices: records.gather(indices).map(pair), reads_batches=True)


def _write(images: Examples, folder: Path) -> None:
    samples = (
        {"image": image, "label": label}
        for pixels, labels in images.batch(BLOCK).as_numpy_iterator()
        for image, label in zip(pixels, labels.tolist(), strict=True)
    )
    schema = {"image": images.element_spec[0], "label": tf.TensorSpec([], tf.int64)}
    write_records(folder, samples, schema=schema, overwrite=True)
