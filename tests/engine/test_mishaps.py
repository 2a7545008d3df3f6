"""Files that change under a source, threads that share one, and iterators that are dropped."""

import ctypes
import gc
import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import tensorflow as tf

from helpers import save_and_restore, until_error
from source_table import KINDS, Source

# Files of so many elements of this size are far larger than what a source reads ahead.
COUNT, PADDING = 600, 60_000
NUMBERS = list(range(COUNT))


@pytest.fixture(params=[*KINDS, "shuffled"])
def large(request, tmp_path):
    """A source with one large file, `path`, and `order`, what a new dataset of it yields."""
    shuffled = request.param == "shuffled"
    source = Source(KINDS["records" if shuffled else request.param], tmp_path / "data")
    source.path = source.write("a", NUMBERS, padding=PADDING)
    options = {"shuffle": True} if shuffled else {}
    source.read = lambda files=source.path: source.dataset(files, 2, **options)
    source.order = source.numbers(source.read()) if shuffled else NUMBERS
    yield source
    source.path.unlink(missing_ok=True)


@pytest.mark.parametrize("into_element", [0, 1000])
def test_a_file_that_shrinks_is_an_error(large, into_element):
    size = len(large.content(range(500), padding=PADDING)) + into_element
    iterator = iter(large.read())
    first = next(iterator)
    os.truncate(large.path, size)
    rest, error = until_error(iterator)
    found = large.numbers([first, *rest])
    assert found == large.order[: len(found)]
    assert isinstance(error, tf.errors.DataLossError)
    assert str(large.path) in error.message


@pytest.mark.parametrize("replaced", [False, True])
def test_an_open_file_that_disappears_is_read_to_its_end(large, replaced):
    iterator = iter(large.read())
    first = next(iterator)
    large.path.unlink()
    if replaced:
        large.write("a", [7])
    assert large.numbers([first, *iterator]) == large.order


def test_a_later_file_that_disappears_is_an_error(source):
    files = [source.write("a", NUMBERS, padding=PADDING), source.write("b", [COUNT])]
    iterator = iter(source.dataset(files, 2))
    first = next(iterator)
    files[1].unlink()
    rest, error = until_error(iterator)
    found = source.numbers([first, *rest])
    assert found == NUMBERS[: len(found)]
    assert str(files[1]) in error.message


CHANGES = {
    "deleted": lambda source, path: path.unlink(),
    "emptied": lambda source, path: path.write_bytes(b""),
    "cut before the place": lambda source, path: source.write("a", range(30), padding=400),
    "cut behind the place": lambda source, path: source.write("a", range(70), padding=400),
    "grown": lambda source, path: source.write("a", range(120), padding=400),
    "one element fewer": lambda source, path: source.write(
        "a", [*range(20), *range(21, 100)], padding=400
    ),
    "one element longer": lambda source, path: path.write_bytes(
        source.content(range(20), padding=400)
        + source.kind.element(20, 408)
        + source.content(range(21, 100), padding=400).removeprefix(source.kind.head)
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_checkpoint_of_a_changed_file_gives_an_error_or_all_that_is_new(source, tmp_path, change):
    path = source.write("a", range(100), padding=400)
    dataset = source.dataset(path, 10)
    iterator = iter(dataset)
    assert source.numbers(itertools.islice(iterator, 5)) == list(range(50))
    CHANGES[change](source, path)
    try:
        restored = save_and_restore(iterator, dataset, tmp_path)
    except (tf.errors.FailedPreconditionError, tf.errors.NotFoundError, tf.errors.DataLossError):
        assert change != "grown"
    else:
        assert source.numbers(restored) == [i for i in source.numbers(dataset) if i >= 50]


def test_threads_on_one_iterator_share_its_elements(source):
    iterator = iter(source.dataset(source.write("a", NUMBERS), 3))
    with ThreadPoolExecutor(8) as pool:
        shares = list(pool.map(lambda _: source.numbers(iterator), range(8)))
    assert sorted(itertools.chain(*shares)) == NUMBERS
    assert all(share == sorted(share) for share in shares)


def test_checkpoints_while_another_thread_reads(source, tmp_path):
    dataset = source.dataset(source.write("a", NUMBERS), 3)
    iterator = iter(dataset)
    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(source.numbers, iterator)
        restored = [save_and_restore(iterator, dataset, tmp_path) for _ in range(3)]
    assert reader.result() == NUMBERS
    for rest in map(source.numbers, restored):
        assert rest == NUMBERS[COUNT - len(rest) :]


def open_files():
    links = (f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd"))
    return [os.readlink(link) for link in links if os.path.lexists(link)]


def test_an_iterator_dropped_in_mid_read_closes_its_file_and_its_batch_lives_on(large):
    iterator = iter(large.read())
    batch = next(iterator)
    assert str(large.path) in open_files()
    del iterator
    gc.collect()
    assert str(large.path) not in open_files()
    assert large.numbers(large.read()) == large.order
    assert large.numbers([batch]) == large.order[:2]


class HeapFacts(ctypes.Structure):
    """glibc's mallinfo2, which unlike the resident size counts exactly what is in use."""

    _fields_ = (
        ("before", ctypes.c_size_t * 4),
        ("mapped", ctypes.c_size_t),
        ("between", ctypes.c_size_t * 2),
        ("used", ctypes.c_size_t),
        ("after", ctypes.c_size_t * 2),
    )


def resources():
    gc.collect()
    time.sleep(0.05)  # A thread that has been joined stays listed for a moment.
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = HeapFacts
    heap = mallinfo()
    return heap.mapped + heap.used, len(os.listdir("/proc/self/task")), len(open_files())


def assert_no_leak(make_and_drop, count):
    make_and_drop(count // 10)
    before = resources()
    make_and_drop(count)
    memory, threads, files = (now - then for now, then in zip(resources(), before, strict=True))
    assert memory < count * 24  # malloc's smallest block is 32 bytes.
    assert threads <= 0
    assert files <= 0


def test_ten_thousand_iterators_leak_nothing(source):
    one_batch = source.dataset(source.write("a", range(3)), 1).take(1)
    # `repeat` makes and drops them without the cost of Python.
    batches_in = tf.function(
        lambda count: one_batch.repeat(count).reduce(0, lambda n, _: n + 1),
        [tf.TensorSpec([], tf.int64)],
    )

    def make_and_drop(count):
        assert batches_in(count) == count

    assert_no_leak(make_and_drop, 10_000)


def test_the_iterators_of_python_leak_nothing(tmp_path):
    sources = [Source(kind, tmp_path / name) for name, kind in KINDS.items()]
    datasets = [each.dataset(each.write("a", range(50)), 1) for each in sources]

    def make_and_drop(count):
        for dataset in itertools.islice(itertools.cycle(datasets), count):
            next(iter(dataset))

    assert_no_leak(make_and_drop, 1200)
