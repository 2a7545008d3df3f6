"""Shuffled data under DataSource and the samplers, and going on with the next epoch."""

import json

import keras
import numpy as np
import pytest
import tensorflow as tf

import record_builders
import tensorflow_ext as tfe
from helpers import flat
from image_builders import encoded, noise, shade, write_tree
from sides import comparable
from tensorflow_ext import samplers

ALL = list(range(40))


def targets(dataset):
    return [int(value) for element in dataset for value in np.ravel(element[1])]


def shuffled_records(folder, **options):
    tfe.write_records(folder, ({"x": i, "y": i} for i in ALL), overwrite=True)
    return tfe.RecordDataset(folder, label="y", shuffle=True, **options)


def shades(folder):
    return tfe.images.ImageFolder(write_tree(folder, {f"{i:02}/x.png": shade(i) for i in ALL}))


def stock():
    return tf.data.Dataset.from_tensor_slices((ALL, ALL))


SHUFFLED = {
    "records": shuffled_records,
    "mapped records": lambda folder: shuffled_records(folder).map(lambda x, y: (x, y)),
    "batches of records": lambda folder: shuffled_records(folder, batch_size=7),
    "images": lambda folder: shades(folder).dataset(sample_size=1, channels=1, shuffle=True),
    "batches of images": lambda f: shades(f).dataset(7, sample_size=1, channels=1, shuffle=True),
    "sampler": lambda _: samplers.shuffled((ALL, ALL)),
    "stock": lambda _: stock().shuffle(40),
    "stock with classes": lambda _: stock().shuffle(40).map(lambda x, y: (x, y % 3)),
    "stock with names": lambda _: stock().shuffle(40).map(lambda x, y: (x, tf.as_string(y))),
}


@pytest.mark.parametrize("first", ["input", "target"])
@pytest.mark.parametrize("name", SHUFFLED)
def test_inputs_and_targets_of_a_shuffled_split_belong_together(tmp_path, name, first):
    source = tfe.DataSource(SHUFFLED[name](tmp_path / "d"), batched="batches" in name)
    found = {part: source.get("train", part) for part in (first, "input", "target")}
    inputs = tf.nest.flatten(found["input"])[0].ravel()
    assert sorted(inputs) == ALL
    assert list(map(int, found["target"])) == list(inputs % (3 if "classes" in name else 40))


def test_passes_with_other_examples_cannot_be_paired():
    source = tfe.DataSource(samplers.shuffled((ALL, ALL), epoch_size=10))
    np.testing.assert_array_equal(source.get(), source.get("train", "target"))
    with pytest.raises(ValueError, match="other targets than the first"):
        source.get()


def test_fitting_and_get_use_up_no_epoch(tmp_path):
    for options in ({}, {"on_error": "skip"}):
        expected = targets(shuffled_records(tmp_path / "r", seed=3, **options))
        records = shuffled_records(tmp_path / "r", seed=3, **options)
        source = tfe.DataSource(records, input_preprocess={"x": keras.layers.Normalization()})
        assert source.get("train", "target").tolist() == ALL
        assert targets(source.train) == expected != ALL


def test_a_held_out_split_of_images_is_cropped_as_for_evaluation(tmp_path):
    pictures = [noise(8, 8, seed) for seed in range(10)]
    write_tree(tmp_path / "d", {f"{i}/x.png": encoded(each) for i, each in enumerate(pictures)})
    source = tfe.images.ImageSource(tmp_path / "d", load_size=8, sample_size=4).hold_out(0.3)
    centres = [pictures[i][2:6, 2:6] for i in source.get("valid", "target")]
    for _ in range(2):
        np.testing.assert_array_equal(source.get("valid"), centres)
    assert not np.array_equal(source.get("train"), source.get("train"))


@pytest.mark.parametrize("preprocess", [None, lambda batch: batch])
def test_foreign_records_have_one_order_before_and_after_their_index(tmp_path, preprocess):
    def foreign(name):
        if not (tmp_path / name).exists():
            examples = [record_builders.example(x=i, y=i) for i in ALL]
            record_builders.write_stock(tmp_path / name, examples)
        return tfe.DataSource(tfe.RecordDataset(tmp_path / name, label="y"))

    def order():
        return targets(samplers.shuffled(foreign("a").preprocess(preprocess).train, seed=1))

    assert order() == order() == targets(samplers.shuffled((ALL, ALL), seed=1))
    assert targets(foreign("b").hold_out(0.2).valid) == targets(foreign("b").hold_out(0.2).valid)


@pytest.mark.parametrize("pad", [False, True])
def test_a_sampler_batches_compressed_records_as_their_source_does(tmp_path, pad):
    samples = [{"i": i, "v": np.full((i % 3, 2), i), "w": np.ones((2, i % 4))} for i in range(7)]
    tfe.write_records(tmp_path / "r", samples, compression="gzip")
    singles = tfe.RecordDataset(tmp_path / "r", pad=pad, on_error="skip")
    expected = tfe.RecordDataset(tmp_path / "r", 3, pad=pad)
    assert list(map(comparable, samplers.sequential(singles, 3))) == list(map(comparable, expected))


def test_a_sampler_gives_ragged_batches_of_a_table(tmp_path):
    rows = "".join(f'{i},"{",".join(["7:1", "8:2", "9:3"][: i % 4])}"\n' for i in range(9))
    (tmp_path / "t.csv").write_text("i,keys\n" + rows)
    columns = {"i": tfe.columns.Number("i", "int64"), "keys": tfe.columns.Keys("keys")}
    [whole] = tfe.TableDataset(tmp_path / "t.csv", columns, 9)
    batches = list(samplers.shuffled(tfe.TableDataset(tmp_path / "t.csv", columns), 2))
    assert flat(batches, "i") != sorted(flat(batches, "i")) == list(range(9))
    for batch in batches:
        for found, part in zip(batch["keys"], whole["keys"], strict=True):
            assert found.to_list() == tf.gather(part, batch["i"]).to_list()


class Recorder(keras.Model):
    """Notes the first value of each example, and dies in the epoch `fatal`."""

    def __init__(self, fatal=None):
        super().__init__()
        self.fatal, self.built = fatal, True
        self.add_weight(shape=[1])
        self.compile(run_eagerly=True)
        self.optimizer.build(self.trainable_variables)

    def train(self, dataset, backup):
        epochs = []

        def begin(epoch, logs):
            if epoch == self.fatal:
                raise KeyboardInterrupt
            epochs.append([])

        def note(data):
            epochs[-1].extend(np.ravel(tf.nest.flatten(data)[0]).tolist())
            return {}

        self.train_step = note
        callbacks = [
            keras.callbacks.BackupAndRestore(str(backup)),
            keras.callbacks.LambdaCallback(on_epoch_begin=begin),
        ]
        try:
            self.fit(dataset, epochs=4, callbacks=callbacks, shuffle=False, verbose=0)
        except KeyboardInterrupt:
            assert self.fatal is not None
        return epochs


@pytest.mark.parametrize("kind", ["records", "sampler", "folder", "image source"])
def test_backup_and_restore_goes_on_with_the_next_epochs_order_and_crops(tmp_path, kind):
    root = write_tree(tmp_path / "d", {f"a/{i}.png": encoded(noise(4, 4, i)) for i in range(6)})
    sizes = {"load_size": 4, "sample_size": 1}

    def dataset():
        notes = tmp_path / "backup" / "training_metadata.json"
        start = {"first_epoch": json.loads(notes.read_text())["epoch"] if notes.exists() else 0}
        if kind == "records":
            return shuffled_records(tmp_path / "r", batch_size=20, **start)
        if kind == "sampler":
            return samplers.shuffled((ALL, ALL), 20, **start)
        if kind == "folder":
            folder = tfe.images.ImageFolder(root)
            return folder.dataset(3, **sizes, sample="random_crop", shuffle=True, **start)
        return samplers.shuffled(tfe.images.ImageSource(root, **sizes, **start).train, 3, **start)

    whole = Recorder().train(dataset(), tmp_path / "backup")
    before = Recorder(fatal=2).train(dataset(), tmp_path / "backup")
    assert before + Recorder().train(dataset(), tmp_path / "backup") == whole
    assert len(set(map(tuple, whole))) == 4


@pytest.mark.parametrize("kind", ["records", "sampler"])
def test_under_warm_start_every_iterator_is_one_epoch_whether_it_reads_or_not(tmp_path, kind):
    options = tf.data.Options()
    options.experimental_warm_start = True
    cold = SHUFFLED[kind](tmp_path / "a")
    epochs = [targets(cold) for _ in range(6)]
    warm = SHUFFLED[kind](tmp_path / "b").prefetch(1).with_options(options)
    for _ in range(5):
        iter(warm)
    assert targets(warm) == epochs[5]


def test_a_shard_is_refused_where_keras_would_divide_it_again(tmp_path, monkeypatch):
    mesh = keras.distribution.DeviceMesh([2], ["batch"], ["cpu:0", "cpu:1"])
    hosts = keras.distribution.DataParallel(mesh)
    monkeypatch.setattr(hosts, "_num_processes", 2)
    monkeypatch.setattr(hosts, "_is_multi_process", True)
    share = {"batch_size": 4, "drop_remainder": True, "shard": (0, 2)}
    earlier, folder = shuffled_records(tmp_path / "a", **share), shades(tmp_path / "d")
    with hosts.scope():
        for call in (
            lambda: shuffled_records(tmp_path / "b", **share),
            lambda: folder.dataset(sample_size=1, **share),
            lambda: Recorder().fit(earlier, shuffle=False),
        ):
            with pytest.raises(ValueError, match="auto_shard_dataset = False"):
                call()
        hosts.auto_shard_dataset = False
        assert len(targets(shuffled_records(tmp_path / "b", **share))) == 20


def test_a_sampler_over_streamed_records_pads_as_the_source_does(tmp_path):
    tfe.write_records(tmp_path, ({"v": np.ones(size, np.int32)} for size in (1, 9, 3, 9)))
    share = tfe.RecordDataset(tmp_path, pad=True, pad_value=-1, shard=(0, 2))
    [batch] = tfe.samplers.sequential(share, 2)
    assert batch["v"].numpy().tolist() == [[1, -1, -1], [1, 1, 1]]
