"""Every source gives the same batches, errors, report and resumed order on both sides."""

import inspect
import itertools
import pickle

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import save_and_restore
from sides import both, comparable, steps
from source_table import KINDS, Source
from tensorflow_ext import columns

COUNT = 23
BAD = (3, 4, 15)
TABLE = {
    "i": columns.Number("i", "int64"),
    "twice": columns.Number(["i", "i"], np.float64),
    "text": columns.Text("x"),
    "hashed": columns.Hashed(["x", "i"], 1000),
    "hex": columns.Hex("i"),
}
LISTS = {
    "sparse": columns.Ids("v", 3),
    "widest": columns.Ids("i", None, dtype=tf.float32),
    "dense": columns.Ids("v", 4, layout="dense"),
    "ragged": columns.Ids("v", 3, layout="ragged"),
    "keys": columns.Keys("v", key="hash"),
}
SCHEMA = {
    "i": tfe.Field([], "int16"),
    "v": tfe.Field([None], np.int64),
    "x": tfe.Field([], "string"),
    "absent": tfe.Field([2], "string", default=[b"a", b"b"]),
    "half": tfe.Field([], "bfloat16", default=1.5),
}
EVERY_PACKET_FIELD = [
    *("timestamp", "timestamp_ns", "data", "bytes", "captured_length", "wire_length"),
    *("link_type", "interface", "file_index", *tfe.decode_packets([b""])),
]

# The kind of file in source_table, the source, its arguments before batch_size, and its options.
CASES = {
    "packets": ("captures", "PcapDataset", [], {}),
    "packet_fields": ("flows", "PcapDataset", [], {"fields": EVERY_PACKET_FIELD}),
    "flows": ("flows", "FlowDataset", [], {"first_packets": 2, "first_bytes": 30, "mask": "ip"}),
    "calls": ("calls", "RtpAudioDataset", [], {}),
    "chunks": ("calls", "RtpAudioDataset", [], {"chunk_ms": 30, "fields": ["audio", "dtmf"]}),
    "table": ("tables", "TableDataset", [TABLE], {"label": "i"}),
    "table_lists": ("tables", "TableDataset", [TABLE | LISTS], {}),
    "libsvm": ("libsvm", "LibsvmDataset", [3], {}),
    "multilabel": ("libsvm", "LibsvmDataset", [None], {"multilabel": True, "dtype": "float64"}),
    "records": ("records", "RecordDataset", [], {"schema": SCHEMA}),
    "padded": ("records", "RecordDataset", [], {"schema": SCHEMA, "pad": True, "label": ["i"]}),
    "shuffled": ("records", "RecordDataset", [], {"schema": SCHEMA, "shuffle": True, "epochs": 2}),
}
BATCHINGS = {
    "single": {},
    "batched": {"batch_size": 4},
    "shard": {"batch_size": 3, "drop_remainder": True, "shard": (1, 2)},
}


@pytest.fixture(params=CASES)
def make(request, tmp_path):
    """Returns a function that makes the pair of sources, over files with `bad` elements."""
    kind, name, arguments, options = CASES[request.param]

    def make(bad=(), **more):
        files = Source(KINDS[kind], tmp_path / "data")
        halves = {"a": range(9), "b": range(9, COUNT)}
        paths = [
            files.write(file, numbers, bad=set(bad) & set(numbers), padding=40)
            for file, numbers in halves.items()
        ]
        return both(name, paths, *arguments, **options, **more)

    return make


@pytest.mark.parametrize("batching", BATCHINGS.values(), ids=BATCHINGS)
def test_batches_and_errors_are_the_same(make, batching):
    graph, plain = make(BAD, **batching)
    for _ in range(2):
        expected = list(steps(iter(graph)))
        assert any(step[0] in ("damage", "bad data") for step in expected)
        assert len(expected) > 1
        assert list(steps(iter(plain))) == expected


def test_both_resume_in_the_same_order(make, tmp_path):
    whole = list(steps(iter(make(BAD, batch_size=4)[1])))
    for taken in (0, 1, 2, len(whole)):
        (graph, plain), (other_graph, other_plain) = (make(BAD, batch_size=4) for _ in range(2))
        iterators = iter(graph), iter(plain)
        for iterator in iterators:
            assert list(itertools.islice(steps(iterator), taken)) == whole[:taken]
        restored = iter(other_plain)
        restored.set_state(iterators[1].get_state())
        assert list(steps(restored)) == whole[taken:]
        assert list(steps(save_and_restore(iterators[0], other_graph, tmp_path))) == whole[taken:]


def test_the_report_holds_what_went_to_standard_error(make, capfd):
    pair = make(BAD, batch_size=4, on_error="skip")
    for dataset in pair:
        assert dataset.report() == tfe.Report()
        capfd.readouterr()
        list(dataset)
        once = dataset.report()
        assert once.skipped >= 2
        assert capfd.readouterr().err == "".join(f"tensorflow-ext: {m}\n" for m in once.messages)
        list(dataset)
        assert dataset.report().skipped == 2 * once.skipped
    assert pair[0].report() == pair[1].report()


def test_max_errors_raises_at_the_next_fault_of_each_iteration(make):
    graph, plain = make((3, 15), batch_size=4, on_error="skip", max_errors=1)
    for passes in (1, 2):
        found = list(steps(iter(plain)))
        errors = [step[1] for step in found if step[0] in ("damage", "bad data")]
        assert errors
        assert all(message.endswith("more faults than max_errors=1") for message in errors)
        assert list(steps(iter(graph))) == found
        assert graph.report().skipped == plain.report().skipped == passes


def test_max_errors_counts_across_a_restore(make):
    def fresh():
        return iter(make((3, 15), batch_size=2, on_error="skip", max_errors=1)[1])

    whole, first, second = list(steps(fresh())), fresh(), fresh()
    list(itertools.islice(steps(first), 4))
    second.set_state(first.get_state())
    assert list(steps(second)) == whole[4:]


def test_a_pickled_source_goes_on_as_the_original_would(make):
    plain = make(batch_size=5)[1]
    list(plain)
    copy = pickle.loads(pickle.dumps(plain))
    assert list(map(comparable, copy)) == list(map(comparable, plain))


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"batch_size": -1}, ValueError, "batch_size must be at least 0, got -1"),
        ({"batch_size": 2.0}, TypeError, "batch_size must be an integer, got 2.0"),
        ({"batch_size": 2**70}, ValueError, "batch_size must be at most"),
        ({"shard": (2, 2)}, ValueError, "shard's index must be at most 1, got 2"),
        ({"on_error": "ignore"}, ValueError, "must be one of 'raise', 'skip'; got 'ignore'"),
        ({"max_errors": 3}, ValueError, 'max_errors needs on_error="skip"'),
    ],
)
@pytest.mark.parametrize("side", [tfe, tfe.numpy], ids=["tf", "numpy"])
def test_a_bad_argument_gets_the_same_error(source, side, options, error, text):
    path = source.write("a", range(2))
    name, arguments = next(case[1:3] for case in CASES.values() if KINDS[case[0]] is source.kind)
    with pytest.raises(error, match=text):
        getattr(side, name)(path, *arguments, **options)


def test_every_source_is_on_both_sides_with_one_signature():
    names = {name for name in tfe.__all__ if name.endswith("Dataset")}
    assert names == {name for name in tfe.numpy.__all__ if name.endswith("Dataset")}
    for name in names:
        graph, plain = getattr(tfe, name), getattr(tfe.numpy, name)
        assert inspect.signature(graph) == inspect.signature(plain)
        assert graph.__doc__ == plain.__doc__
