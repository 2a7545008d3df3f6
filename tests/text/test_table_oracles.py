"""Generated tables against Python's csv module and stock TensorFlow."""

import csv
import gzip
import io
import random
import re

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from tensorflow_ext.columns import Hashed, Hex, Ids, KeyValues, Number, Text
from text_builders import joined, read_table, rows_of, saved

PIECES = ["a", "bc", "7", " ", ",", ";", "\t", "|", '"', '""', "\n", "\r\n", "\r", "é", "菜", "𝄞"]


@pytest.mark.parametrize("seed", range(24))
def test_text_equals_the_csv_module(tmp_path, seed):
    """The large tables are dense with quoted line breaks and multi-byte characters, so those fall
    on the edges of reads and blocks. The C++ tests put one at every offset."""
    rng = random.Random(seed)
    width, delimiter = rng.randint(1, 5), rng.choice(",;\t|")
    names = [f"c{i}" for i in range(width)]
    cells = ["".join(rng.choices(PIECES, k=rng.randint(0, 9))) for _ in range(500)]
    text = io.StringIO(newline="")
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerows(
        [names, *(rng.choices(cells, k=width) for _ in range(30 if seed % 3 else 20000))]
    )
    _, *rows = csv.reader(io.StringIO(text.getvalue(), newline=""), delimiter=delimiter)
    content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    content = gzip.compress(content, 1) if seed % 4 == 0 else content

    count = rng.choice([1, 3])
    options = {"delimiter": delimiter if width == 1 else None, "blank_rows": "keep"}
    for index in range(count):
        found = read_table(
            tmp_path, content, {"t": Text(names)}, 999, shard=(index, count), **options
        )
        assert found["t"] == [[cell.encode() for cell in row] for row in rows[index::count]]


def test_numbers_equal_python(tmp_path):
    rng = random.Random(0)

    def digits(most):
        return "".join(rng.choices("0123456789", k=rng.randint(1, most)))

    def decimal():
        body = rng.choice(
            [digits(19), f"{digits(9)}.{digits(12)}", f".{digits(16)}", f"{digits(3)}."]
        )
        return rng.choice(["", "-", "+"]) + body + rng.choice(["", "", "", "e-7", "E+12"])

    rows = [
        (decimal(), rng.choice(["", "-"]) + digits(18), f"{rng.getrandbits(rng.randint(1, 64)):x}")
        for _ in range(30000)
    ]
    columns = {"f": Number(0), "d": Number(0, tf.float64), "i": Number(1, tf.int64), "h": Hex(2)}
    found = read_table(tmp_path, "\n".join(map(",".join, rows)), columns, 4096)
    decimals, integers, hexadecimals = zip(*rows, strict=True)
    assert found["d"] == list(map(float, decimals))
    assert found["f"] == tf.strings.to_number(decimals).numpy().tolist()
    assert found["i"] == list(map(int, integers))
    assert [value % 2**64 for value in found["h"]] == [int(cell, 16) for cell in hexadecimals]


@pytest.mark.parametrize("buckets", [1, 7, 10**6, 2**32, 2**63 - 1])
def test_hashes_equal_stock_tensorflow(tmp_path, buckets):
    rng = random.Random(buckets)
    cells = [rng.randbytes(rng.randint(0, 40)).hex() for _ in range(2000)]
    content = "".join(f"0,{cell}\n" for cell in cells)
    found = read_table(tmp_path, content, {"h": Hashed(1, buckets)}, 300)["h"]
    assert found == tf.strings.to_hash_bucket_fast(cells, buckets).numpy().tolist()


@pytest.mark.parametrize("width", [3, 4, 8, 9, 70])
@pytest.mark.parametrize("longest", [3, 8, 16, 40])
def test_many_columns_in_one_output_equal_stock_tensorflow(tmp_path, capfd, width, longest):
    rng = random.Random(width * longest)

    def number():
        digits = "".join(rng.choices("0123456789", k=rng.randint(1, min(longest, 20))))
        point = rng.randrange(len(digits))
        return rng.choice(["", digits, f"-{digits}", f"{digits[:point]}.{digits[point:]}"])

    def word():
        return "".join(rng.choices("abcé", k=rng.randint(0, longest)))

    rows = [[cell() for cell in (number, word) for _ in range(width)] for _ in range(300)]
    bad = {row: rng.randrange(width) for row in sorted(rng.sample(range(20, 300), 5))}
    for row, column in bad.items():
        rows[row][width - 1], rows[row][column] = "--1", "1.2.3"
    columns = {
        "x": Number(range(width), default=-7),
        "ids": Hashed(range(width, 2 * width), 10**6 + 3),
    }
    content = "".join(",".join(row) + "\n" for row in rows)
    found = read_table(tmp_path, content, columns, 64, on_error="skip")

    good = [row for i, row in enumerate(rows) if i not in bad]
    numbers = [[cell or "-7" for cell in row[:width]] for row in good]
    ids = tf.strings.to_hash_bucket_fast([row[width:] for row in good], 10**6 + 3)
    assert found["x"] == tf.strings.to_number(numbers).numpy().tolist()
    assert found["ids"] == ids.numpy().tolist()
    places = re.findall(r"line (\d+), column (\d+)", capfd.readouterr().err)
    assert places == [(str(row + 1), str(column)) for row, column in bad.items()]


@pytest.mark.parametrize("threads", [1, 5])
def test_lists_equal_the_trans_csv_ops_on_any_number_of_threads(tmp_path, threads):
    rng = np.random.default_rng(0)
    ids = [rng.integers(0, 50, rng.integers(0, 12)) for _ in range(6000)]
    plain = [",".join(map(str, row)) for row in ids]
    pairs = [",".join(f"{i}:{rng.normal():.4f}" for i in row) for row in ids]
    path = saved(tmp_path / "t", "".join(f"0;{a};{b}\n" for a, b in zip(plain, pairs, strict=True)))
    columns = {"i": Ids(1, 50), "k": KeyValues(2, 50), "d": KeyValues(2, 50, layout="dense")}
    options = tf.data.Options()
    options.threading.private_threadpool_size = threads
    assert joined(tfe.TableDataset(path, columns, 2500).with_options(options)) == {
        "i": rows_of(tfe.trans_csv_id2sparse(plain, 50)),
        "k": rows_of(tfe.trans_csv_kv2sparse(pairs, 50)),
        "d": rows_of(tfe.trans_csv_kv2dense(pairs, 50)),
    }
