"""Writes records with stock TensorFlow, or byte by byte."""

import json

import ml_dtypes
import numpy as np
import tensorflow as tf

NUMERIC = [
    *"bool int8 int16 int32 int64 uint8 uint16 uint32 uint64".split(),  # noqa: SIM905
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
]
DTYPES = [*NUMERIC, "string"]


def random_array(random, dtype, shape):
    """Returns an array of arbitrary bit patterns, NaNs included."""
    size = int(np.prod(shape, dtype=np.int64))
    if dtype == "string":
        array = np.empty(size, object)
        array[:] = [random.bytes(random.integers(0, 40)) + b"\0" * (i % 2) for i in range(size)]
        return array.reshape(shape)
    if dtype == "bool":
        return np.asarray(random.random(shape) < 0.5)
    numpy_dtype = np.dtype(ml_dtypes.bfloat16 if dtype == "bfloat16" else dtype)
    return np.frombuffer(random.bytes(size * numpy_dtype.itemsize), numpy_dtype).reshape(shape)


def assert_identical(found, expected):
    """Compares dtype, shape and bits."""
    found, expected = tf.convert_to_tensor(found), tf.convert_to_tensor(expected)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    if found.dtype == tf.string:
        assert (
            np.array(found.numpy(), object).tolist() == np.array(expected.numpy(), object).tolist()
        )
    else:
        assert found.numpy().tobytes() == expected.numpy().tobytes()


def feature(value):
    """An array is a serialized tensor, None has no kind, and the rest are native lists."""
    if isinstance(value, tf.train.Feature):
        return value
    if value is None:
        return tf.train.Feature()
    if isinstance(value, np.ndarray):
        dtype = tf.string if value.dtype == object else None
        value = tf.io.serialize_tensor(tf.constant(value, dtype)).numpy()
    values = value if isinstance(value, list) else [value]
    kind = {bytes: "bytes_list", float: "float_list", int: "int64_list"}[type((values or [0])[0])]
    return tf.train.Feature(**{kind: {"value": values}})


def example(**values):
    features = {key: feature(value) for key, value in values.items()}
    return tf.train.Example(features={"feature": features}).SerializeToString()


def sequence_example(context, **steps):
    lists = {key: {"feature": list(map(feature, values))} for key, values in steps.items()}
    return tf.train.SequenceExample(
        context={"feature": {key: feature(value) for key, value in context.items()}},
        feature_lists={"feature_list": lists},
    ).SerializeToString()


def write_stock(path, records, compression=""):
    with tf.io.TFRecordWriter(str(path), compression) as writer:
        for record in records:
            writer.write(record)
    return path


def numbered(path, count, start=0, compression=""):
    """Writes records of several sizes whose key "i" counts up."""
    records = [example(i=i, text=b"x" * (i % 5)) for i in range(start, start + count)]
    return write_stock(path, records, compression)


def record_ends(data):
    ends, at = [], 0
    while at < len(data):
        at += 16 + int.from_bytes(data[at : at + 8], "little")
        ends.append(at)
    return ends


def write_like_recipe(folder, samples):
    """Writes dataset.tfrecords, and metadata that describes only the last sample."""
    write_stock(folder / "dataset.tfrecords", [example(**sample) for sample in samples])
    described = {
        key: "@@int"
        if isinstance(value, int)
        else {"dtype": repr(value.dtype), "shape": value.shape}
        for key, value in samples[-1].items()
    }
    metadata = {"num_samples": len(samples), "key_info": described}
    (folder / "dataset_metadata.json").write_text(json.dumps(metadata))
    return folder / "dataset.tfrecords"


def varint(value):
    value &= 2**64 - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(number, *parts):
    content = b"".join(parts)
    return varint(number << 3 | 2) + varint(len(content)) + content


def integer(number, value):
    return varint(number << 3) + varint(value)


def entry(key, *feature_parts):
    """Returns an Example of one feature. Examples can be concatenated."""
    return message(1, message(1, message(1, key), message(2, *feature_parts)))


def tensor_proto(dtype, shape, *parts):
    dims = b"".join(message(2, integer(1, size)) for size in shape)
    return integer(1, dtype.as_datatype_enum) + message(2, dims) + b"".join(parts)
