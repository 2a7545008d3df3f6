"""Every pair of the features that decide which examples come, in what order and in what shape.

Example i has the target i, the input i, and if it is ragged i % 3 copies of i. Whatever is
combined, each epoch holds each example once, with its own values.
"""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import python, save_and_restore
from image_builders import shade, write_tree

COUNT = 30
FEATURES = (
    *("shuffle", "shard", "hold_out", "preprocess"),
    *("sampler", "ragged", "snapshot", "resume"),
)


def records(folder, ragged, **options):
    keys = ["x", "v"] if ragged else ["x"]
    return tfe.RecordDataset(folder / "records", keys=keys, label="y", **options)


def table(folder, ragged, **options):
    columns = {name: tfe.columns.Number(name, "int64") for name in "xy"}
    if ragged:
        columns["v"] = tfe.columns.Ids("v", None, layout="ragged")
    return tfe.TableDataset(folder / "table.csv", columns, label="y", **options)


def images(folder, ragged, **options):
    found = tfe.images.ImageFolder(folder / "images", cache="nocache")
    return found.dataset(sample_size=1, channels=1, **options)


KINDS = {"records": records, "table": table, "images": images}
CASES = [
    pytest.param(kind, pair, id="-".join([kind, *pair]))
    for kind in KINDS
    for pair in itertools.combinations(FEATURES, 2)
    if not (kind == "images" and "ragged" in pair)
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")
    lists = [np.full(i % 3, i) for i in range(COUNT)]
    tfe.write_records(folder / "records", ({"x": i, "y": i, "v": v} for i, v in enumerate(lists)))
    rows = (f'{i},{i},"{",".join(map(str, v))}"\n' for i, v in enumerate(lists))
    (folder / "table.csv").write_text("x,y,v\n" + "".join(rows))
    return write_tree(folder, {f"images/{i:02}/x.png": shade(i) for i in range(COUNT)})


def plus_100(inputs):
    return inputs | {"x": inputs["x"] + 100} if isinstance(inputs, dict) else inputs + 100


@dataclass
class Case:
    kind: str
    features: tuple
    folder: Path

    def splits(self, shard):
        """Returns train as the features make it, and valid or None."""
        options = {"shard": shard} | ({"shuffle": True} if "shuffle" in self.features else {})
        source = tfe.DataSource(KINDS[self.kind](self.folder, "ragged" in self.features, **options))
        if "hold_out" in self.features:
            source = source.hold_out(0.3)
        if "preprocess" in self.features:
            source = source.preprocess(plus_100)
        train = source.train
        if "sampler" in self.features:
            train = tfe.samplers.shuffled(train, 4, seed=7)
        options = tf.data.Options()
        options.autotune.enabled = False  # Its thread adds tenths of a second to an iteration.
        return train.with_options(options), source.valid

    def numbers(self, elements):
        """Returns the targets, having checked the inputs against them."""
        found = []
        for inputs, targets in elements:
            numbers = np.ravel(targets).tolist()
            x = inputs["x"] if isinstance(inputs, dict) else inputs
            assert (np.ravel(x) - 100 * ("preprocess" in self.features)).tolist() == numbers
            if "ragged" in self.features:
                v = inputs["v"][0] if isinstance(inputs["v"], tuple) else inputs["v"]
                rows = v.to_list() if targets.shape.rank else [v.numpy().tolist()]
                assert rows == [[i] * (i % 3) for i in numbers]
            found += numbers
        return found


@pytest.mark.parametrize(("kind", "features"), CASES)
def test_a_pair_of_features(folder, tmp_path, kind, features):
    case = Case(kind, features, folder)
    seen, stored = [[], []], [[], []]
    for shard in [(0, 2), (1, 2)] if "shard" in features else [None]:
        train, valid = case.splits(shard)
        epochs = [case.numbers(train), case.numbers(train)]
        held = [] if valid is None else case.numbers(valid)
        assert held == sorted(held)
        assert bool(held) == ("hold_out" in features)
        if {"shuffle", "sampler"} & set(features):
            assert sorted(epochs[0]) != epochs[0] != epochs[1]
        else:
            assert sorted(epochs[0]) == epochs[0] == epochs[1]
        for total, epoch in zip(seen, epochs, strict=True):
            total += epoch + held

        if "snapshot" in features:
            # The next epoch is written, and all later ones repeat it.
            train = restored = train.snapshot(str(tmp_path / f"snapshot {shard}"), None)
            written, read = case.numbers(train), case.numbers(train)
            assert sorted(written) == sorted(read)
            for total, epoch in zip(stored, (written, read), strict=True):
                total += epoch + held
            epochs = [read, read]
        elif "resume" in features:
            train, restored = case.splits(shard)[0], case.splits(shard)[0]
        if "resume" in features:
            iterator = iter(train)
            begun = case.numbers(itertools.islice(iterator, 3))
            assert begun + case.numbers(save_and_restore(iterator, restored, tmp_path)) == epochs[0]
            assert case.numbers(restored) == epochs[1]
    for total in seen + (stored if "snapshot" in features else []):
        assert sorted(total) == list(range(COUNT))


SNAPSHOTS = r"""
import hashlib, re, sys, tensorflow as tf, tensorflow_ext as tfe
folder, snapshots = sys.argv[1:]
records = tfe.RecordDataset(f"{folder}/records", 4, shuffle=True)
for name, dataset in {"records": records, "sampler": tfe.samplers.shuffled(30, 4)}.items():
    assert len(list(dataset.snapshot(f"{snapshots}/{name}"))) == 8

# TensorFlow's hash of a graph with several functions varies by chance, for stock datasets too. So
# these are compared by all that the hash is meant to cover.
images = tfe.images.ImageFolder(f"{folder}/images", cache="nocache")
for dataset in (
    tfe.samplers.shuffled(tfe.RecordDataset(f"{folder}/records"), 4),
    images.dataset(4, load_size=4, sample_size=2, sample="random_crop", shuffle=True),
):
    graph = tf.compat.v1.GraphDef.FromString(dataset._as_serialized_graph().numpy())
    for node in graph.node:
        node.attr.pop("metadata", None)
    lines = re.sub(r"_\d+\b", "", str(graph)).splitlines()
    print(hashlib.sha256(repr(sorted(lines)).encode()).hexdigest())
"""


def test_two_processes_share_one_snapshot(folder, tmp_path, monkeypatch, capsys):
    other = python(SNAPSHOTS, folder, tmp_path)
    monkeypatch.setattr("sys.argv", ["", str(folder), str(tmp_path)])
    exec(SNAPSHOTS, {})
    assert [len(list(each.iterdir())) for each in tmp_path.iterdir()] == [1, 1]
    assert capsys.readouterr().out == other.stdout
