"""The named datasets, on small files from a server of the test's own."""

import dataclasses
import gzip
import hashlib
import http.server
import os
import re
import tarfile
import threading

import numpy as np
import pytest

import dataset_builders as builders
import tensorflow_ext as tfe
from examples import fashion_mnist
from helpers import flipped
from image_builders import write_tree
from tensorflow_ext.datasets import _catalogue, load

pytestmark = pytest.mark.filterwarnings("ignore:.*as unreadable", "error:.*its hash differs")
PUBLISHED = dict(_catalogue.FILES)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        if name not in self.server.files:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", len(self.server.files[name]))
        self.end_headers()
        self.wfile.write(self.server.files[name])

    def log_message(self, *arguments):
        pass


class Server(http.server.HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.asked = {}, []
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def publish(self, name, files):
        """Serves the files, and gives the catalogue their hashes."""
        self.files = dict(files)

        def hashed(file):
            algorithm = "md5" if file.hashes and "md5" in file.hashes[0] else "sha256"
            digest = hashlib.new(algorithm, files[file.name]).hexdigest()
            return dataclasses.replace(file, hashes=file.hashes and (f"{algorithm}:{digest}",))

        _catalogue.FILES[name] = list(map(hashed, _catalogue.FILES[name]))


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Takes the place of every address in the catalogue, so that no test can reach a real one."""
    monkeypatch.setenv("no_proxy", "*")
    with Server() as server:
        local = {
            name: [dataclasses.replace(f, address=f.address and server.url) for f in files]
            for name, files in PUBLISHED.items()
        }
        monkeypatch.setattr(_catalogue, "FILES", local)
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def check(source, expected):
    assert [s for s in ("train", "valid", "test") if getattr(source, s) is not None] == [*expected]
    for split, content in expected.items():
        if isinstance(content, str):
            assert source.decode(source.ids(split)) == content
            assert len(getattr(source, split)) == content.count("</S>")
            continue
        images, labels = zip(*getattr(source, split).as_numpy_iterator(), strict=True)
        np.testing.assert_array_equal(np.array(images), content[0], strict=True)
        np.testing.assert_array_equal(np.array(labels), np.array(content[1]), strict=True)
        assert len(getattr(source, split)) == len(labels)


@pytest.mark.parametrize("name", tfe.datasets.NAMES)
def test_a_dataset_is_downloaded_once_and_read_exactly(name, server, tmp_path):
    files, expected = getattr(builders, name)()
    server.publish(name, files)
    check(load(name, tmp_path, mirror=server.url if name == "imagenet" else None), expected)
    assert sorted(server.asked) == sorted(files.keys() - {"extra_32x32.mat"})
    server.files = {}
    again = load(name, tmp_path / name, download=False)
    assert len(again.train) > 1


def test_the_catalogue_is_well_formed():
    assert tuple(PUBLISHED) == tfe.datasets.NAMES
    hashes = [known for files in PUBLISHED.values() for file in files for known in file.hashes]
    assert all(re.fullmatch("md5:[0-9a-f]{32}|[0-9a-f]{64}", known) for known in hashes)
    assert len(set(hashes)) == len(hashes)


def test_the_default_folder_and_the_progress_bar(server, user_cache, capsys):
    server.publish("mnist", builders.mnist()[0])
    assert load("mnist").classes[7] == "7"
    assert "100%" in capsys.readouterr().err
    assert len(os.listdir(user_cache / "tensorflow-ext" / "datasets" / "mnist")) == 4


def test_coarse_and_extra_labels(server):
    server.publish("cifar100", builders.cifar100()[0])
    source = load("cifar100", coarse=True)
    assert (source.get("train", "target").tolist(), source.classes[19]) == ([19, 4, 8], "group19")
    server.publish("svhn", builders.svhn()[0])
    assert load("svhn", extra=True).get("train", "target").tolist() == [1, 0, 9, 4, 0]


def test_the_unreadable_letters_are_reported(server, capfd):
    server.publish("not_mnist", builders.not_mnist()[0])
    with pytest.warns(UserWarning, match="lacks 1 of (4|11) images"):
        load("not_mnist")
    assert capfd.readouterr().err.count("A/YmFk.png: not a readable image") == 2


def test_a_download_with_another_hash_is_not_kept(server, tmp_path):
    files, _ = builders.cifar10()
    server.publish("cifar10", files)
    server.files = {name: flipped(content, 999) for name, content in files.items()}
    with pytest.raises(tfe.DamagedDataError, match="not the published file"):
        load("cifar10", tmp_path)
    assert os.listdir(tmp_path / "cifar10") == []


@pytest.mark.parametrize("page", [None, b"<html>moved</html>"])
def test_a_dead_address_says_what_to_put_where(server, tmp_path, page):
    server.files = {"face-dataset.zip": page} if page else {}
    advice = "face-dataset.zip .*unpacked, as face-dataset.*\n.*mirror="
    with pytest.raises(FileNotFoundError, match=f"in {tmp_path}/face_detection:\n  {advice}"):
        load("face_detection", tmp_path)
    assert os.listdir(tmp_path / "face_detection") == []


def test_nothing_is_fetched_without_leave_an_address_or_valid_options(server, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"(?s)download=False.*t10k-labels-idx1-ubyte\.gz"):
        load("mnist", tmp_path, download=False)
    with pytest.raises(FileNotFoundError, match=r"(?s)registration.*train\.tar.*val\.tar.*devkit"):
        load("imagenet", tmp_path)
    for name in ("svhn", "imagenet", "billion_words"):
        with pytest.raises(TypeError, match="misspelt"):
            load(name, tmp_path, misspelt=True)
    with pytest.raises(ValueError, match="name must be one of 'mnist'"):
        load("MNIST", tmp_path)
    assert server.asked == os.listdir(tmp_path) == []


def test_files_put_there_by_hand_may_be_unpacked_and_a_foreign_one_is_pointed_out(tmp_path):
    files, expected = builders.mnist()
    plain = {name.removesuffix(".gz"): gzip.decompress(data) for name, data in files.items()}
    check(load("mnist", write_tree(tmp_path / "plain", plain)), expected)
    with pytest.warns(UserWarning, match="is not the published file of mnist"):
        check(load("mnist", write_tree(tmp_path / "packed", files)), expected)


def test_imagenet_from_folders_with_crops(server, tmp_path):
    files, _ = builders.imagenet()
    server.publish("imagenet", files)
    load("imagenet", write_tree(tmp_path, files))
    for name in files:
        (tmp_path / name).unlink()
    source = load("imagenet", tmp_path, load_size=8, sample_size=4)
    assert (source.classes, source.get("valid").shape) == (["n01", "n02", "n03"], (3, 4, 4, 3))
    assert server.asked == []


@pytest.mark.parametrize(
    ("truth", "message"),
    [(b"2\n3\n", "no label for"), (b"2\n3\n1\n1\n", "lacks image 4"), (b"2\n3\n9\n", "no class")],
)
def test_a_devkit_that_does_not_fit_the_validation_images(server, tmp_path, truth, message):
    server.publish("imagenet", builders.imagenet(truth)[0])
    with pytest.raises(tfe.DataError, match=message):
        load("imagenet", tmp_path, mirror=server.url)
    assert not (tmp_path / "imagenet" / "val").exists()


def regzipped(change):
    return lambda content: gzip.compress(change(gzip.decompress(content)))


@pytest.mark.parametrize(
    ("name", "part", "damage"),
    [
        ("mnist", "train-images", lambda content: content[:-9]),
        ("mnist", "train-images", regzipped(lambda content: content[:-1])),
        ("mnist", "t10k-labels", regzipped(lambda content: content[:-1] + b"\x0a")),
        ("mnist", "t10k-labels", regzipped(lambda content: content[:7] + b"\1\7")),
        ("mnist", "t10k-labels", lambda content: b"<html>"),
        ("cifar10", "cifar", lambda content: content[:-9]),
        ("cifar10", "cifar", lambda content: flipped(content, 8 * len(content) - 40)),
        ("cifar10", "cifar", regzipped(lambda content: content[: 14 * 512])),
        ("svhn", "train", lambda content: content[:-99]),
        ("svhn", "train", lambda content: b"<html>" * 99),
        (
            "svhn",
            "train",
            lambda content: builders.matlab(X=np.zeros((32, 32, 3, 2), "u1"), y=[0, 1]),
        ),
        ("face_detection", "face", lambda content: flipped(content, 8000)),
        ("imagenet", "ILSVRC2012_img_train", lambda content: content[: 21 * 512]),
    ],
)
def test_a_damaged_file_is_named(server, tmp_path, name, part, damage):
    files, _ = getattr(builders, name)()
    (bad,) = (file for file in files if file.startswith(part))
    server.publish(name, files | {bad: damage(files[bad])})
    with pytest.raises(tfe.DataError, match=re.escape(bad)):
        load(name, tmp_path, mirror=server.url)


@pytest.mark.parametrize("escape", ["../../outside", "cifar-10-batches-bin/../../../outside", None])
def test_an_archive_cannot_write_outside_its_folder(server, tmp_path, escape):
    members = {escape or str(tmp_path / "outside"): b"?"}
    server.publish("cifar10", {"cifar-10-binary.tar.gz": builders.tar(members)})
    with pytest.raises(tfe.DataError, match="would lie outside"):
        load("cifar10", tmp_path)
    server.publish("face_detection", {"face-dataset.zip": builders.zipped(members)})
    with pytest.raises(tfe.DataError, match="would lie outside"):
        load("face_detection", tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["cifar10", "face_detection"]
    assert sorted(os.listdir(tmp_path / "cifar10")) == [".lock", "cifar-10-binary.tar.gz"]


def test_a_link_in_an_archive_is_not_made(server, tmp_path):
    link = tarfile.TarInfo("up")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    archive = builders.tar({link: b"", "up/outside": b"?"})
    server.publish("cifar10", {"cifar-10-binary.tar.gz": archive})
    with pytest.warns(UserWarning, match="up is not unpacked"), pytest.raises(FileNotFoundError):
        load("cifar10", tmp_path)
    assert os.listdir(tmp_path) == ["cifar10"]


def test_the_example_learns(server, tmp_path, capsys):
    def split(count, seed):
        labels = np.arange(count) % 10
        images = builders.pictures(count, 28, 1, seed) // 4
        images[np.arange(count), 2 * labels] = 255
        return images, labels.tolist()

    files = builders.idx_files({"train": split(900, 1), "test": split(100, 20)})
    server.publish("fashion_mnist", files)
    assert fashion_mnist.main([str(tmp_path)]) == 2
    assert "Put these files in" in capsys.readouterr().err
    assert fashion_mnist.main([str(tmp_path), "--download", "--epochs", "3"]) == 0
    assert "test accuracy: 100.0%" in capsys.readouterr().out
