import re
import struct

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from record_builders import (
    DTYPES,
    NUMERIC,
    assert_identical,
    entry,
    example,
    integer,
    message,
    random_array,
    sequence_example,
    tensor_proto,
    varint,
)
from tensorflow_ext import Field

Spec = tf.TensorSpec


def parse_one(record, spec, **options):
    return tfe.parse_records(record, {"x": spec}, **options)["x"]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (5,), (0,), (2, 0, 3), (3, 1, 4)], ids=str)
def test_every_dtype_equals_parse_tensor(dtype, shape):
    random = np.random.default_rng(0)
    records = [example(x=random_array(random, dtype, shape)) for _ in range(3)]
    stored = tf.io.parse_example(records, {"x": tf.io.FixedLenFeature([], tf.string)})["x"]
    found = parse_one(records, Field(shape, dtype, "tensor"))
    for i, proto in enumerate(stored):
        assert_identical(found.numpy()[i, ...], tf.io.parse_tensor(proto, tf.as_dtype(dtype)))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("stored", [0, 1, 3, 6, 8])
def test_repeated_values_equal_parse_tensor(dtype, stored):
    values = random_array(np.random.default_rng(stored), dtype, (stored,))
    proto = tf.make_tensor_proto(values[:0], tf.as_dtype(dtype))
    for value in values:
        proto.MergeFrom(tf.make_tensor_proto(value, tf.as_dtype(dtype)))
    proto.tensor_shape.CopyFrom(tf.TensorShape([2, 3]).as_proto())
    assert not proto.tensor_content
    found = parse_one(example(x=proto.SerializeToString()), Field([2, 3], dtype, "tensor"))
    assert_identical(found, tf.io.parse_tensor(proto.SerializeToString(), tf.as_dtype(dtype)))


UNKNOWN = (
    integer(99, 5)
    + message(98, b"?")
    + varint(97 << 3 | 5)
    + bytes(4)
    + varint(96 << 3 | 1)
    + bytes(8)
)
GROUP = varint(95 << 3 | 3) + integer(1, 9) + varint(95 << 3 | 4)
SHAPE_OF_3 = message(2, message(2, integer(1, 3), message(2, b"name")))


@pytest.mark.parametrize(
    ("dtype", "proto"),
    [
        (
            tf.int32,
            integer(7, -4) + UNKNOWN + GROUP + SHAPE_OF_3 + message(7, b"\5") + integer(1, 3),
        ),
        (tf.int32, tensor_proto(tf.int32, [1], SHAPE_OF_3, integer(7, 8))),
        (
            tf.uint8,
            tensor_proto(tf.uint8, [2], integer(7, 1), message(4, b"ab"), message(4, b"cd")),
        ),
        (tf.bool, tensor_proto(tf.bool, [2], integer(11, 256), integer(11, 0))),
        (tf.float32, tensor_proto(tf.float32, [2], b"\x2d" + struct.pack("<f", 1.5))),
    ],
)
def test_unusual_tensor_protos_equal_parse_tensor(dtype, proto):
    expected = tf.io.parse_tensor(proto, dtype)
    assert_identical(parse_one(example(x=proto), Spec(expected.shape, dtype)), expected)


INTS = message(3, message(1, b"\1\2"))


@pytest.mark.parametrize(
    ("dtype", "record"),
    [
        (tf.int64, entry(b"x", message(3, integer(1, -1), integer(1, 2**40)))),
        (tf.float32, entry(b"x", message(2, *[b"\x0d" + struct.pack("<f", 0.1)] * 2))),
        (tf.int64, message(1, message(1, message(2, INTS), message(1, b"x")))),
        (tf.int64, example(x=[7.0]) + entry(b"x", INTS)),
        (tf.int64, entry(b"x", INTS) + entry(b"x")),
        (tf.int64, UNKNOWN + entry(b"x", INTS) + example(other=[b"key"])),
        (tf.int64, b""),
        (tf.string, example(x=[b"", b"\0\xff"])),
    ],
)
def test_unusual_examples_equal_parse_example(dtype, record):
    expected = tf.io.parse_example([record], {"x": tf.io.RaggedFeature(dtype)})["x"]
    assert parse_one([record], Spec([None], dtype)).to_list() == expected.to_list()


@pytest.mark.parametrize(
    "parts",
    [
        [message(3, message(1, b"\1\2"), integer(1, 3), message(1, b"\4"))],
        [INTS, INTS],
        [INTS, message(2), message(3, integer(1, 9))],
    ],
)
def test_several_chunks_are_joined_as_protobuf_says(parts):
    record = entry(b"x", *parts)
    expected = tf.train.Example.FromString(record).features.feature["x"].int64_list.value
    assert parse_one(record, Spec([None], tf.int64)).numpy().tolist() == list(expected)


@pytest.mark.parametrize("dtype", [name for name in NUMERIC if "int" in name])
def test_a_list_is_reshaped_and_cast_within_range(dtype):
    low, high = int(np.iinfo(dtype).min), min(int(np.iinfo(dtype).max), 2**63 - 1)
    found = parse_one(example(x=[low, 1, 2, high]), Spec([None, 2], dtype))
    assert_identical(found, np.array([[low, 1], [2, high]], dtype))
    for beyond in (value for value in (low - 1, high + 1) if -(2**63) <= value < 2**63):
        with pytest.raises(
            tf.errors.InvalidArgumentError, match=f"found {beyond}, which does not fit"
        ):
            parse_one(example(x=beyond), Spec([], dtype))


@pytest.mark.parametrize("dtype", [tf.float16, tf.bfloat16, tf.float64])
def test_a_float_list_rounds_as_numpy_does(dtype):
    random = np.random.default_rng(5)
    values = np.float32(random.normal(size=4000) * 2.0 ** random.integers(-28, 14, 4000))
    values = np.append(values, np.float32([0, -0.0, np.inf, 2049, 2051, 257, 259, 65519, 2.0**-25]))
    found = parse_one(example(x=values.tolist()), Spec([None], dtype))
    assert_identical(found, values.astype(dtype.as_numpy_dtype))


def test_the_list_encoding_converts_between_integers_and_floats():
    assert parse_one(example(x=3), Field([], tf.float32, "list")).numpy() == 3
    assert parse_one(example(x=3.0), Field([], tf.int8, "list")).numpy() == 3


def test_raw_bytes():
    array = np.arange(6, dtype="<i2").reshape(3, 2)
    assert_identical(parse_one(example(x=array.tobytes()), Field([None, 2], "int16", "raw")), array)


VARYING = [(None,), (None, 2), (2, None), (None, 2, None), (None, None, 3), (0, None), (None, 0)]


@pytest.mark.parametrize("dtype", ["int16", "string"])
@pytest.mark.parametrize("shape", VARYING, ids=str)
def test_varying_shapes_as_ragged_padded_and_single(dtype, shape):
    random = np.random.default_rng(6)
    arrays = [
        random_array(random, dtype, [random.integers(0, 5) if n is None else n for n in shape])
        for _ in range(12)
    ]
    records, field = [example(x=array) for array in arrays], Field(shape, dtype, "tensor")
    for parse in (parse_one, tf.function(parse_one)):
        ragged = parse(tf.constant(records), field)
        assert ragged.to_list() == [array.tolist() for array in arrays]
        assert ragged.shape.as_list() == [12, *shape]
    assert_identical(parse_one(records[0], field), arrays[0])

    largest = np.max([array.shape for array in arrays], axis=0)
    rounded = [
        -(-size // 3) * 3 if n is None else n for size, n in zip(largest, shape, strict=True)
    ]
    fixed = [7] * len(shape)
    for options, size in [
        ({"pad": True}, largest),
        ({"pad": True, "pad_to_multiple": 3}, rounded),
        ({"pad": {"x": fixed}}, fixed),
    ]:
        expected = np.full([12, *size], b"" if dtype == "string" else 0, arrays[0].dtype)
        for row, array in zip(expected, arrays, strict=True):
            row[tuple(map(slice, array.shape))] = array
        found = tfe.parse_records(records, {"x": field}, **options)
        assert_identical(found["x"], expected)
        assert_identical(found["x_shape"], np.int64([array.shape for array in arrays]))


def test_large_batches_are_copied_by_several_threads():
    random = np.random.default_rng(7)
    arrays = [random_array(random, "int32", (random.integers(1, 90_000),)) for _ in range(23)]
    found = parse_one([example(x=array) for array in arrays], Spec([None], tf.int32))
    assert_identical(found.flat_values, np.concatenate(arrays))


def test_static_shapes_in_a_map():
    schema = {"a": Spec([None, 2], tf.int64), "b": Spec([None], tf.int64), "c": Spec([], tf.int64)}
    batches = tf.data.Dataset.from_tensor_slices([example(c=1)] * 4).batch(2, drop_remainder=True)
    parsed = batches.map(lambda x: tfe.parse_records(x, schema, pad={"a": [9, None]}, shapes=False))
    shapes = {key: spec.shape.as_list() for key, spec in parsed.element_spec.items()}
    assert shapes == {"a": [2, 9, 2], "b": [2, None], "c": [2]}
    assert next(iter(parsed))["a"].shape == (2, 9, 2)


def test_an_empty_batch():
    found = tfe.parse_records([], {"a": Spec([3], tf.int8), "b": Spec([None], tf.string)})
    assert (found["a"].shape, found["b"].to_list()) == ((0, 3), [])


def test_a_missing_key_takes_its_default_or_is_empty():
    schema = {
        "a": Field([2], tf.float32, default=-1),
        "b": Field([], tf.string, default="é"),
        "c": Field([None], tf.int32, default=[4, 5]),
        "d": Spec([None, 2], tf.int32),
    }
    found = tfe.parse_records([example(a=None), example(a=[1.0, 2.0], c=[6])], schema)
    assert found["a"].numpy().tolist() == [[-1, -1], [1, 2]]
    assert found["b"].numpy().tolist() == ["é".encode()] * 2
    assert (found["c"].to_list(), found["d"].to_list()) == ([[4, 5], [6]], [[], []])


def test_sequence_examples():
    records = [
        sequence_example({"n": 1, "v": 9}, v=[[1, 2], None, [3]], t=[np.int8([1, 2])]),
        sequence_example({"n": 2, "v": 8}, v=[]),
    ]
    schema = {
        "v": Spec([], tf.int64),
        "steps": Field([None, None], tf.int64, sequence=True, key="v"),
        "t": Spec([None, 2], tf.int8),
    }
    found = tfe.parse_records(records, schema)
    assert found["v"].numpy().tolist() == [9, 8]
    assert found["steps"].to_list() == [[[1, 2], [], [3]], []]
    assert found["t"].to_list() == [[[1, 2]], []]
    assert tfe.parse_records(records[0], schema)["steps"].to_list() == [[1, 2], [], [3]]
    padded = tfe.parse_records(records, schema, pad=True)
    assert padded["steps"].numpy().tolist() == [[[1, 2], [0, 0], [3, 0]], [[0, 0]] * 3]
    assert padded["steps_shape"].numpy().tolist() == [[3, 2], [0, 0]]


def huge(dtype, shape, *parts):
    return example(x=tensor_proto(dtype, shape, *parts))


@pytest.mark.parametrize(
    ("record", "spec", "text"),
    [
        (example(x=np.int8([1])), Spec([1], tf.int16), "expected int16 [1], found int8 [1]"),
        (
            example(x=np.int8([[1]])),
            Spec([None], tf.int8),
            "expected int8 [None], found int8 [1, 1]",
        ),
        (
            example(x=[1, 2, 3]),
            Spec([None, 2], tf.int64),
            "expected int64 [None, 2], found 3 values",
        ),
        (example(x=[1, 2]), Spec([None, None], tf.int64), "settle only one None"),
        (example(x=1), Spec([], tf.float32), "expected float32 [], found int64_list"),
        (example(x=1.0), Spec([], tf.string), "expected string [], found float_list"),
        (example(x=1.5), Field([], tf.int32, "list"), "found 1.5, which does not fit"),
        (example(x=7e4), Spec([], tf.float16), "does not fit"),
        (example(x=2), Spec([], tf.bool), "does not fit"),
        (example(x=b"plain text"), Spec([], tf.int32), "expected a serialized tensor"),
        (example(x=b"abc"), Field([None], tf.int16, "raw"), "found 3 bytes"),
        (example(y=1), Spec([], tf.int64), "the key is missing"),
        (huge(tf.int32, [3], message(4, bytes(8))), Spec([3], tf.int32), "8 bytes for 3 int32"),
        (huge(tf.int8, [-1]), Spec([None], tf.int8), "expected a serialized tensor"),
        (huge(tf.int8, [2**40]), Spec([None], tf.int8), "over 2 GiB"),
        (huge(tf.int8, [2**40, 0]), Spec([None, None], tf.int8), "over 2 GiB"),
        (huge(tf.int8, [2**40] * 2), Spec([None, None], tf.int8), "overflows"),
        (huge(tf.string, [10**6], message(8, bytes(10**5))), Field([None], str, "tensor"), "2 GiB"),
        (huge(tf.string, [1], message(4, b"\x7fa")), Field([1], str, "tensor"), "do not add up"),
        (
            sequence_example({}, x=[[1], [1, 2]]),
            Spec([None], tf.int64),
            "step 1: expected int64 []",
        ),
    ],
)
def test_a_bad_record_is_named_with_key_expected_and_found(record, spec, text):
    with pytest.raises(
        tf.errors.InvalidArgumentError, match='record 0: key "x": .*' + re.escape(text)
    ):
        parse_one([record], spec)


def test_the_first_bad_record_is_reported():
    with pytest.raises(
        tf.errors.InvalidArgumentError, match=r"record 2: it is not a tf\.train\.Example"
    ):
        parse_one([example(x=1)] * 2 + [example(x=1)[:-1], b"\xff"], Spec([], tf.int64))


def test_padding_cannot_overflow_or_explode():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"padded shape \[2\], found \[3\]"):
        parse_one([example(x=[1, 2, 3])], Spec([None], tf.int64), pad={"x": [2]})
    crossed = [huge(tf.int8, [10**6, 1]), huge(tf.int8, [1, 10**6])]
    with pytest.raises(tf.errors.InvalidArgumentError, match="over 2 GiB"):
        parse_one(crossed, Spec([None, None], tf.int8), pad=True)


ANY = Spec([None], tf.int64)


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (
            lambda: tfe.parse_records([], {"x": ANY, "x_shape": ANY}, pad=True),
            ValueError,
            "shapes=False",
        ),
        (lambda: parse_one([], ANY, pad={"y": [1]}), ValueError, "pad names 'y'"),
        (lambda: parse_one([], ANY, pad={"x": [1, 1]}), ValueError, "cannot hold"),
        (lambda: parse_one([], ANY, pad_to_multiple=8), ValueError, "needs pad=True"),
        (lambda: parse_one([], Spec(None, tf.int64)), ValueError, "known rank"),
        (lambda: parse_one([], Spec([], tf.variant)), TypeError, "cannot hold the dtype"),
        (
            lambda: parse_one([], tf.io.FixedLenFeature([], tf.int64)),
            TypeError,
            "TensorSpec or a Field",
        ),
        (lambda: parse_one([[b""]], ANY), ValueError, "scalar or a vector"),
        (lambda: parse_one([1], ANY), TypeError, "strings"),
        (lambda: tfe.parse_records([], {}), ValueError, "empty"),
        (lambda: Field([], tf.string, "raw"), ValueError, "raw"),
        (lambda: Field([2], tf.int8, default=300), ValueError, "does not fit"),
        (lambda: Field([2], tf.int8, default=[1, 2, 3]), ValueError, "does not fit"),
    ],
)
def test_a_bad_argument_fails_at_the_call(call, error, text):
    with pytest.raises(error, match=text):
        call()


def test_in_a_saved_model(tmp_path):
    schema = {"x": Spec([None], tf.int32), "y": Field([], tf.float32, default=0.5)}
    module = tf.Module()
    module.parse = tf.function(
        lambda records: tfe.parse_records(records, schema),
        input_signature=[Spec([None], tf.string)],
    )
    tf.saved_model.save(module, str(tmp_path))
    found = tf.saved_model.load(str(tmp_path)).parse([example(x=[1, 2])])
    assert (found["x"].to_list(), found["y"].numpy().tolist()) == ([[1, 2]], [0.5])
