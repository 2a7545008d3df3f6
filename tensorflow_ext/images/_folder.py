"""A folder of images as a dataset."""

from __future__ import annotations

import errno
import hashlib
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_ext import samplers
from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.local_files import user_cache
from tensorflow_ext._src.sampling.batching import BatchOptions
from tensorflow_ext._src.sampling.epochs import epoch_steps, spread_seed
from tensorflow_ext._src.sampling.examples import Examples, has_fixed_shapes, host_tensor
from tensorflow_ext._src.tfdata.sharding import refuse_second_sharding, unshardable
from tensorflow_ext._src.tfdata.tf_compat import unconverted
from tensorflow_ext.errors import NoFilesError
from tensorflow_ext.images import _index, _records
from tensorflow_ext.images._sampling import Sampling, Size


class ImageFolder:
    """The images at `root/class/image`, or deeper in a class's folder, by class and then by name.

    ```python
    folder = tfe.images.ImageFolder("train")
    model.fit(folder.dataset(32, sample_size=224, shuffle=True), epochs=3)
    ```

    Args:
        roots: A local directory or several. Class folders of the same name are one class.
        cache: What to do with the list of files. `"writeonce"` reads the cache, and writes it if
            it is missing or stale. `"readonly"` raises in those cases, `"overwrite"` always writes
            it, and `"nocache"` does neither.
        cache_path: The cache's file, by default in the user's cache directory.
        sort_key: A function of a class's name that orders the classes, and so gives their labels.
        classes: The classes in order instead, such as those of another split. A class may have no
            folder, but every folder must have a class.

    Attributes:
        classes: The name of each label.
        labels: The label of each image, an int64 array.
    """

    def __init__(
        self,
        roots: Any,
        *,
        cache: str = "writeonce",
        cache_path: str | os.PathLike[str] | None = None,
        sort_key: Callable[[str], Any] | None = None,
        classes: Sequence[str] | None = None,
    ) -> None:
        self._cache = checks.choice("cache", cache, _index.CACHE_MODES)
        self._roots = _local_roots(roots)
        listings = _index.list_images(self._roots, cache, _optional_path(cache_path))
        found = {name for (_, below), top in listings.items() if not below for name in top.folders}
        if classes is None:
            self.classes = sorted(sorted(found), key=sort_key)
        else:
            self.classes = checks.names("classes", classes)
            if others := sorted(found - set(self.classes)):
                raise ValueError(
                    f"{', '.join(self._roots)}: {others[0]!r} is not among the classes"
                )
        label_of = {name: label for label, name in enumerate(self.classes)}
        folders = sorted(
            (
                (label_of[below.split(os.sep)[0]], os.path.join(self._roots[root], below, ""), each)
                for (root, below), each in listings.items()
                if below and each.images
            ),
            key=lambda folder: folder[0],
        )
        if not folders:
            raise NoFilesError(
                errno.ENOENT, f"{', '.join(self._roots)}: no images at ROOT/CLASS/IMAGE"
            )
        for number, root in enumerate(self._roots):
            if loose := listings[number, ""].images.count(0):
                warnings.warn(f"{root}: {loose} images are in no class's folder", stacklevel=2)
        sizes = [listing.images.count(0) for _, _, listing in folders]
        self._folders = [os.fsencode(path) for _, path, _ in folders]
        self._folder_of = np.arange(len(folders), dtype=np.int32).repeat(sizes)
        self.labels = np.array([label for label, _, _ in folders], np.int64).repeat(sizes)
        self._names = b"".join([b"\0", *(listing.images for _, _, listing in folders)])
        # Name i lies between the NULs i and i + 1.
        self._gaps = np.flatnonzero(np.frombuffer(self._names, np.uint8) == 0)

    def __len__(self) -> int:
        return len(self.labels)

    def path(self, index: int) -> str:
        """Returns the file of an image."""
        index = range(len(self))[index]
        name = self._names[self._gaps[index] + 1 : self._gaps[index + 1]]
        return os.fsdecode(self._folders[self._folder_of[index]] + name)

    @unconverted
    def dataset(
        self,
        batch_size: int | None = None,
        *,
        load_size: Size | None = None,
        sample_size: Size | None = None,
        sample: str | Callable[[tf.Tensor, tf.Tensor], Any] = "resize",
        channels: int = 3,
        shuffle: bool = False,
        seed: int = 0,
        epoch_size: int | None = None,
        first_epoch: int = 0,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
    ) -> tf.data.Dataset:
        """Returns `(uint8 image, label)`, loaded in parallel.

        Without `batch_size` and `epoch_size` the dataset has `gather`, and the samplers read it by
        position.

        Args:
            batch_size: Images in a batch. `None` gives single images.
            load_size: Resize to `(height, width)`, or the shorter side to a number.
            sample_size: The result's `(height, width)`, or the side of a square.
            sample: How to reach `sample_size`: `"resize"`, `"center_crop"`, `"random_crop"` or
                `"ten_crop"`. Or a function of the loaded image and a seed for stateless ops.
            channels: 3 for RGB, 1 for grey.
            shuffle: Read each epoch in another permutation.
            seed: With the epoch's number, fixes the permutation and the random crops.
            epoch_size: As for `samplers.sequential`.
            first_epoch: The number of the first epoch. Each new iteration continues the count.
            drop_remainder: Leave out the last short batch, and give all shards as many batches.
            shard: `(index, count)` or a `tf.distribute.InputContext`. Files are dealt in turn,
                before shuffling.
            on_error: `"raise"` names an unreadable file. `"skip"` reports it on standard error,
                but raises if a folder is gone or the system runs out of something.
        """
        options = BatchOptions.check(batch_size, drop_remainder, shard, on_error)
        sampling = Sampling(load_size, sample_size, sample, channels, on_error == "skip")
        images = self._examples(sampling, spread_seed(seed), first_epoch)
        if options.batch_size and not callable(sample) and not has_fixed_shapes(images):
            raise ValueError("a batch needs one size: give sample_size, or load_size as a pair")
        if options.shard is not None:
            refuse_second_sharding(options.shard)
            index, count = options.shard
            if len(self) < count * (max(options.batch_size, 1) if drop_remainder else 1):
                raise ValueError(
                    f"{len(self)} images do not fill a batch in each of {count} shards"
                )
            share = images.subset(np.arange(index, len(self), count))
            images = share.with_read(lambda indices: unshardable(share.read(indices)))
            if drop_remainder and options.batch_size and epoch_size is None:
                epoch_size = len(self) // count
        order: dict[str, Any] = {
            "epoch_size": epoch_size,
            "drop_remainder": drop_remainder,
            "first_epoch": first_epoch,
        }
        if checks.flag("shuffle", shuffle):
            return samplers.shuffled(images, options.batch_size or None, seed=seed, **order)
        if options.batch_size or epoch_size is not None:
            return samplers.sequential(images, options.batch_size or None, **order)
        return images

    def _examples(self, sampling: Sampling, seed: int, first_epoch: int) -> Examples:
        names, folders = host_tensor(np.array(self._names, object)), tf.constant(self._folders)
        rows = host_tensor(
            np.stack(
                [self._folder_of, self._gaps[:-1] + 1, np.diff(self._gaps) - 1, self.labels], 1
            )
        )
        steps = epoch_steps(None, first_epoch)

        def load(index: tf.Tensor, step: Any = None) -> tuple[Any, ...]:
            folder, start, size, label = tf.unstack(tf.gather(rows, index), 4, axis=-1)
            path = tf.gather(folders, folder) + tf.strings.substr(names, start, size)
            chance = None if step is None else tf.stack([seed + step[0], step[1]])
            image, readable = sampling.take(path, chance)
            return (image, label, readable) if sampling.skip else (image, label)

        def read(indices: tf.data.Dataset) -> tf.data.Dataset:
            work = tf.data.Dataset.zip(indices, steps) if sampling.is_random else indices
            loaded = work.map(unconverted(load), num_parallel_calls=tf.data.AUTOTUNE)
            if not sampling.skip:
                return loaded
            kept = loaded.filter(unconverted(lambda image, label, readable: readable))
            return kept.map(unconverted(lambda image, label, readable: (image, label)))

        return Examples(len(self), read, reads_batches=sampling.takes_batches, in_blocks=False)

    def cached(
        self,
        size: Size,
        path: str | os.PathLike[str] | None = None,
        *,
        channels: int = 3,
        on_error: str = "raise",
    ) -> tf.data.Dataset:
        """As `dataset(sample_size=size)`, but decoded once and read from records from then on.

        The records are in the directory `path`, by default in the user's cache, and follow the
        folder's cache mode. Each call checks every file's size and time, so it suits small folders.
        """
        images = self.dataset(sample_size=size, channels=channels, on_error=on_error)
        if not has_fixed_shapes(images):
            raise ValueError("size must be a number or (height, width), got None")
        if self._cache == "nocache":
            return images
        settings = repr((images.element_spec[0].shape.as_list(), on_error, self.classes))
        key = hashlib.sha256(repr((self._roots, settings)).encode()).hexdigest()[:32]
        digest = hashlib.sha256(settings.encode() + self._names + self.labels.tobytes())
        for index in range(len(self)):
            digest.update(_file_stamp(self.path(index)))
        folder = _optional_path(path) or user_cache("images") / f"{key}.records"
        return _records.cached_examples(images, folder, digest.hexdigest(), self._cache)


def _local_roots(roots: Any) -> list[str]:
    paths = [os.fsdecode(path) for path in checks.static_paths(roots, "roots") or ()]
    if not paths or any("://" in path for path in paths):
        raise ValueError(f"roots must be local directories, got {roots!r}")
    if len({os.path.realpath(path) for path in paths}) != len(paths):
        raise ValueError(f"roots names a directory twice: {roots!r}")
    return [str(Path(path)) for path in paths]


def _optional_path(path: Any) -> Path | None:
    return None if path is None else Path(os.fsdecode(checks.absolute_path(path)))


def _file_stamp(path: str) -> bytes:
    try:
        status = os.stat(path)
    except OSError:  # Reading it will say so.
        return b";"
    return b"%d %d;" % (status.st_size, status.st_mtime_ns)
