"""The datasets that are published as archives of image files."""

from __future__ import annotations

import functools
import inspect
import re
from pathlib import Path, PurePosixPath
from typing import Any

from tensorflow_ext._src.sampling.data_source import DataSource
from tensorflow_ext.datasets._archives import Members, tar_members
from tensorflow_ext.datasets._arrays import read_matlab
from tensorflow_ext.datasets._files import DatasetFiles
from tensorflow_ext.errors import DataError
from tensorflow_ext.images import ImageFolder, ImageSource


def _decoded(root: Path, classes: list[str], size: int, channels: int) -> Any:
    folder = ImageFolder(root, classes=classes)
    records = root.with_name(f"{root.name}.records")
    return folder.cached(size, records, channels=channels, on_error="skip")


def not_mnist(files: DatasetFiles) -> DataSource:
    """Letters of many fonts, 28 x 28 x 1. A few of the published files are unreadable."""
    classes = list("ABCDEFGHIJ")
    train, test = (_decoded(files.unpacked(file), classes, 28, 1) for file in files.listed)
    return DataSource(train, test=test, classes=classes)


def face_detection(files: DatasetFiles) -> DataSource:
    """Backgrounds and faces, 32 x 32 x 3."""
    classes = ["bg", "face"]
    return DataSource(_decoded(files.unpacked(files.listed[0]), classes, 32, 3), classes=classes)


def imagenet(files: DatasetFiles, **options: Any) -> DataSource:
    """ILSVRC 2012, with a label for each WordNet id in alphabetical order."""
    inspect.signature(ImageSource).bind(None, None, None, **options)
    train, valid, devkit = files.listed
    files.require(train, valid)
    if not files.is_unpacked(valid):
        classes = _validation_classes(files.unpacked(devkit) / "data")
        files.unpacked(valid, functools.partial(_sorted_into_classes, classes=classes))
    return ImageSource(files.unpacked(train, _opened_up), files.unpacked(valid), **options)


def _opened_up(members: Members) -> Members:
    """The training archive holds a tar for each class."""
    for name, inner in members:
        if name.suffix != ".tar":
            raise DataError(f"ImageNet's training archive should hold only tars, but has {name}")
        for image, content in tar_members(inner):
            yield PurePosixPath(name.stem, image.name), content


def _validation_classes(data: Path) -> list[str]:
    """Returns each image's WordNet id. The devkit's numbers are not in alphabetical order."""
    (synsets,) = read_matlab(data / "meta.mat", ["synsets"], squeeze_me=True)
    # A synset starts with its number and its WordNet id.
    wordnet_id = {str(int(synset[0])): str(synset[1]) for synset in synsets}
    truth = data / "ILSVRC2012_validation_ground_truth.txt"
    try:
        return [wordnet_id[number] for number in truth.read_text().split()]
    except KeyError as error:
        raise DataError(f"{truth}: meta.mat has no class {error}") from None


def _sorted_into_classes(members: Members, classes: list[str]) -> Members:
    """The ground truth follows the numbers in the names, not the order in the archive."""
    unseen = set(range(1, len(classes) + 1))
    for name, content in members:
        match = re.fullmatch(r"ILSVRC2012_val_(\d+)", name.stem)
        if match is None or int(match[1]) not in unseen:
            raise DataError(f"ImageNet's devkit has no label for {name}")
        unseen.remove(int(match[1]))
        yield PurePosixPath(classes[int(match[1]) - 1], name.name), content
    if unseen:
        raise DataError(f"ImageNet's validation archive lacks image {min(unseen)} of the devkit")
