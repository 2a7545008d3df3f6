"""Damage to a text file costs the rows that it touches, and is reported if it can be seen."""

import csv
import io
import itertools
import random

import pytest
from sklearn.datasets import load_svmlight_file

import tensorflow_ext as tfe
from tensorflow_ext.columns import Number, Text
from text_builders import read_on_both, saved

ROWS = 150
COLUMNS = {"i": Number("i", "int64"), "t": Text("t"), "x": Number("x", "float64")}
WORDS = ["oak", "red, oak", 'a 5" nail', "two\nlines", "é", ""]


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


class Table:
    """A form of CSV, with Python's csv module as the oracle."""

    def __init__(self, row, header="i,t,x\n", first=0, spare=0, **dialect):
        self.header, self.row = header, row
        self.first, self.spare, self.dialect = first, spare, dialect

    def line(self, i):
        return self.row.format(i=i, t=quoted(f"{WORDS[i % len(WORDS)]}{i}"), x=i / 4)

    def read(self, path):
        dataset = tfe.numpy.TableDataset(path, COLUMNS, 1000, on_error="skip")
        rows = [row for b in dataset for row in zip(b["i"], b["t"], b["x"], strict=True)]
        return rows, dataset.report()

    def oracle(self, data):
        text = io.StringIO(data.decode(errors="replace"), newline="")
        rows = []
        for cells in list(csv.reader(text, **self.dialect))[1:]:
            if "".join(cells).strip():
                i, t, x = cells[self.first : len(cells) - (self.spare and not cells[-1].strip())]
                rows.append((float(i), t.encode(), float(x)))
        return rows


class Libsvm:
    """Lines with comments, with scikit-learn as the oracle."""

    header = ""

    def line(self, i):
        return f"{i} 1:{i / 4} 7:-2" + (" # a note\n# another\n" if i % 3 else "\n")

    def read(self, path):
        options = {"dtype": "float64", "duplicates": "error", "on_error": "skip"}
        dataset = tfe.numpy.LibsvmDataset(path, None, 1000, **options)
        (batch,) = dataset
        return self.rows(batch["features"], batch["label"]), dataset.report()

    def oracle(self, data):
        lines = []
        for line in data.splitlines():
            label, *features = line.partition(b"#")[0].split() or [b""]
            # scikit-learn takes neither a label's weight nor ids out of order.
            features.sort(key=lambda feature: int(feature.partition(b":")[0]))
            lines.append(b" ".join([label.partition(b":")[0], *features]))
        return self.rows(*load_svmlight_file(io.BytesIO(b"\n".join(lines)), zero_based=True))

    @staticmethod
    def rows(matrix, labels):
        spans = itertools.pairwise(matrix.indptr)
        return [
            (label, *matrix.indices[a:b], *matrix.data[a:b])
            for label, (a, b) in zip(labels, spans, strict=True)
        ]


FORMS = {
    "csv": Table("{i},{t},{x}\n"),
    "padded": Table("{i}, {t}, {x}\r\n", "i, t, x\r\n", skipinitialspace=True),
    "trailing": Table("{i},{t},{x},\n", spare=1),
    "row names": Table('"r{i}"\t{i}\t{t}\t{x}\n', '"i"\t"t"\t"x"\n', first=1, delimiter="\t"),
    "libsvm": Libsvm(),
}

# Each returns what stands in place of some bytes.
DAMAGE = {
    "delete": lambda part, chance: b"",
    "insert": lambda part, chance: part + bytes(chance.choices(b'",\t \n7x\xff', k=len(part))),
    "zero": lambda part, chance: bytes(len(part)),
    "repeat": lambda part, chance: part * 2,
    "flip": lambda part, chance: bytes([part[0] ^ 1 << chance.randrange(8)]) + part[1:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", FORMS)
def test_rows_away_from_the_damage_arrive_and_a_loss_is_reported(tmp_path, name, damage):
    form, chance = FORMS[name], random.Random(name + damage)
    lines = [form.line(i).encode() for i in range(ROWS)]
    starts = list(itertools.accumulate(map(len, lines), initial=len(form.header)))
    data = form.header.encode() + b"".join(lines)
    clean, _ = form.read(saved(tmp_path / "t", data))
    assert clean == form.oracle(data)
    assert len(clean) == ROWS
    reported = 0
    for _ in range(60):
        # The first rows are the ones from which the file's form is guessed.
        begin = chance.randrange(starts[0], starts[chance.choice([2, ROWS])] - 2)
        end = begin + chance.choice([2, 3, 8, 50])
        damaged = data[:begin] + DAMAGE[damage](data[begin:end], chance) + data[end:]
        found, report = form.read(saved(tmp_path / "t", damaged))
        before = sum(start < begin for start in starts[1:])
        after = sum(start > end for start in starts[:-1])
        assert found[:before] == clean[:before], (begin, end)
        assert found[len(found) - after :] == clean[ROWS - after :], (begin, end)
        reported += bool(report.messages)
        if not report.messages:
            # Only damage that leaves a well-formed file may pass.
            assert damage != "zero", (begin, end)
            assert found == form.oracle(damaged), (begin, end)
    assert reported > 0


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (b'i,t\n1,"a"\n2,"b\0\0\0\0\0\0\0c"\n4,"d"\n', {}),
        (b"i,t,unread\n1,a,\n2,b,\0\0\0\0\0\0\0\n4,d,\n", {}),
        (b"i,t\n1,a\n# b\0\0\0\0\0\0\0c\n4,d\n", {"comment": "#"}),
        (b"i,t\n1,a\n2,b # \0\0\0\0\0\0\0c\n4,d\n", {"comment": "#"}),
    ],
)
def test_zeros_that_join_rows_are_a_fault(tmp_path, content, options):
    columns = {"t": Text("t")}
    found, (fault, *_) = read_on_both(tmp_path, content, columns, on_error="skip", **options)
    assert found["t"] == [b"a", b"d"]
    assert "line 3, byte" in fault
    assert "a run of 7 NUL bytes" in fault


def test_zeros_in_the_header_are_an_error(tmp_path):
    path = saved(tmp_path / "t", b"i,t\0\0\0\0\0\0\0b\n3,c\n")
    with pytest.raises(tfe.DataError, match=r"line 1 is the header.*7 NUL bytes"):
        list(tfe.numpy.TableDataset(path, {"i": Number("i")}, on_error="skip"))


def test_zeros_that_may_be_meant(tmp_path):
    assert read_on_both(tmp_path, b"1,a\0b", {"t": Text(1)})[0] == {"t": [b"a\0b"]}
    found, _ = read_on_both(tmp_path, b"1,a\0\0b", {"t": Text(1)}, encoding="bytes")
    assert found == {"t": [b"a\0\0b"]}
