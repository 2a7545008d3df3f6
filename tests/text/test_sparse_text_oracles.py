"""The trans_csv ops against a plain Python parser, exact arithmetic and scikit-learn."""

import random
import re
from fractions import Fraction

import numpy as np
import pytest
import tensorflow as tf
from sklearn.datasets import load_svmlight_file

import tensorflow_ext as tfe

INTEGER = re.compile(r"[+-]?\d+")
DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def number(text, dtype):
    """Raises ValueError for what the ops must refuse."""
    if np.issubdtype(dtype, np.integer):
        if (
            not INTEGER.fullmatch(text)
            or not np.iinfo(dtype).min <= int(text) <= np.iinfo(dtype).max
        ):
            raise ValueError(text)
        return dtype(int(text))
    if not DECIMAL.fullmatch(text):
        raise ValueError(text)
    with np.errstate(over="ignore"):
        guess = dtype(float(text))
    if np.isinf(guess):
        raise ValueError(text)
    if guess == 0:
        return guess
    # Rounding twice can be one step off, so exact arithmetic picks among the neighbours.
    nearby = [guess, *(np.nextafter(guess, dtype(side)) for side in (-np.inf, np.inf))]
    return min(filter(np.isfinite, nearby), key=lambda x: abs(Fraction(float(x)) - Fraction(text)))


def parse_row(row, syntax, delimiter, dtype, max_id):
    row = row.rstrip("\r\n")
    tokens = row.split() if delimiter == " " else [t.strip(" ") for t in row.split(delimiter)]
    if tokens and not tokens[-1]:
        tokens.pop()
    entries = []
    for position, token in enumerate(tokens):
        key, value = str(position), token
        if syntax == "ids":
            key = token
        elif syntax == "pairs":
            key, value = (part.strip(" ") for part in token.split(":"))
        if not 0 <= number(key, np.int64) < max_id:
            raise ValueError(key)
        entries.append((int(key), number(value, dtype)))
    return sorted(entries, key=lambda entry: entry[0])


def merged(entries, duplicates):
    if duplicates == "keep":
        return entries
    result = {}
    for key, value in entries:
        result[key] = result[key] + value if duplicates == "sum" and key in result else value
    return list(result.items())


def random_number(rng, dtype):
    def digits(most):
        return "".join(rng.choices("0123456789", k=rng.randint(1, most)))

    sign = rng.choice(["", "", "-", "+"])
    if np.issubdtype(dtype, np.integer):
        return sign + digits(7 if dtype == np.int32 else 16)
    most = rng.choice([3, 8, 20])
    body = rng.choice(
        [digits(most), f"{digits(3)}.{digits(most)}", f".{digits(most)}", f"{digits(5)}."]
    )
    return sign + body + rng.choice(["", "", f"e{rng.randint(-60, 12)}", f"E+{rng.randint(0, 9)}"])


def random_row(rng, syntax, delimiter, dtype, max_id):
    def gap():
        return "" if delimiter == " " else rng.choice(["", "", "", " "])

    def token():
        key, value = str(rng.randrange(max_id)), random_number(rng, dtype)
        return {"ids": key, "values": value, "pairs": f"{key}{gap()}:{gap()}{value}"}[syntax]

    count = min(rng.choice([0, 1, 5, 9, 40, 140]), max_id if syntax == "values" else 140)
    row = delimiter.join(gap() + token() + gap() for _ in range(count))
    return row + rng.choice(["", "", "\n", "\r\n", delimiter if count else " "])


OPS = {
    "ids": (tfe.trans_csv_id2sparse, lambda *a, **k: tfe.trans_csv_id2dense(*a, True, **k)),
    "pairs": (tfe.trans_csv_kv2sparse, tfe.trans_csv_kv2dense),
    "values": (None, tfe.trans_csv_to_dense),
}


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.float32, np.float64])
@pytest.mark.parametrize("syntax", OPS)
def test_random_rows_agree_with_python(syntax, dtype):
    rng = random.Random(f"{syntax}{dtype}")
    sparse_op, dense_op = OPS[syntax]
    for max_id in (3, 200, 2**24, 2**40, 2**62):
        if (max_id > 200 and syntax == "values") or (
            max_id > 2**24 and syntax == "ids" and dtype == np.int32
        ):
            continue
        options = {"field_delim": rng.choice(", \t;|"), "outtype": dtype}
        if sparse_op:
            may_sum = syntax == "pairs" or max_id <= 2**24
            options["duplicates"] = rng.choice(["keep", "last", "sum"][: 2 + may_sum])
        shape = (syntax, options["field_delim"], dtype, max_id)
        rows = [random_row(rng, *shape) for _ in range(120)]
        parsed = [merged(parse_row(row, *shape), options.get("duplicates", "keep")) for row in rows]
        if sparse_op:
            found = sparse_op(rows, max_id, **options)
            indices = [[i, key] for i, row in enumerate(parsed) for key, _ in row]
            assert found.indices.numpy().tolist() == indices
            values = np.array([value for row in parsed for _, value in row], dtype)
            # TensorFlow's threads take subnormal floats for zero when they add.
            tiny = 1e-36 if options["duplicates"] == "sum" else 0
            assert found.dtype == dtype
            assert np.all(np.abs(found.values.numpy() - values) <= tiny)
        if max_id <= 200:
            expected = np.zeros((len(rows), max_id), dtype)
            for i, row in enumerate(parsed):
                for key, value in sorted(row):
                    expected[i, key] = value
            tiny = 1e-36 if sparse_op else 0
            assert np.all(np.abs(dense_op(rows, max_id, **options).numpy() - expected) <= tiny)


@pytest.mark.parametrize("syntax", OPS)
@pytest.mark.parametrize("delimiter", ", ")
def test_garbled_rows_are_refused_exactly_when_python_refuses(syntax, delimiter):
    rng = random.Random(3)
    op = OPS[syntax][0] or OPS[syntax][1]
    verdicts = set()
    for _ in range(500):
        row = "".join(rng.choices([*"0123,,::.-+e ", "1:2", "4"], k=rng.randint(0, 6)))
        try:
            expected = [value for _, value in parse_row(row, syntax, delimiter, np.float64, 50)]
        except ValueError:
            with pytest.raises(tf.errors.InvalidArgumentError, match="row 0, byte"):
                op([row], 50, field_delim=delimiter, outtype=tf.float64)
            verdicts.add("refused")
        else:
            found = op([row], 50, field_delim=delimiter, outtype=tf.float64)
            values = found[0, : len(expected)] if syntax == "values" else found.values
            assert values.numpy().tolist() == expected, row
            verdicts.add("read")
    assert verdicts == {"read", "refused"}


def test_decimals_next_to_halfway_between_two_floats():
    rng = np.random.default_rng(4)
    low = (rng.random(1500) * 10.0 ** rng.integers(-3, 9, 1500)).astype(np.float32)
    halfway = (low.astype(float) + np.nextafter(low, np.float32(np.inf))) / 2
    texts = [f"{x:.{digits}g}" for x in halfway for digits in (15, 16, 17, 60)]
    expected = [number(text, np.float32) for text in texts]
    assert any(np.float32(float(t)) != e for t, e in zip(texts, expected, strict=True))
    assert tfe.trans_csv_to_dense(texts, 1).numpy()[:, 0].tolist() == expected


@pytest.mark.parametrize("name", ["heart_scale.libsvm", "agaricus.test.libsvm"])
def test_real_libsvm_rows_equal_scikit_learn(corpus, name):
    path = corpus / "text" / name
    expected = load_svmlight_file(str(path), zero_based=True)[0].toarray()
    rows = [line.split(" ", 1)[1] for line in path.read_text().splitlines()]
    np.testing.assert_array_equal(tfe.trans_csv_kv2dense(rows, None, " ", tf.float64), expected)


def test_a_real_table_equals_numpy(corpus):
    path = corpus / "text" / "lgbm_binary.train.head.tsv"
    rows = next(iter(tf.data.TextLineDataset(str(path)).batch(1000)))
    np.testing.assert_array_equal(
        tfe.trans_csv_to_dense(rows, None, "\t", tf.float64), np.loadtxt(path)
    )


def test_real_unsorted_and_repeated_ids_equal_python(corpus):
    lines = (corpus / "text" / "tfranking_train.libsvm").read_text().splitlines()
    rows = [line.split(" ", 2)[2] for line in lines]
    expected = [entry for row in rows for entry in parse_row(row, "pairs", " ", np.float32, 1000)]
    found = tfe.trans_csv_kv2sparse(rows, 1000, " ")
    assert list(zip(found.indices.numpy()[:, 1], found.values.numpy(), strict=True)) == expected
