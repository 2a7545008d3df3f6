import random
import re

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from text_builders import rows_of


def parse(*rows, **options):
    return rows_of(tfe.parse_key_values(list(rows), **options))


def test_input_order_repeats_and_the_default_weight():
    assert parse("9:0.5,3,9:-2, 4 : 1e1 ,", "", "7\r") == [
        [(9, 0.5), (3, 1), (9, -2), (4, 10)],
        [],
        [(7, 1)],
    ]


def test_all_64_bits_survive():
    ids, _ = tfe.parse_key_values(["18446744073709551615,9223372036854775808:2,-1"])
    assert ids.values.numpy().view(np.uint64).tolist() == [2**64 - 1, 2**63, 2**64 - 1]
    assert parse("05db9164:2,0xFFFFFFFFFFFFFFFF", key="hex") == [[(98275684, 2), (-1, 1)]]


@pytest.mark.parametrize("buckets", [1, 1000, 2**32 + 1, 2**63 - 1])
@pytest.mark.parametrize(("key", "spelling"), [("int", "d"), ("hex", "x")])
def test_buckets_are_an_unsigned_modulo(buckets, key, spelling):
    rng = random.Random(0)
    keys = [2**64 - 1, buckets, *(rng.getrandbits(rng.randint(1, 64)) for _ in range(500))]
    row = ",".join(format(each, spelling) + rng.choice(["", ":1"]) for each in keys)
    assert parse(row, key=key, num_buckets=buckets) == [[(each % buckets, 1) for each in keys]]


def test_hashed_keys_equal_stock_tensorflow():
    keys = ["user=7", "é", "a:b", "12"]
    expected = tf.strings.to_hash_bucket_fast(keys, 1000).numpy().tolist()
    found = parse("user=7:0.5|é|a:b:2|12", key="hash", num_buckets=1000, field_delim="|")
    assert found == [list(zip(expected, [0.5, 1, 2, 1], strict=True))]
    assert parse("a:b", key="hash", num_buckets=1000, kv_delim=None) == [[(expected[2], 1)]]
    (((whole, _),),) = parse("é", key="hash")
    assert whole % 2**64 % 1000 == expected[1]


def test_other_delimiters():
    assert parse("1=2  3\t4=5", field_delim=" ", kv_delim="=") == [[(1, 2), (3, 1), (4, 5)]]
    assert parse("1\x022\x013", field_delim="\x01", kv_delim="\x02") == [[(1, 2), (3, 1)]]


def test_the_safe_lookup_keeps_an_empty_last_row():
    table = tf.constant([[1.0], [10.0], [100.0]])

    @tf.function(autograph=False)
    def embed(rows):
        ids, weights = tfe.parse_key_values(rows)
        assert ids.shape.as_list() == [3, None]
        return tf.nn.safe_embedding_lookup_sparse(table, ids, weights, combiner="sum")

    assert embed(tf.constant(["2:0.5,0", "1", ""])).numpy().tolist() == [[51], [10], [0]]


@pytest.mark.parametrize(
    ("row", "options", "text"),
    [
        ("1,18446744073709551616", {}, 'byte 2, token "18446744073709551616": "1844'),
        ("ab", {}, 'key="hex" or "hash"'),
        ("1,,2", {}, "it is empty"),
        ("4:", {}, "it has no value"),
        (":4", {"key": "hash"}, "it has no key"),
        ("http://a", {"key": "hash"}, "kv_delim=None"),
        ("1;2", {}, 'field_delim is ","'),
        ("1:2", {"kv_delim": None}, "is not an integer"),
        ("0x", {"key": "hex"}, "is not hexadecimal"),
    ],
)
def test_a_bad_row_is_named(row, options, text):
    with pytest.raises(tf.errors.InvalidArgumentError, match="row 1, .*" + re.escape(text)):
        parse("1", row, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"key": "str"},
        {"num_buckets": 0},
        {"field_delim": ":"},
        {"kv_delim": "."},
        {"field_delim": "a", "key": "hex"},
    ],
)
def test_a_bad_argument_fails_at_the_call(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        parse("1", **options)
