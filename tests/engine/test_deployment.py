"""Every source and op in a SavedModel, on the way to a device, and in front of XLA."""

import json
import re
from types import SimpleNamespace

import keras
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from examples import gpu_input_pipeline
from helpers import python
from op_table import OPS
from source_table import ALL, EVERY_KIND, Source

DEVICE = "/GPU:0" if tf.config.list_physical_devices("GPU") else "/CPU:1"

LOAD_AND_RUN = """
import json, sys, tensorflow as tf, tensorflow_ext as tfe
tfe.load_ops()
model = tf.saved_model.load(sys.argv[1])
results = {name: op(model.batches[name]) for name, op in model.ops.items()}
results |= {name: read() for name, read in model.sources.items()}
print(json.dumps({name: result.numpy().tolist() for name, result in results.items()}))
"""


def test_the_tables_leave_out_no_source_and_no_op(tmp_path):
    sources = [Source(kind, tmp_path / name) for name, kind in EVERY_KIND.items()]
    tested = {type(each.dataset(each.write("a", [0]), 1)).__name__ for each in sources}
    assert tested == {name for name in tfe.__all__ if name.endswith("Dataset")}
    verbs = ("decode_", "format_", "packet_", "parse_", "trans_csv_")
    assert set(OPS) == {name for name in tfe.__all__ if name.startswith(verbs)}


def reader_of(dataset):
    return tf.function(lambda: dataset.unbatch().batch(100).get_single_element(), [])


def test_a_saved_model_loads_in_a_new_process(tmp_path):
    model = tf.Module()
    strings = [tf.TensorSpec([None], tf.string)]
    model.ops = {name: tf.function(op.dense, strings) for name, op in OPS.items()}
    model.batches = {name: tf.Variable(op.batch) for name, op in OPS.items()}
    sources = {name: Source(kind, tmp_path / name) for name, kind in EVERY_KIND.items()}
    model.datasets = {name: each.numbered(each.three_files(), 4) for name, each in sources.items()}
    model.sources = {name: reader_of(dataset) for name, dataset in model.datasets.items()}
    tf.saved_model.save(model, str(tmp_path / "model"))

    results = json.loads(python(LOAD_AND_RUN, tmp_path / "model").stdout)
    assert results == {name: op.expected for name, op in OPS.items()} | dict.fromkeys(
        EVERY_KIND, ALL
    )


def test_prefetch_to_device(source):
    dataset = source.dataset(source.three_files(), 5)
    batches = list(dataset.apply(tf.data.experimental.prefetch_to_device(DEVICE)))
    assert source.numbers(batches) == ALL
    assert batches[0][source.kind.key].device.endswith(DEVICE[1:])


def test_a_source_made_in_the_scope_of_a_device(source):
    with tf.device(DEVICE):
        dataset = source.dataset(source.three_files(), 5)
    assert source.numbers(dataset) == ALL


@pytest.fixture(scope="module")
def compiled_doubler():
    model = keras.Sequential([keras.layers.Rescaling(2.0)])
    model.compile(jit_compile=True)
    assert model.jit_compile
    return model


def test_a_source_in_front_of_a_compiled_model(source, compiled_doubler):
    dataset = source.numbered(source.three_files(), 5).map(lambda i: i[:, None])
    dataset = dataset.apply(tf.data.experimental.assert_cardinality(5))
    assert compiled_doubler.predict(dataset, verbose=0).tolist() == [[2 * i] for i in ALL]


@pytest.mark.parametrize("name", OPS)
def test_an_op_in_front_of_a_compiled_function(name):
    op = OPS[name]
    dataset = tf.data.Dataset.from_tensors(op.batch).map(op.dense)
    (batch,) = dataset.apply(tf.data.experimental.prefetch_to_device(DEVICE))
    assert tf.function(tf.negative, jit_compile=True)(-batch).numpy().tolist() == op.expected


def test_the_gpu_example_trains_from_both_pipelines(capsys):
    gpu_input_pipeline.main(["--steps", "30", "--examples", "600"])
    lines = re.findall(r"([\d.]+)% waiting for input.*loss ([\d.]+)", capsys.readouterr().out)
    assert len(lines) == 2
    assert all(0 < float(share) < 100 and float(loss) < 0.5 for share, loss in lines)


def test_the_gpu_example_tells_waiting_from_working(monkeypatch):
    clock = [0]

    def spend(seconds):
        clock[0] += seconds
        return 0.25

    monkeypatch.setattr(gpu_input_pipeline, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    batches = ([spend(3)] for _ in range(20))
    assert gpu_input_pipeline.measure(batches, lambda _: spend(1), 10) == (0.75, 64, 0.25)
