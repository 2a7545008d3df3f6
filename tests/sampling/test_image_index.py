import os
import shutil

import pytest

import tensorflow_ext as tfe
from helpers import FIXTURES
from image_builders import shade, write_tree
from tensorflow_ext.images import ImageFolder, _index

NAMES = ["cat/1.png", "cat/B.JPEG", "cat/young/é.Jpg", "dog/2.png"]
STRAYS = [
    ".DS_Store",
    "notes.txt",
    "cat/._1.png",
    "cat/Thumbs.db",
    ".git/a.png",
    "__MACOSX/c/a.png",
]


@pytest.fixture
def root(tmp_path):
    return write_tree(tmp_path / "root", dict.fromkeys(NAMES + STRAYS, shade(0)))


@pytest.fixture(params=["settled", "young"])
def age(request, monkeypatch):
    """Directories whose stamps are trusted, or that are too young for it."""
    monkeypatch.setattr(_index, "_SETTLED_NS", -(10**9) if request.param == "settled" else 10**12)


def names(folder, root):
    return [os.path.relpath(folder.path(i), root) for i in range(len(folder))]


def test_images_are_found_and_strays_are_not(root):
    folder = ImageFolder(root)
    assert (folder.classes, folder.labels.tolist()) == (["cat", "dog"], [0, 0, 0, 1])
    assert names(folder, root) == NAMES


def test_roots_share_classes_in_the_order_of_the_key(tmp_path):
    write_tree(tmp_path, dict.fromkeys(["a/10/x.png", "a/9/y.png", "b/9/x.png"], b""))
    (tmp_path / "b" / "2").mkdir()
    folder = ImageFolder([tmp_path / "b", tmp_path / "a"], sort_key=int)
    assert (folder.classes, folder.labels.tolist()) == (["2", "9", "10"], [1, 1, 2])
    assert names(folder, tmp_path) == ["b/9/x.png", "a/9/y.png", "a/10/x.png"]


def test_a_fresh_cache_is_opened_without_listing_anything(root, monkeypatch):
    monkeypatch.setattr(_index, "_SETTLED_NS", -(10**9))
    ImageFolder(root)
    monkeypatch.setattr(_index, "_list", None)
    assert names(ImageFolder(root), root) == NAMES


@pytest.mark.usefixtures("age")
@pytest.mark.parametrize(
    "change",
    [
        lambda root: write_tree(root, {"cat/young/new.png": b""}),
        lambda root: write_tree(root, {"bird/new.png": b""}),
        lambda root: (root / "cat/1.png").rename(root / "cat/9.png"),
        lambda root: (root / "cat/1.png").unlink(),
        lambda root: shutil.rmtree(root / "dog"),
    ],
    ids=["added", "new class", "renamed", "removed", "class removed"],
)
def test_a_stale_cache_is_noticed(root, change):
    for folder in [root, *root.rglob("*")]:  # So that no change falls within the clock's tick.
        os.utime(folder, (1, 1))
    ImageFolder(root)
    change(root)
    with pytest.raises(tfe.DataError, match=r"is stale: .*root.* has changed"):
        ImageFolder(root, cache="readonly")
    expected = names(ImageFolder(root, cache="nocache"), root)
    assert names(ImageFolder(root), root) == expected != NAMES
    assert names(ImageFolder(root, cache="readonly"), root) == expected


@pytest.mark.usefixtures("age")
def test_what_each_mode_writes(root):
    path = root.parent / "new" / "list"
    ImageFolder(root, cache="nocache", cache_path=path)
    with pytest.raises(FileNotFoundError, match="no cache"):
        ImageFolder(root, cache="readonly", cache_path=path)
    ImageFolder(root, cache_path=path)
    written = path.stat().st_ino
    for mode in ("writeonce", "readonly", "nocache", "overwrite"):
        assert len(ImageFolder(root, cache=mode, cache_path=path)) == 4
        assert (path.stat().st_ino != written) == (mode == "overwrite")
    assert os.listdir(path.parent) == ["list"]


def test_a_damaged_cache_is_built_again(root):
    path = root / "list"
    ImageFolder(root, cache_path=path)
    whole = path.read_bytes()
    for damaged in (b"", whole[:12], whole[:-1], whole.replace(b"2.png", b"3.png")):
        path.write_bytes(damaged)
        with pytest.raises(tfe.DamagedDataError):
            ImageFolder(root, cache="readonly", cache_path=path)
        assert names(ImageFolder(root, cache_path=path), root) == NAMES


def test_a_failed_write_leaves_the_old_cache(root, monkeypatch):
    def full(descriptor):
        raise OSError("the disk is full")

    path = root.parent / "caches" / "list"
    ImageFolder(root, cache_path=path)
    old = path.read_bytes()
    write_tree(root, {"bird/new.png": b""})
    monkeypatch.setattr(os, "fsync", full)
    with pytest.warns(UserWarning, match="not cached: the disk is full"):
        assert len(ImageFolder(root, cache_path=path)) == 5
    assert (os.listdir(path.parent), path.read_bytes()) == (["list"], old)


def test_a_cache_of_version_1_opens_beside_moved_data_and_a_newer_one_does_not(root):
    stored = FIXTURES / "images1" / "folder.index"
    assert names(ImageFolder(root, cache="readonly", cache_path=stored), root) == NAMES
    (root / "newer").write_bytes(stored.read_bytes().replace(b"IMG\1", b"IMG\2", 1))
    with pytest.raises(tfe.DataError, match="has version 2"):
        ImageFolder(root, cache_path=root / "newer")


def test_links_are_followed_but_not_in_a_circle(root):
    (root / "wolf").symlink_to(root / "dog")
    assert ImageFolder(root).labels.tolist() == [0, 0, 0, 1, 2]
    (root / "cat" / "up").symlink_to(root)
    with pytest.raises(OSError, match="a link leads to a folder above it"):
        ImageFolder(root)


def test_mistakes_are_named(root):
    with pytest.raises(tfe.DataError, match="not a cache of images"):
        ImageFolder(root, cache="overwrite", cache_path=root / "notes.txt")
    with pytest.raises(FileNotFoundError, match="absent"):
        ImageFolder(root / "absent")
    with pytest.raises(FileNotFoundError, match="ROOT/CLASS/IMAGE"):
        ImageFolder(root / "dog")
    with pytest.raises(ValueError, match="'dog' is not among the classes"):
        ImageFolder(root, classes=["cat"])
    with pytest.raises(ValueError, match="twice"):
        ImageFolder([root, root / "cat" / ".."])
    with pytest.raises(ValueError, match="cache must be one of"):
        ImageFolder(root, cache=True)
    with pytest.warns(UserWarning, match="2 images are in no class"):
        ImageFolder(root / "cat")
