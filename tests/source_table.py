"""Every file source, with a way to write numbered elements and to read their numbers back.

A source that is added to KINDS is tested on all the rules that sources share. A kind has:

- `head`, the bytes that start a file, and `element(number, padding)`, those of one element;
- `damaged(element)`, the same with a fault that costs just this element and raises `error`;
- `dataset(files, batch_size, **options)`, in whose elements `key` is the number.
"""

import gzip
import tempfile
from pathlib import Path

import tensorflow as tf

import capture_builders
import record_builders
import tensorflow_ext as tfe
from helpers import flat, flipped


class Captures:
    key = "timestamp_ns"
    may_grow = True
    error = tf.errors.DataLossError
    head = capture_builders.section() + capture_builders.interface(resolution=9)

    def element(self, number, padding):
        return capture_builders.enhanced(b"abc" + bytes(padding), number)

    def damaged(self, element):
        return flipped(element, 8 * len(element) - 30)

    def dataset(self, files, batch_size=None, **options):
        return tfe.PcapDataset(files, batch_size, fields=[self.key, "bytes"], **options)


class Records:
    key = "i"
    may_grow = True
    error = tf.errors.DataLossError
    head = b""

    def element(self, number, padding):
        record = record_builders.example(i=number, v=[number] * (number % 3), x=bytes(padding))
        with tempfile.TemporaryDirectory() as folder:
            return record_builders.write_stock(Path(folder, "one"), [record]).read_bytes()

    def damaged(self, element):
        return flipped(element, 8 * len(element) - 40)

    def dataset(self, files, batch_size=None, **options):
        schema = {"i": tf.TensorSpec([], tf.int64), "v": tf.TensorSpec([None], tf.int64)}
        return tfe.RecordDataset(files, batch_size, schema=schema, **options)


KINDS = {"captures": Captures(), "records": Records()}
# The numbers in three_files().
ALL = list(range(23))


class Source:
    """One kind of source, and a folder for its files."""

    def __init__(self, kind, folder):
        self.kind, self.folder, self.dataset = kind, folder, kind.dataset
        folder.mkdir(parents=True, exist_ok=True)

    def content(self, numbers, bad=(), padding=0):
        kind = self.kind
        elements = {number: kind.element(number, padding) for number in numbers}
        elements |= {number: kind.damaged(elements[number]) for number in bad}
        return kind.head + b"".join(elements.values())

    def write(self, name, numbers, compress=bytes, bad=(), padding=0):
        (self.folder / name).write_bytes(compress(self.content(numbers, bad, padding)))
        return self.folder / name

    def three_files(self):
        return [
            self.write("a", range(7)),
            self.write("b", []),
            self.write("c", range(7, 23), gzip.compress),
        ]

    def numbered(self, files, batch_size=None, **options):
        """Returns a dataset of nothing but the numbers, as int64."""
        dataset = self.dataset(files, batch_size, **options)
        return dataset.map(lambda element: tf.cast(element[self.kind.key], tf.int64))

    def numbers(self, elements):
        return flat(elements, self.kind.key)

    def batches(self, elements):
        return [self.numbers([element]) for element in elements]

    def results(self, iterator):
        """Yields each batch's numbers, and "error" for each error."""
        while True:
            try:
                yield self.numbers([next(iterator)])
            except self.kind.error:
                yield "error"
            except StopIteration:
                return
