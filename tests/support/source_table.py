"""Every file source, with a way to write numbered elements and to read their numbers back.

A source that is added to KINDS is tested on all the rules that sources share. A kind has:

- `head`, the bytes that start a file, and `element(number, padding)`, those of one element;
- `damaged(element)`, the same with a fault that costs just this element and raises `error`;
- `dataset(files, batch_size, **options)`, in whose elements `key` is the number.
"""

import functools
import gzip
import tempfile
from pathlib import Path

import tensorflow as tf

import capture_builders
import record_builders
import tensorflow_ext as tfe
import traffic_builders
from helpers import flat, flipped


@functools.lru_cache(maxsize=1000)
def framed(record):
    with tempfile.TemporaryDirectory() as folder:
        return record_builders.write_stock(Path(folder, "one"), [record]).read_bytes()


class Kind:
    error = tf.errors.DataLossError
    head = b""
    # Whether shards get the elements in turn, and not by a hash.
    deals_in_turn = True
    # Whether elements keep the order of the files even if their times go back.
    ignores_time = True


class Captures(Kind):
    key = "timestamp_ns"
    head = capture_builders.section() + capture_builders.interface(resolution=9)

    def element(self, number, padding):
        return capture_builders.enhanced(b"abc" + bytes(padding), number)

    def damaged(self, element):
        return flipped(element, 8 * len(element) - 30)

    def dataset(self, files, batch_size=None, **options):
        return tfe.PcapDataset(files, batch_size, fields=[self.key, "bytes"], **options)


class Records(Kind):
    key = "i"

    def element(self, number, padding):
        record = record_builders.example(i=number, v=[number] * (number % 3), x=bytes(padding))
        return framed(record)

    def damaged(self, element):
        return flipped(element, 8 * len(element) - 40)

    def dataset(self, files, batch_size=None, **options):
        schema = {"i": tf.TensorSpec([], tf.int64), "v": tf.TensorSpec([None], tf.int64)}
        return tfe.RecordDataset(files, batch_size, schema=schema, **options)


class Flows(Captures):
    key = "src_port"
    deals_in_turn = ignores_time = False

    def packet(self, number, frame):
        """Each element comes when the one before it has timed out."""
        return capture_builders.enhanced(frame, number * 200 * 10**9)

    def element(self, number, padding):
        return self.packet(number, traffic_builders.udp(bytes(padding), ("192.0.2.1", number)))

    def dataset(self, files, batch_size=None, **options):
        fields = [self.key, "splt_ps"]
        return tfe.FlowDataset(files, batch_size, first_packets=2, fields=fields, **options)


class Calls(Flows):
    key = "ssrc"
    deals_in_turn = ignores_time = True

    def element(self, number, padding):
        """It takes both RTP packets to make a stream."""
        talk = map(traffic_builders.udp, traffic_builders.talk(bytes(320), ssrc=number))
        frames = [traffic_builders.tcp(bytes(padding)), *talk]
        return b"".join(self.packet(number, frame) for frame in frames)

    def dataset(self, files, batch_size=None, **options):
        return tfe.RtpAudioDataset(files, batch_size, fields=[self.key, "audio"], **options)


class Videos(Calls):
    def element(self, number, padding):
        """One VP8 keyframe. It takes three packets to make a stream, the last with a marker."""
        parts = [(96, bytes.fromhex("10 100000 9d012a 1000 1000")), (96, bytes(9)), (224, bytes(9))]
        rtp = [
            traffic_builders.rtp(part, i, 0, kind, number) for i, (kind, part) in enumerate(parts)
        ]
        return b"".join(self.packet(number, traffic_builders.udp(each)) for each in rtp)

    def dataset(self, files, batch_size=None, **options):
        options |= {"decode": False, "payload_types": {96: "VP8/90000"}}
        return tfe.RtpVideoDataset(files, batch_size, fields=[self.key, "keyframe"], **options)


class Tables(Kind):
    key = "i"
    error = tf.errors.InvalidArgumentError
    head = b"i,v,x\n"

    def element(self, number, padding):
        return b'%d,"1,2",%s\n' % (number, b"x" * padding)

    def damaged(self, element):
        return b"?" + element

    def dataset(self, files, batch_size=None, **options):
        columns = {"i": tfe.columns.Number("i", tf.int64), "v": tfe.columns.Ids("v", 3)}
        return tfe.TableDataset(files, columns, batch_size, **options)


class Libsvm(Tables):
    key = "qid"
    head = b""

    def element(self, number, padding):
        return b"1 qid:%d 2:0.5 #%s\n" % (number, b"x" * padding)

    def dataset(self, files, batch_size=None, **options):
        return tfe.LibsvmDataset(files, 3, batch_size, **options)


KINDS = {
    "captures": Captures(),
    "records": Records(),
    "flows": Flows(),
    "calls": Calls(),
    "tables": Tables(),
    "libsvm": Libsvm(),
}
# Video shares the timeline of calls, so only the tests of deployment take it as well.
EVERY_KIND = KINDS | {"videos": Videos()}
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
