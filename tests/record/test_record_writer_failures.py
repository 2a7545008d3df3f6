"""Writers that share a directory, die, or run out of space."""

import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import flat, python, until_error

SCHEMA = {"i": tf.TensorSpec([], tf.int64)}


def numbers(values):
    return ({"i": i} for i in values)


def read(path):
    """Returns the numbers, or None if the directory is refused as unfinished or absent."""
    try:
        return flat(tfe.RecordDataset(path, 100, shuffle=False), "i")
    except FileNotFoundError:
        return None
    except tf.errors.DataLossError as error:
        if "unfinished" not in error.message:
            raise
        return None


def test_processes_write_parts_that_are_merged_in_order(tmp_path):
    code = (
        "import sys, numpy, tensorflow_ext as tfe; part = int(sys.argv[2])\n"
        "samples = ({'i': 3 * part + i, 'x': numpy.zeros(part)} for i in range(3))\n"
        "tfe.write_records(sys.argv[1], samples, part=part); assert 'tensorflow' not in sys.modules"
    )
    with ThreadPoolExecutor(11) as pool:
        list(pool.map(lambda part: python(code, tmp_path / "new", part), range(11)))
    tfe.write_records(tmp_path / "new", [], part="idle")
    assert read(tmp_path / "new") is None
    with pytest.raises(tfe.DamagedDataError, match="expected the parts"):
        tfe.merge_records(tmp_path / "new", parts=range(12))
    assert tfe.merge_records(tmp_path / "new") == tfe.merge_records(tmp_path / "new") == 33
    assert read(tmp_path / "new") == [*range(33)]
    assert tfe.infer_schema(tmp_path / "new")["x"].shape == (None,)


def test_a_part_that_is_at_work_or_failed_blocks_the_merge(tmp_path):
    tfe.write_records(tmp_path, numbers([0]), part="a")
    with pytest.raises(FileExistsError, match="waiting for merge_records"):
        tfe.RecordWriter(tmp_path, part="a")
    writer = tfe.RecordWriter(tmp_path, part="b")
    for part in ("b", None):
        with pytest.raises(FileExistsError, match="'b' is being written"):
            tfe.RecordWriter(tmp_path, part=part, overwrite=True)
    with pytest.raises(tfe.DamagedDataError, match="'b' is still at work"):
        tfe.merge_records(tmp_path)
    writer.abort()
    with pytest.raises(tfe.DamagedDataError, match="'b' did not finish"):
        tfe.merge_records(tmp_path)
    tfe.write_records(tmp_path, [{"i": np.int64(1)}], part="b")
    tfe.merge_records(tmp_path)
    assert read(tmp_path) == [0, 1]


def test_parts_that_disagree_are_not_merged(tmp_path):
    tfe.write_records(tmp_path, [{"i": 1}], part="a")
    tfe.write_records(tmp_path, [{"i": 1.5}], part="b")
    with pytest.raises(tfe.DataError, match="part 'a' and part 'b' disagree in key 'i'"):
        tfe.merge_records(tmp_path)
    tfe.write_records(tmp_path, [{"i": 2}], part="b", overwrite=True)
    assert tfe.merge_records(tmp_path) == 2


@pytest.mark.parametrize("old", [None, [7]])
@pytest.mark.parametrize("failure", [RuntimeError, KeyboardInterrupt])
def test_a_failing_source_leaves_the_old_data_or_an_unfinished_directory(tmp_path, old, failure):
    def failing():
        yield from numbers(range(50))
        raise failure

    if old:
        tfe.write_records(tmp_path, numbers(old))
    with pytest.raises(failure):
        tfe.write_records(tmp_path, failing(), overwrite=True, max_file_bytes=100)
    assert read(tmp_path) == old
    assert len(list(tmp_path.rglob("*.tfrecord"))) == (1 if old else 0)


def test_an_unfinished_directory_is_refused_under_a_symbolic_name(tmp_path):
    tfe.write_records(tmp_path, numbers([0]), part="a")
    dataset = tf.data.Dataset.from_tensors(str(tmp_path))
    dataset = dataset.flat_map(lambda name: tfe.RecordDataset(name, schema=SCHEMA))
    assert "unfinished" in until_error(dataset)[1].message
    tfe.merge_records(tmp_path)
    assert flat(dataset, "i") == [0]


# For each step that changes the disk, a child copies `old`, writes, and dies or fails at that step.
INTERRUPT_AT_EACH_STEP = """
import errno, itertools, os, shutil, signal, sys
import tensorflow_ext as tfe
root, how, parts = sys.argv[1], sys.argv[2], sys.argv[3] == "True"
tfe.write_records
names = "mkdir open write rename replace unlink rmdir fsync add finish".split()

def write(path):
    if parts:
        for part in (0, 1):
            samples = ({"i": i} for i in range(3 * part, 3 * part + 3))
            tfe.write_records(path, samples, overwrite=True, max_file_bytes=70, part=part)
        tfe.merge_records(path)
    else:
        tfe.write_records(path, ({"i": i} for i in range(6)), overwrite=True, max_file_bytes=70)

for step in itertools.count():
    path = f"{root}/{step}"
    if os.path.exists(f"{root}/old"):
        shutil.copytree(f"{root}/old", path)
    if (child := os.fork()) == 0:
        steps = itertools.count()
        def interrupt(frame, event, function):
            if event == "c_call" and function.__name__ in names and next(steps) == step:
                if how == "full":
                    raise OSError(errno.ENOSPC, "No space left on device")
                os.kill(os.getpid(), signal.SIGKILL)
        sys.setprofile(interrupt)
        try:
            write(path)
        except OSError:
            pass
        except BaseException as error:
            print("unexpected", repr(error), flush=True)
        finally:
            os._exit(int(next(steps) > step))
    if os.waitpid(child, 0)[1] == 0:
        print(step)
        break
"""


@pytest.mark.parametrize("old", [None, [7, 8]])
@pytest.mark.parametrize("parts", [False, True])
@pytest.mark.parametrize("how", ["kill", "full"])
def test_an_interruption_at_any_step_leaves_the_old_data_or_the_new(tmp_path, old, parts, how):
    if old:
        tfe.write_records(tmp_path / "old", numbers(old))
    steps = int(python(INTERRUPT_AT_EACH_STEP, tmp_path, how, parts).stdout)
    assert steps > 30
    new = [*range(6)]
    states = [read(tmp_path / str(step)) for step in range(steps + 1)]
    assert all(state in (old, new) for state in states)
    if how == "kill":  # An error, unlike death, is sometimes of no consequence.
        assert [state for state, _ in itertools.groupby(states)] == [old, new]
    for step, state in enumerate(states):
        path = tmp_path / str(step)
        if how == "kill" and step % 2:
            assert read(path / "*.tfrecord") in (None, state)
        if parts:  # Merging what is left either completes the work or changes nothing.
            copy = shutil.copytree(path, tmp_path / "copy") if path.exists() else tmp_path / "copy"
            try:
                tfe.merge_records(copy, parts=[0, 1])
                assert read(copy) in (state, new)
            except (tfe.DamagedDataError, FileNotFoundError):
                assert state == old
            shutil.rmtree(copy, ignore_errors=True)
        tfe.write_records(path, numbers([9]), overwrite=True)
        assert len(list(path.iterdir())) == 3


@pytest.mark.parametrize("compression", [None, "gzip"])
@pytest.mark.parametrize("limit", [10, 5000, 1_500_000])
def test_a_write_that_the_system_refuses_harms_nothing(tmp_path, compression, limit):
    tfe.write_records(tmp_path, numbers([7]))
    code = f"""
import os, resource, sys, pytest, tensorflow_ext as tfe
writer = tfe.RecordWriter(sys.argv[1], overwrite=True, compression={compression!r})
resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))
with pytest.raises(OSError, match="File too large"):
    for i in range(200):
        writer.write({{"i": i, "x": os.urandom(10000)}})
    writer.close()
with pytest.raises(ValueError, match="aborted"):
    writer.close()
"""
    python(code, tmp_path)
    assert read(tmp_path) == [7]
    assert len(list(tmp_path.iterdir())) == 3


def test_a_refused_write_is_not_forgotten_if_later_ones_would_succeed(tmp_path):
    code = """
import os, resource, sys, time, pytest, tensorflow_ext as tfe
usual = resource.getrlimit(resource.RLIMIT_FSIZE)
def samples():
    yield {"x": b""}
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, usual[1]))
    yield {"x": os.urandom(2_000_000)}
    time.sleep(0.5)
    resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    yield {"x": b""}
with pytest.raises(OSError, match="File too large"):
    tfe.write_records(sys.argv[1], samples())
"""
    python(code, tmp_path / "records")
    assert read(tmp_path / "records") is None


@pytest.mark.parametrize("error", [KeyError("late"), tfe.DataError("late")])
def test_an_error_of_the_samples_source_stays_as_it_is(tmp_path, error):
    def samples():
        yield from numbers(range(1000))
        raise error

    tfe.write_records(tmp_path, numbers([7]))
    with pytest.raises(type(error)) as raised:
        tfe.write_records(tmp_path, samples(), overwrite=True)
    assert raised.value is error
    assert read(tmp_path) == [7]


def test_a_bad_sample_among_many_files_is_named_by_its_number(tmp_path):
    with pytest.raises(ValueError, match="sample 5000: "):
        tfe.write_records(tmp_path, numbers([*range(5000), [1, 2]]), max_file_bytes=50_000)


def test_a_source_that_starts_again_and_reuses_its_array_is_written_once(tmp_path):
    class Source:
        row = np.array(-1)

        def __iter__(self):
            return self

        def __next__(self):
            self.row += 1
            if self.row == 100:
                self.row -= 101
                raise StopIteration
            return {"i": self.row}

    assert tfe.write_records(tmp_path, Source()) == 100
    assert read(tmp_path) == list(range(100))


MEASURE_MEMORY = """
import resource, sys, numpy as np, tensorflow_ext as tfe
def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
def write(path, count):
    tfe.write_records(path, ({"x": np.zeros(1000, np.uint8)} for _ in range(count)))
def read(path, count):
    for shuffle in (False, True):
        assert sum(len(b["x"]) for b in tfe.RecordDataset(path, 256, shuffle=shuffle)) == count
for work in (write, read):
    work(sys.argv[1] + "/small", 20_000)
    before = peak()
    work(sys.argv[1] + "/large", 200_000)
    print(peak() - before)
"""


def test_ten_times_the_data_needs_little_more_memory(tmp_path):
    # The data grows by 190 MB, and the index by 1.4 MB.
    growth = list(map(int, python(MEASURE_MEMORY, tmp_path).stdout.split()))
    assert len(growth) == 2
    assert max(growth) < 20e6
    shutil.rmtree(tmp_path / "large")
