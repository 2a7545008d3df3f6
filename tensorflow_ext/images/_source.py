"""Image folders as the splits of a DataSource."""

from __future__ import annotations

from typing import Any

from tensorflow_ext._src.sampling.data_source import SPLITS, DataSource
from tensorflow_ext._src.sampling.examples import Examples
from tensorflow_ext.images._folder import ImageFolder
from tensorflow_ext.images._sampling import Size


class ImageSource(DataSource):
    """A DataSource of image folders, which all take their classes from the first.

    Args:
        train: An `ImageFolder`, or its roots.
        valid: The same, for validation.
        test: The same, for testing.
        load_size: As for `ImageFolder.dataset`, like `sample_size`, `channels`, `seed`,
            `first_epoch` and `on_error`. With both sizes, samples are cropped; with one, resized.
        train_sample: How `train` is cropped.
        eval_sample: How `valid` and `test` are cropped, also if `hold_out` makes `valid`.

    Attributes:
        folders: The `ImageFolder` of each split that was given.
    """

    def __init__(
        self,
        train: Any = None,
        valid: Any = None,
        test: Any = None,
        *,
        load_size: Size | None = None,
        sample_size: Size | None = None,
        train_sample: str = "random_crop",
        eval_sample: str = "center_crop",
        channels: int = 3,
        seed: int = 0,
        first_epoch: int = 0,
        on_error: str = "raise",
    ) -> None:
        self.folders: dict[str, ImageFolder] = {}
        classes, splits = None, {}
        crops = load_size is not None and sample_size is not None
        if not crops and (train_sample, eval_sample) != ("random_crop", "center_crop"):
            raise ValueError("train_sample and eval_sample need load_size and sample_size")
        if not crops:
            train_sample = eval_sample = "resize"
        shared: dict[str, Any] = {
            "load_size": load_size,
            "sample_size": sample_size,
            "channels": channels,
            "seed": seed,
            "first_epoch": first_epoch,
            "on_error": on_error,
        }
        for split, roots in zip(SPLITS, (train, valid, test), strict=True):
            if roots is None:
                continue
            folder = (
                roots if isinstance(roots, ImageFolder) else ImageFolder(roots, classes=classes)
            )
            if folder.classes != (classes or folder.classes):
                raise ValueError(f"{split} has other classes than the first split; pass classes=")
            self.folders[split], classes = folder, folder.classes
            crop = train_sample if split == "train" else eval_sample
            splits[split] = folder.dataset(sample=crop, **shared)
        super().__init__(*map(splits.get, SPLITS), classes=classes)
        self._own_train = self.train
        self._evaluation: dict[str, Any] = shared | {"sample": eval_sample}

    def _for_evaluation(self, train: Examples) -> Any:
        if train.read is not getattr(self._own_train, "read", None):  # The user has replaced it.
            return super()._for_evaluation(train)
        return self.folders["train"].dataset(**self._evaluation)
