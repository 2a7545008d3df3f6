"""Image fields, and the directories of TensorFlow Datasets."""

import io

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

import tensorflow_ext as tfe
from record_builders import example, write_stock
from sides import both, comparable, read_on_both_sides


def pixels(i, channels=3):
    return np.random.default_rng(i).integers(0, 256, (5 + i, 9 - i, channels), np.uint8)


def jpeg(array):
    file = io.BytesIO()
    Image.fromarray(array).save(file, "JPEG")
    return file.getvalue()


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_arrays_and_pil_images_come_back_exactly(tmp_path, channels):
    arrays = [pixels(i, channels) for i in range(4)]
    schema = {"image": tfe.Field([None, None, channels], "uint8", "image")}
    tfe.write_records(
        tmp_path / "a", [{"image": array, "y": 1} for array in arrays[:3]], schema=schema
    )
    tfe.write_records(
        tmp_path / "a", [{"image": Image.fromarray(arrays[3].squeeze()), "y": 1}], append=True
    )
    records, _ = read_on_both_sides("RecordDataset", tmp_path / "a")
    assert [record["image"].tolist() for record in records] == [array.tolist() for array in arrays]
    # A ragged batch of images is laid out as one of arrays is.
    tfe.write_records(tmp_path / "b", [{"image": array, "y": 1} for array in arrays])
    batches, _ = read_on_both_sides("RecordDataset", tmp_path / "a", 3)
    assert list(map(comparable, batches)) == list(
        map(comparable, tfe.numpy.RecordDataset(tmp_path / "b", 3))
    )


def test_a_file_is_stored_as_it_is_and_scaled_when_read(tmp_path):
    rows, columns = np.mgrid[:60, :90]
    file = jpeg(np.stack([rows * 4, columns * 2, rows + columns], -1).astype(np.uint8))
    schema = {"image": tfe.Field([20, 24, 3], "uint8", "image")}
    tfe.write_records(tmp_path, [{"image": file}] * 2, schema=schema)
    stock = next(iter(tf.data.TFRecordDataset(str(*tmp_path.glob("*.tfrecord")))))
    assert (
        tf.io.parse_example(stock, {"image": tf.io.FixedLenFeature([], tf.string)})["image"] == file
    )
    expected = np.asarray(Image.open(io.BytesIO(file)).resize((24, 20), Image.Resampling.BILINEAR))
    graph, plain = both("RecordDataset", tmp_path, 2, drop_remainder=True)
    assert graph.element_spec["image"] == tf.TensorSpec([2, 20, 24, 3], tf.uint8)
    assert (next(iter(plain))["image"] == expected).all()
    for found in (next(iter(graph)), graph.gather(0), tfe.parse_records([stock], schema)):
        assert abs(found["image"].numpy().astype(int) - expected).max() <= 4


def test_a_pil_image_needs_no_schema(tmp_path):
    tfe.write_records(tmp_path, [{"a": {"image": Image.fromarray(pixels(0))}}])
    assert (tfe.numpy.RecordDataset(tmp_path)[0]["a"]["image"] == pixels(0)).all()
    with pytest.raises(ValueError, match="give its Field a fixed shape"):
        tfe.numpy.RecordDataset(tmp_path, 2, pad=True)


def test_what_is_no_image_is_refused(tmp_path):
    schema = {"image": tfe.Field([4, 4, 3], "uint8", "image")}
    for value in (b"text", "cat.jpg", pixels(0) / 255, pixels(0, 4), Image.new("F", (2, 2))):
        with pytest.raises(ValueError, match="sample 0: key 'image'"):
            tfe.write_records(tmp_path / "a", [{"image": value}], schema=schema)
    with pytest.raises(ValueError, match="1, 3 or 4 channels"):
        tfe.Field([4, 4], "uint8", "image")
    path = write_stock(tmp_path / "b", [example(image=b"text"), example(image=jpeg(pixels(0)))])
    for source in both("RecordDataset", path, schema=schema):
        iterator = iter(source)
        with pytest.raises((tfe.DataError, tf.errors.InvalidArgumentError), match="image"):
            next(iterator)
        assert tuple(next(iterator)["image"].shape) == (4, 4, 3)


@pytest.fixture
def tfds(monkeypatch):
    module = pytest.importorskip("tensorflow_datasets")
    # It would look for each dataset in a public bucket.
    monkeypatch.setattr("tensorflow_datasets.core.utils.gcs_utils._is_gcs_disabled", True)
    return module


def write_with(tfds, folder, features, splits):
    identity = tfds.core.DatasetIdentity("toy", tfds.core.Version("1.0.0"), str(folder), "toy")
    info = tfds.core.DatasetInfo(builder=identity, features=tfds.features.FeaturesDict(features))
    writer = tfds.core.SequentialWriter(info, max_examples_per_shard=2)
    writer.initialize_splits(list(splits))
    writer.add_examples(splits)
    writer.close_all()


def test_tensorflow_datasets_gives_the_same_values(tfds, tmp_path):
    kinds = tfds.features
    features = {
        "image": kinds.Image(),
        "photo": kinds.Image(shape=(5, 9, 3), encoding_format="jpeg"),
        "label": kinds.ClassLabel(names=["a", "b"]),
        "meta": {
            "name": kinds.Text(),
            "flag": np.bool_,
            "score": np.float64,
            "n": kinds.Scalar(np.int8),
        },
        "grid": kinds.Tensor(shape=(None, 2), dtype=np.int32),
        "packed": kinds.Tensor(shape=(2, 2), dtype=np.float16, encoding="bytes"),
        "objects": kinds.Sequence({"box": kinds.BBoxFeature(), "word": kinds.Text()}),
        "text": kinds.Translation(["de", "en"]),
        "sound": kinds.Audio(sample_rate=8000),
    }
    samples = [
        {
            "image": pixels(i),
            "photo": pixels(0),
            "label": i % 2,
            "meta": {"name": f"n{i}", "flag": i == 1, "score": i / 3, "n": -i},
            "grid": np.full((i, 2), i, np.int32),
            "packed": np.full((2, 2), i / 7, np.float16),
            "objects": [{"box": kinds.BBox(0.0, 0.1, 0.5, 1.0), "word": "w"}] * i,
            "text": {"de": "ja", "en": "yes"},
            "sound": np.arange(i + 1),
        }
        for i in range(5)
    ]
    write_with(tfds, tmp_path, features, {"train": samples[:3], "test": samples[3:]})
    builder, config = (
        tfds.builder_from_directory(tmp_path),
        tfds.ReadConfig(interleave_cycle_length=1),
    )
    for split in ("train", "test"):
        expected = list(builder.as_dataset(split, read_config=config))
        graph, plain = both("RecordDataset", tmp_path, split=split)
        assert len(graph) == len(plain) == len(expected)
        assert graph.element_spec == builder.as_dataset(split).element_spec
        assert list(map(comparable, graph)) == list(map(comparable, expected))
        for ours, theirs in zip(plain, expected, strict=True):
            assert abs(ours.pop("photo").astype(int) - theirs.pop("photo").numpy()).max() <= 6
            assert comparable(ours) == comparable(theirs)
    with pytest.raises(ValueError, match=r"the splits \['train', 'test'\]; pass one as split="):
        tfe.numpy.RecordDataset(tmp_path)
    (tmp_path / "toy-train.tfrecord-00000").unlink()
    with pytest.raises(tfe.DamagedDataError, match="missing; 2 records lost"):
        list(tfe.numpy.RecordDataset(tmp_path, split="train", shuffle=True))


def test_a_feature_that_is_not_read_is_named(tfds, tmp_path):
    features = {"i": np.int64, "deep": tfds.features.Sequence(tfds.features.Sequence(np.int64))}
    write_with(tfds, tmp_path, features, {"train": [{"i": 7, "deep": [[1], [2, 3]]}]})
    with pytest.raises(tfe.DataError, match="'deep' is a sequence of a sequence of"):
        tfe.numpy.RecordDataset(tmp_path)
    assert tfe.numpy.RecordDataset(tmp_path, keys="i")[0] == {"i": 7}
