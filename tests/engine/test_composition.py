"""Every source under tf.data's transformations and Keras. Python's lists are the oracle."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import keras
import numpy as np
import pytest
import tensorflow as tf

import capture_builders
import tensorflow_ext as tfe
import traffic_builders
from image_builders import shade, write_tree

NUMBERS = list(range(10, 17))
TEXT = [word for n in NUMBERS for word in [n] * (1 + n % 3) + [tfe.text.END_ID]]


@dataclass
class Source:
    """Seven single elements, of varying size where the source allows that."""

    make: Callable  # Takes `path`, which may be a tensor, if there is one.
    number: Callable  # Finds an element's entry of NUMBERS.
    path: str | None = None

    def fresh(self):
        return self.make() if self.path is None else self.make(self.path)


def written(folder, content):
    (folder / "file").write_bytes(content)
    return str(folder / "file")


def packets(folder):
    head = capture_builders.section() + capture_builders.interface(resolution=9)
    blocks = (capture_builders.enhanced(b"x" * (1 + n % 3), n) for n in NUMBERS)
    return Source(
        lambda path: tfe.PcapDataset(path, fields=["timestamp_ns", "bytes", "data"]),
        lambda packet: packet["timestamp_ns"],
        written(folder, head + b"".join(blocks)),
    )


def flows(folder):
    fields = ["src_port", "src_ip", "bidirectional_mean_ps"]
    return Source(
        lambda path: tfe.FlowDataset(path, fields=fields),
        lambda flow: flow["src_port"],
        written(folder, traffic_builders.numbered_flows(NUMBERS)),
    )


def calls(folder):
    packets = [
        traffic_builders.udp(packet)
        for n in NUMBERS
        for packet in traffic_builders.talk(traffic_builders.noise(480 + 160 * (n % 3)), ssrc=n)
    ]
    timed = traffic_builders.every(20 * traffic_builders.MS, packets)
    return Source(
        tfe.RtpAudioDataset,
        lambda call: call["ssrc"],
        written(folder, traffic_builders.capture(timed)),
    )


def table(folder):
    columns = {
        "n": tfe.columns.Number("n"),
        "name": tfe.columns.Text("name"),
        "ids": tfe.columns.Ids("ids", 20, layout="ragged"),
    }
    rows = "".join(f'{n},row {n},"{",".join("123"[: 1 + n % 3])}"\n' for n in NUMBERS)
    return Source(
        lambda path: tfe.TableDataset(path, columns),
        lambda row: row["n"],
        written(folder, f"n,name,ids\n{rows}".encode()),
    )


def libsvm(folder):
    return Source(
        lambda path: tfe.LibsvmDataset(path, 20),
        lambda row: row["label"],
        written(folder, "".join(f"{n} {n % 3}:0.5 {n}:2\n" for n in NUMBERS).encode()),
    )


def records(folder):
    tfe.write_records(folder, ({"n": n, "row": np.ones(1 + n % 3, "f4")} for n in NUMBERS))
    schema = tfe.RecordDataset(folder).schema
    return Source(
        lambda path: tfe.RecordDataset(path, schema=schema, label="n"),
        lambda features, label: label,
        str(folder),
    )


def image_folder(folder):
    write_tree(folder, {f"{n // 13}/{n}.png": shade(n, (1 + n % 3, 2)) for n in NUMBERS})
    return tfe.images.ImageFolder(folder, cache="overwrite", cache_path=folder / "index")


def images(folder):
    return Source(image_folder(folder).dataset, lambda image, label: image[0, 0, 0])


def cached_images(folder):
    dataset = image_folder(folder / "images").cached(2, folder / "records")
    return Source(lambda: dataset, lambda image, label: image[0, 0, 0])


def preprocessed_split(folder):
    source = tfe.DataSource((np.subtract(NUMBERS, 1), NUMBERS), input_preprocess=lambda x: x + 1)
    return Source(lambda: source.train, lambda value, label: value)


def text_split(folder):
    # The word that is first in each line has the id n - 6.
    source = tfe.text.TextSource("".join(f"w{n} {f'z{n}' * (n % 2)}\n" for n in NUMBERS))
    return Source(lambda: source.train, lambda inputs, targets: targets[0] + 6)


def sequential(folder):
    return Source(lambda: tfe.samplers.sequential(NUMBERS, epoch_size=7), lambda n: n)


def shuffled(folder):
    return Source(lambda: tfe.samplers.shuffled(NUMBERS), lambda n: n)


def text_stream(folder):
    ids = np.repeat(NUMBERS, 2)
    return Source(lambda: tfe.samplers.text_stream(ids, 1, 2), lambda inputs, _: inputs[0, 0])


def sentences(folder):
    return Source(lambda: tfe.samplers.sentences(TEXT, 1), lambda _, targets: targets[0, 0])


def context_windows(folder):
    return Source(lambda: tfe.samplers.context_windows(NUMBERS, 2), lambda _, target: target)


def balanced(folder):
    """Its draws repeat, so it numbers none of them itself."""
    numbers = tf.data.Dataset.from_tensor_slices(NUMBERS)
    return Source(
        lambda: tf.data.Dataset.zip(numbers, tfe.samplers.balanced([0, 1, 1, 2])), lambda n, _: n
    )


BUILDERS = [
    *(packets, flows, calls, table, libsvm, records),
    *(images, cached_images, preprocessed_split, text_split),
    *(sequential, shuffled, balanced, text_stream, sentences, context_windows),
]


def arrays(element):
    def dense(part):
        return tf.sparse.to_dense(part) if isinstance(part, tf.SparseTensor) else part

    return [np.asarray(dense(part)) for part in tf.nest.flatten(element)]


def plain(elements):
    return [[part.tolist() for part in arrays(element)] for element in elements]


def untuned(dataset):
    """The autotuner's thread would add tenths of a second to each iteration."""
    options = tf.data.Options()
    options.autotune.enabled = False
    return dataset.with_options(options)


@pytest.fixture(scope="module", params=BUILDERS)
def source(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def epochs(source):
    """The first two iterations of the source on its own."""
    dataset = source.fresh()
    found = [list(dataset), list(dataset)]
    for epoch in found:
        numbers = (source.number(*e) if type(e) is tuple else source.number(e) for e in epoch)
        assert sorted(map(int, numbers)) == NUMBERS
    return [plain(epoch) for epoch in found]


def test_cache(source, epochs):
    cached = untuned(source.fresh().cache())
    assert plain(cached) == plain(cached) == epochs[0]


def test_shuffle(source, epochs):
    found = plain(untuned(source.fresh().shuffle(7, seed=1)))
    assert found != epochs[0]
    assert sorted(found) == sorted(epochs[0])


def test_repeat_and_prefetch(source, epochs):
    assert plain(source.fresh().repeat(2).prefetch(tf.data.AUTOTUNE)) == epochs[0] + epochs[1]


def test_interleave(source, epochs):
    if source.path is None:
        both = tf.data.Dataset.from_tensor_slices([source.fresh(), source.fresh()])
        mixed = both.interleave(lambda dataset: dataset, 2, num_parallel_calls=2)
    else:
        paths = tf.data.Dataset.from_tensor_slices([source.path] * 2)
        mixed = paths.interleave(source.make, 2, num_parallel_calls=2)
    assert plain(untuned(mixed)) == [each for each in epochs[0] for _ in range(2)]


def test_zip(source, epochs):
    zipped = tf.data.Dataset.zip(source.fresh(), source.fresh().skip(1))
    assert plain(untuned(zipped)) == [a + b for a, b in itertools.pairwise(epochs[0])]


def test_window(source, epochs):
    windows = source.fresh().window(2, shift=3, stride=2, drop_remainder=True)
    joined = windows.flat_map(lambda *parts: tf.data.Dataset.zip(parts))
    assert plain(untuned(joined)) == [epochs[0][i] for i in (0, 2, 3, 5)]


def test_padded_batch(source, epochs):
    dataset = source.fresh()
    if any(isinstance(s, tf.SparseTensorSpec) for s in tf.nest.flatten(dataset.element_spec)):
        dataset = dataset.map(lambda row: row | {"features": tf.sparse.to_dense(row["features"])})

    def padded(rows):
        shape = np.max([np.shape(row) for row in rows], axis=0)
        if not shape.size:
            return list(rows)
        return [np.pad(r, [(0, n) for n in shape - np.shape(r)]).tolist() for r in rows]

    batches = (epochs[0][start : start + 3] for start in (0, 3, 6))
    expected = [[padded(rows) for rows in zip(*batch, strict=True)] for batch in batches]
    assert plain(untuned(dataset.padded_batch(3))) == expected


@pytest.fixture(scope="module")
def model():
    """It stays at zero, so its loss is the mean of the targets that it has seen."""
    model = keras.Sequential([keras.Input([1]), keras.layers.Dense(1, kernel_initializer="zeros")])
    model.compile(keras.optimizers.SGD(0.0), "mae", jit_compile=True)
    return model


def test_fit(source, model):
    def pair(*element):
        number = tf.cast(source.number(*element), tf.float32)
        return tf.reshape(number, [1]), number**2

    history = model.fit(source.fresh().map(pair).batch(4), epochs=2, shuffle=False, verbose=0)
    assert history.history["loss"] == pytest.approx([np.mean(np.square(NUMBERS))] * 2)
