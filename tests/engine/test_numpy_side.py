"""What is particular to tfe.numpy."""

import copy
import gc
import os
import pickle
import signal
import threading

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import flipped, python
from sides import both, comparable, read_on_both_sides
from source_table import KINDS, Source


@pytest.fixture
def records(tmp_path):
    samples = ({"i": i, "x": np.full((i % 3, i % 2, 2), i, np.int16)} for i in range(50))
    tfe.write_records(tmp_path / "records", samples)
    return tmp_path / "records"


def order(source):
    return [int(i) for batch in source for i in batch["i"]]


def test_no_source_imports_tensorflow(tmp_path):
    for name, kind in KINDS.items():
        Source(kind, tmp_path).write(name, range(5))
    code = """
import pickle, sys
import numpy as np
import tensorflow_ext as tfe
columns = {"i": tfe.columns.Number("i", np.int32), "v": tfe.columns.Ids("v", 3)}
schema = {"v": tfe.Field([None], "int64"), "w": tfe.Field([], np.float32, default=1)}
for source in (
    tfe.numpy.PcapDataset("captures"),
    tfe.numpy.FlowDataset("flows"),
    tfe.numpy.RtpAudioDataset("calls"),
    tfe.numpy.TableDataset("tables", columns),
    tfe.numpy.LibsvmDataset("libsvm", 3),
    tfe.numpy.RecordDataset("records", schema=schema, shuffle=True),
):
    iterator = iter(pickle.loads(pickle.dumps(source)))
    iterator.set_state(iter(source).get_state())
    print(len(list(iterator)), len(list(source.to_torch())), source.report().skipped)
assert "tensorflow" not in sys.modules
"""
    assert python(code, cwd=tmp_path).stdout == "5 5 0\n" * 6


def test_arrays_are_writable_and_outlive_the_iterator(records):
    kept = [batch["i"] for batch in tfe.numpy.RecordDataset(records, 5)]
    gc.collect()
    kept[0] += 100
    assert np.concatenate(kept).tolist() == [*range(100, 105), *range(5, 50)]


def test_large_arrays_are_handed_over_without_a_copy(tmp_path):
    tfe.write_records(tmp_path, ({"x": np.full(1000, i)} for i in range(6)))
    kept = [batch["x"] for batch in tfe.numpy.RecordDataset(tmp_path, 2)]
    gc.collect()
    assert not kept[0].flags.owndata
    assert np.concatenate(kept).mean(1).tolist() == [*range(6)]


def test_two_varying_sizes_are_nested(records):
    batches, _ = read_on_both_sides("RecordDataset", records, 6)
    x = batches[0]["x"]
    assert x.row_splits.tolist() == [0, 0, 1, 3, 3, 4, 6]
    assert x.values.values.tolist() == [[1, 1], [5, 5], [5, 5]]


def test_libffm_fields_have_the_indices_of_the_features(tmp_path):
    (tmp_path / "rows").write_text("1 4:2:0.5 3:0:2\n0 7:1:1\n")
    [batch], _ = read_on_both_sides("LibsvmDataset", tmp_path / "rows", 3, 2, ffm=True)
    assert batch["features"].toarray().tolist() == [[2, 0, 0.5], [0, 1, 0]]
    assert batch["fields"].toarray().tolist() == [[3, 0, 4], [0, 7, 0]]


def test_hashes_are_tensorflows_at_every_length(tmp_path):
    letters = np.random.default_rng(0).integers(48, 123, 400, np.uint8).tobytes()
    words = [letters[size % 7 :][:size] for size in range(330)]
    (tmp_path / "words").write_bytes(b"".join(b"1,%s\n" % word for word in words))
    spec = {"hash": tfe.columns.Hashed(1, 2**63 - 1)}
    [batch] = tfe.numpy.TableDataset(tmp_path / "words", spec, 1000, delimiter=",")
    np.testing.assert_array_equal(batch["hash"], tf.strings.to_hash_bucket_fast(words, 2**63 - 1))


@pytest.mark.parametrize("options", [{}, {"shard": (1, 3), "drop_remainder": True, "epochs": 2}])
def test_the_length_is_its_namesakes(records, options):
    graph, plain = both("RecordDataset", records, 7, **options)
    assert len(plain) == len(graph) == len(list(plain))


def test_without_a_length_a_source_is_still_true(records, tmp_path):
    with pytest.raises(TypeError, match="infinite"):
        len(tfe.numpy.RecordDataset(records, epochs=None))
    packets = tfe.numpy.PcapDataset(Source(KINDS["captures"], tmp_path).write("a", []))
    with pytest.raises(TypeError, match="unknown"):
        len(packets)
    assert packets


@pytest.mark.parametrize("indices", [7, [49, 0, 7], []])
def test_gather_is_its_namesakes(records, indices):
    graph, plain = both("RecordDataset", records, shuffle=True, label="i")
    assert comparable(plain.gather(indices)) == comparable(graph.gather(indices))


def test_a_copy_counts_its_own_epochs(records):
    source = tfe.numpy.RecordDataset(records, 8, shuffle=True)
    twin = copy.copy(source)
    assert [order(source), order(source)] == [order(twin), order(twin)]


def test_a_state_also_restores_the_count_of_epochs(records):
    source = tfe.numpy.RecordDataset(records, 8, shuffle=True)
    other = pickle.loads(pickle.dumps(source))
    order(source)
    iterator, restored = iter(source), iter(other)
    next(iterator)
    restored.set_state(iterator.get_state())
    assert [order(restored), order(other)] == [order(iterator), order(source)]


def test_a_bad_state_is_refused_and_changes_nothing(records):
    iterator = iter(tfe.numpy.RecordDataset(records, 8))
    next(iterator)
    state = iterator.get_state()
    bad = [flipped(state, bit) for bit in range(0, 8 * len(state), 5)]
    bad += [state[:size] for size in range(len(state))]
    bad.append(iter(tfe.numpy.RecordDataset(records, 8, shuffle=True)).get_state())
    for each in bad:
        with pytest.raises(tfe.DataError, match=r"state|checkpoint"):
            iterator.set_state(each)
    assert order(iterator) == list(range(8, 50))


def test_a_wait_for_a_pipe_lets_threads_and_signals_through(tmp_path, request):
    # A process that a shell starts in the background ignores SIGINT.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    os.mkfifo(tmp_path / "pipe")
    iterator = iter(tfe.numpy.PcapDataset(tmp_path / "pipe", fields=["timestamp_ns"]))
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        next(iterator)
    content = Source(KINDS["captures"], tmp_path).content(range(3))
    threading.Timer(0.1, (tmp_path / "pipe").write_bytes, [content]).start()
    assert [int(packet["timestamp_ns"]) for packet in iterator] == [0, 1, 2]


def test_a_second_writer_does_not_spoil_the_end_of_a_pipe(tmp_path):
    content = Source(KINDS["captures"], tmp_path).content(range(3))

    def write(path):
        path.write_bytes(content)
        for _ in range(20):
            os.close(os.open(path, os.O_RDWR | os.O_NONBLOCK))

    for trial in range(300):
        path = tmp_path / str(trial)
        os.mkfifo(path)
        writer = threading.Thread(target=write, args=[path])
        writer.start()
        assert len(list(tfe.numpy.PcapDataset(path))) == 3
        writer.join()


def test_a_forked_child_cannot_use_an_iterator_but_can_make_one(records):
    code = """
import os, sys
import tensorflow_ext as tfe
source = tfe.numpy.RecordDataset(sys.argv[1], 1, epochs=3)
iterator = iter(source)
next(iterator)
if os.fork() == 0:
    try:
        next(iterator)
    except RuntimeError as error:
        del iterator
        print(error, len(list(source)))
    sys.exit()
os.wait()
"""
    assert python(code, records).stdout.endswith("call iter() in the child 150\n")
