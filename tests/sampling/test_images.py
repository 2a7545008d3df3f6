import io
import itertools
import os

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

import tensorflow_ext as tfe
from helpers import save_and_restore, until_error
from image_builders import encoded, noise, shade, write_tree
from tensorflow_ext import images


def smooth(height, width):
    return np.asarray(Image.fromarray(noise(3, 4)).resize((width, height), Image.BICUBIC))


def shades(elements):
    return [int(value) for image, _ in elements for value in np.ravel(image[..., 0, 0, 0])]


def distance(first, second):
    assert first.shape == second.shape
    return np.abs(np.asarray(first, float) - np.asarray(second, float))


@pytest.fixture
def root(tmp_path):
    """Image i has the shade i and the label i // 5."""
    files = {f"{'abc'[i // 5]}/{i:02}.png": shade(i, (8 + i, 20)) for i in range(11)}
    return write_tree(tmp_path / "root", files)


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *[("JPEG", mode) for mode in ("RGB", "L", "CMYK")],
        *[("PNG", mode) for mode in ("RGB", "L", "RGBA", "LA", "P", "1")],
        *[("BMP", mode) for mode in ("RGB", "L", "P")],
        ("GIF", "P"),
        ("WEBP", "RGB"),
    ],
)
def test_every_kind_of_image_reads_as_pillow_reads_it(tmp_path, kind, mode):
    content = encoded(smooth(70, 90), kind, mode)
    path = write_tree(tmp_path, {"not by its name.JPG": content}) / "not by its name.JPG"
    colour = Image.open(io.BytesIO(content)).convert("RGB")
    tolerance = 2 if kind in ("JPEG", "WEBP") else 0.05
    assert distance(images.read_image(path), np.asarray(colour)).mean() < tolerance
    grey = np.asarray(colour.convert("L"))[..., None]
    assert distance(images.read_image(path, channels=1), grey).mean() < tolerance
    small = np.asarray(colour.resize((22, 17), Image.BOX))
    assert mode in "P1" or distance(images.read_image(path, (17, 22)), small).mean() < 5


@pytest.mark.parametrize(
    ("size", "shape"), [((5, 40), (5, 40)), ((1, 1), (1, 1)), (10, (10, 13)), (50, (50, 67))]
)
def test_loading_resizes_as_tensorflow_does(tmp_path, size, shape):
    for pixels, sides in ((noise(21, 28), shape), (noise(28, 21), shape[::-1])):
        path = write_tree(tmp_path, {"x": encoded(pixels)}) / "x"
        expected = tf.image.resize(pixels, sides if isinstance(size, int) else shape)
        assert distance(images.read_image(path, size), expected).max() < 0.51
        assert distance(images.resize(pixels, size), expected).max() <= 0.5


def test_a_jpeg_that_the_decoder_shrinks_keeps_its_proportions(tmp_path):
    path = write_tree(tmp_path, {"x": encoded(smooth(257, 1001), "JPEG")}) / "x"
    assert images.read_image(path, 32).shape == [32, 125, 3]


def test_ten_crops_and_their_average():
    image = noise(7, 9)
    five = [image[t : t + 3, s : s + 4] for t, s in [(2, 2), (0, 0), (0, 5), (4, 0), (4, 5)]]
    expected = np.array(five + [np.fliplr(crop) for crop in five])
    np.testing.assert_array_equal(images.ten_crop(image, (3, 4)), expected)
    np.testing.assert_array_equal(images.center_crop(image, (3, 4)), expected[0])
    both = images.ten_crop(np.array([image, image // 2]), (3, 4))
    means = images.average_crops(lambda crops: tf.cast(crops[:, 0, 0], tf.float64), both)
    np.testing.assert_allclose(means, [(expected // n)[:, 0, 0].mean(0) for n in (1, 2)])
    with pytest.raises(ValueError, match="smaller than the crop"):
        images.ten_crop(image, 8)
    unknown = tf.function(images.center_crop).get_concrete_function(tf.TensorSpec([None] * 3), 8)
    with pytest.raises(tf.errors.InvalidArgumentError, match="smaller than the crop"):
        unknown(tf.zeros([7, 9, 3]))


def test_a_folder_in_order_and_in_batches(root):
    folder = images.ImageFolder(root)
    singles = folder.dataset()
    assert [(image.shape[0], int(label)) for image, label in singles] == [
        (8 + i, i // 5) for i in range(11)
    ]
    batches = folder.dataset(4, sample_size=(6, 5), channels=1)
    assert (len(batches), batches.element_spec[0].shape) == (3, [None, 6, 5, 1])
    assert shades(batches) == list(range(11))


@pytest.mark.parametrize("side", [4, 130], ids=["loaded in batches", "loaded singly"])
def test_images_by_position(root, side):
    folder = images.ImageFolder(root)
    sized = folder.dataset(sample_size=side)
    assert shades([sized.gather([9, 0]), sized.gather(3)]) == [9, 0, 3]
    drawn = sized.gather(tfe.samplers.balanced(folder.labels, batch_size=30))
    assert 15 < shades(drawn.take(3)).count(10) < 45
    write_tree(root, {"b/06.png": b""})
    found, error = until_error(sized)
    assert (shades(found), "b/06.png" in error.message) == (list(range(6)), True)
    found, error = until_error(tfe.samplers.sequential(sized, 4))
    assert (shades(found), "b/06.png" in error.message) == (list(range(4)), True)


def test_shards_divide_the_files(root):
    def shard(index, **options):
        return images.ImageFolder(root).dataset(2, sample_size=4, shard=(index, 3), **options)

    assert sorted(shades(e for i in range(3) for e in shard(i, shuffle=True))) == list(range(11))
    assert [len(shard(i, drop_remainder=True)) for i in range(3)] == [1, 1, 1]
    policy = shard(0).options().experimental_distribute.auto_shard_policy
    assert policy == tf.data.experimental.AutoShardPolicy.OFF


def test_random_crops_cover_every_place_and_resume_from_a_checkpoint(tmp_path):
    pixels = np.arange(4 * 5 * 3, dtype=np.uint8).reshape(4, 5, 3)
    folder = images.ImageFolder(write_tree(tmp_path / "root", {"a/x.png": encoded(pixels)}))

    def crops(seed=0):
        sizes = {"load_size": 4, "sample_size": 3, "sample": "random_crop"}
        return folder.dataset(5, **sizes, shuffle=True, seed=seed, epoch_size=60)

    whole = crops()
    epochs = [shades(whole), shades(whole)]
    assert set(epochs[0]) == set(pixels[:2, :3, 0].ravel())
    assert epochs[1] != epochs[0] != shades(crops(seed=1))
    iterator, restored = iter(crops()), crops()
    begun = shades(itertools.islice(iterator, 2))
    assert begun + shades(save_and_restore(iterator, restored, tmp_path)) == epochs[0]
    assert shades(restored) == epochs[1]


def test_a_function_as_the_sample(root):
    def sample(image, seed):
        return image + tf.cast(tf.random.stateless_uniform([], seed, 100, 101, tf.int32), tf.uint8)

    batches = images.ImageFolder(root).dataset(4, load_size=(2, 2), sample=sample)
    assert shades(batches) == list(range(100, 111))


BAD = {
    "empty.png": b"",
    "page.jpg": b"<html>not found</html>",
    "cut.jpg": encoded(noise(64, 64), "JPEG")[:2000],
    "cut.png": encoded(noise(64, 64))[:2000],
    "cut.bmp": encoded(noise(64, 64), "BMP")[:2000],
    "cut.TIFF": encoded(noise(64, 64), "TIFF")[:2000],
}


@pytest.mark.parametrize("name", BAD)
def test_an_unreadable_image_is_named(root, name):
    write_tree(root, {f"a/{name}": BAD[name]})
    found, error = until_error(images.ImageFolder(root).dataset(load_size=8))
    assert shades(found) == list(range(5))
    assert isinstance(error, tf.errors.DataLossError)
    assert f"{root}/a/{name}: not a readable image" in error.message


def test_unreadable_images_are_skipped_and_each_is_logged(root, capfd):
    write_tree(root / "a", BAD)
    (root / "c" / "gone.png").symlink_to(root / "absent")
    sizes = {"load_size": 8, "sample_size": 4, "sample": "center_crop"}
    batches = list(images.ImageFolder(root).dataset(4, **sizes, on_error="skip"))
    assert (shades(batches), [len(labels) for _, labels in batches]) == (list(range(11)), [4, 4, 3])
    log = capfd.readouterr().err
    for name in [*(f"a/{name}" for name in BAD), "c/gone.png"]:
        assert log.count(f"skipped {root}/{name}: ") == 1


def test_cached_records_are_written_once_and_follow_their_files(root, tmp_path):
    def cached(cache="writeonce", size=4):
        dataset = images.ImageFolder(root, cache=cache).cached(size, tmp_path / "records")
        return dataset, set((tmp_path / "records").glob("*.tfrecord"))

    images.ImageFolder(root)
    with pytest.raises(FileNotFoundError, match="no cache"):
        cached("readonly")
    dataset, files = cached()
    assert shades(dataset) == list(range(11))
    assert dataset.gather([10, 5])[1].numpy().tolist() == [2, 1]
    assert cached()[1] == cached("readonly")[1] == cached("nocache")[1] == files
    assert cached("overwrite")[1] != files
    write_tree(root, {"a/00.png": shade(99)})
    os.utime(root / "a/00.png", (1, 1))
    with pytest.raises(tfe.DataError, match="stale"):
        cached("readonly")
    assert shades(cached()[0])[0] == 99
    assert cached(size=(2, 3))[0].element_spec[0].shape == [2, 3, 3]


def test_a_cache_never_replaces_other_records_and_is_not_kept_after_an_error(root, tmp_path):
    tfe.write_records(tmp_path / "mine", [{"x": 1}])
    with pytest.raises(FileExistsError, match="nor a cache"):
        images.ImageFolder(root).cached(4, tmp_path / "mine")
    write_tree(root, {"a/empty.png": b""})
    for _ in range(2):
        with pytest.raises(tf.errors.DataLossError, match=r"empty\.png"):
            images.ImageFolder(root).cached(4)


def test_the_splits_of_a_source_share_their_labels(root, tmp_path):
    valid = write_tree(tmp_path / "valid", {"c/x.png": shade(7)})
    source = images.ImageSource(root, valid, load_size=8, sample_size=6, eval_sample="ten_crop")
    assert (source.classes, source.get("valid", "target").tolist()) == (["a", "b", "c"], [2])
    assert (source.get("train").shape, source.get("valid").shape) == (
        (11, 6, 6, 3),
        (1, 10, 6, 6, 3),
    )
    with pytest.raises(ValueError, match="valid has other classes"):
        images.ImageSource(root, images.ImageFolder(valid))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch_size": 2, "load_size": 8}, "a batch needs one size"),
        ({"sample": "random_crop", "sample_size": 4}, "needs load_size and sample_size"),
        ({"sample": "ten_crop", "load_size": 4, "sample_size": 5}, "exceeds load_size"),
        ({"sample": "crop"}, "sample must be one of"),
        ({"sample_size": (3, 8, 8)}, r"\(height, width\)"),
        ({"load_size": 0}, "load_size must be at least 1"),
        ({"shard": (0, 12)}, "each of 12 shards"),
        ({"channels": 4}, "1 or 3"),
    ],
)
def test_a_bad_argument_is_named(root, options, message):
    with pytest.raises(ValueError, match=message):
        images.ImageFolder(root).dataset(**options)
