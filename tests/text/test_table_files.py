"""Tables as people and spreadsheets save them."""

import gzip
import re

import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from tensorflow_ext.columns import Hashed, Ids, Number, Text
from text_builders import joined, read_table, saved

COLUMNS = {"id": Number("id", tf.int64), "price": Number("price"), "name": Text("größe")}
CLEAN = 'id,price,größe\n1,1234.5,Zoë\n2,-0.25,"b, c"\n3,17,\n'
EXPECTED = {"id": [1, 2, 3], "price": [1234.5, -0.25, 17], "name": ["Zoë".encode(), b"b, c", b""]}
SEMICOLONS = "id;price;größe\n1;1234.5;Zoë\n2;-0.25;b, c\n3;17;\n"

FORMS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16-le without a mark": CLEAN.encode("utf-16-le"),
    "utf-16-be without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "gzip of utf-16": gzip.compress(CLEAN.encode("utf-16")),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "crcrlf": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1).replace("ë\n", "ë\r"),
    "no last newline": CLEAN[:-1],
    "blank rows": "\n \n" + CLEAN.replace("ë\n", 'ë\n\n \t\n,,\n"","",""\n') + ",,\n,\n\n",
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "sep line of another delimiter": '"sep=^"\n' + SEMICOLONS.replace(";", "^"),
    "titles": 'Prices; "final\nid,7\nExported: 1 May, 9:00\n,,\n' + CLEAN,
    "case and padding": CLEAN.replace("id,price,größe", "ID , Price,GRÖßE\t"),
    "order and extra columns": 'größe,x,price,id,\nZoë,,1234.5,1,\n"b, c",,-0.25,2,\n,,17,3,\n',
    "all quoted": '"id","price","größe"\n"1","1234.5","Zoë"\n"2","-0.25","b, c"\n"3","17",""\n',
    "spaces after delimiters": 'id, price, größe\n1, 1234.5, Zoë \n2, -0.25,"b, c"\n3, 17,\n',
    "spaces before quotes": CLEAN.replace(",", ", ").replace("b,  c", "b, c"),
    "spelled numbers": CLEAN.replace("1,1234.5", " 1.0 ,1.2345E+03").replace("-", "\u2212"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_result(tmp_path, form):
    assert read_table(tmp_path, FORMS[form], COLUMNS) == EXPECTED


def test_each_file_has_its_own_form(tmp_path):
    paths = [saved(tmp_path / str(i), content) for i, content in enumerate(FORMS.values())]
    found = joined(tfe.TableDataset(paths, COLUMNS, 7))
    assert found == {name: rows * len(FORMS) for name, rows in EXPECTED.items()}


@pytest.mark.parametrize(
    ("content", "text", "settled"),
    [
        (CLEAN.replace("1234.5", '"1,234.5"'), "decimal= and thousands=", {"thousands": ","}),
        (SEMICOLONS.replace(".", ","), "decimal= and thousands=", {"decimal": ","}),
        (
            SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
            "decimal= and thousands=",
            {"decimal": ",", "thousands": "."},
        ),
        (SEMICOLONS.replace("1234", "1\u202f234"), "thousands=", {"thousands": " "}),
        (CLEAN.encode("cp1252"), "give the file's encoding=", {"encoding": "windows-1252"}),
        (CLEAN.encode("mac-roman"), "encoding=", {"encoding": "mac_roman"}),
        (CLEAN.encode("gb18030"), "encoding=", {"encoding": "gb18030"}),
        (SEMICOLONS.replace(";", "~"), "see delimiter=", {"delimiter": "~"}),
        ("note\n" * 200 + CLEAN, "skip_lines=", {"skip_lines": 200}),
        (CLEAN.replace('"', "'"), "quote a cell", {"quote": "'"}),
    ],
)
def test_a_message_names_the_argument_that_settles_it(tmp_path, content, text, settled):
    with pytest.raises(tf.errors.InvalidArgumentError, match=re.escape(text)):
        read_table(tmp_path, content, COLUMNS)
    assert read_table(tmp_path, content, COLUMNS, **settled) == EXPECTED


@pytest.mark.parametrize(
    ("cell", "dtype", "options"),
    [
        ("1,5", tf.float32, {"thousands": ","}),
        ("0,125", tf.float32, {"thousands": ","}),
        ("1234,567", tf.float32, {"thousands": ","}),
        ("1.234,5", tf.float32, {"thousands": ","}),
        ("1.5", tf.float32, {"decimal": ","}),
        ("1.5", tf.float32, {"decimal": ",", "thousands": "."}),
        ("12.000", tf.int64, {}),
    ],
)
def test_a_number_that_breaks_the_style_is_not_misread(tmp_path, cell, dtype, options):
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"decimal=.*thousands="):
        read_table(tmp_path, f"i;x\n0;{cell}", {"x": Number("x", dtype)}, **options)


def test_groups_of_digits(tmp_path):
    content = "i;x\n0;-1,234\n0;12,34,567\n0;999\n0;1,000,000.0"
    found = read_table(tmp_path, content, {"x": Number("x", tf.int64)}, thousands=",")
    assert found["x"] == [-1234, 1234567, 999, 1000000]


@pytest.mark.parametrize("column", [Text(1), Hashed(1, 10)])
@pytest.mark.parametrize(
    "content", [b"1,ok\n2,caf\xe9\n3,ok", "1,ok\n2,\ud800\n3,ok".encode("utf-16", "surrogatepass")]
)
def test_undecodable_text_is_one_bad_row(tmp_path, column, content):
    columns = {"i": Number(0), "t": column}
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"line 2, column 1: .*encoding="):
        read_table(tmp_path, content, columns)
    assert read_table(tmp_path, content, columns, on_error="skip")["i"] == [1, 3]
    assert read_table(tmp_path, content, {"i": Number(0)})["i"] == [1, 2, 3]


def test_bytes_pass_as_they_are(tmp_path):
    assert read_table(tmp_path, b"1,caf\xe9", {"t": Text(1)}, encoding="bytes")["t"] == [b"caf\xe9"]


def test_spaces_belong_to_text_unless_they_are_padding(tmp_path, capfd):
    content = "i,t\n1, a \n2,b\n"
    assert read_table(tmp_path, content, {"t": Text("t")})["t"] == [b" a ", b"b"]
    assert '" a " are kept; settle it with strip=' in capfd.readouterr().err
    assert read_table(tmp_path, content, {"t": Text("t")}, strip=True)["t"] == [b"a", b"b"]
    assert read_table(tmp_path, "1, a\n2, b", {"t": Text(1)}, strip=False)["t"] == [b" a", b" b"]
    assert read_table(tmp_path, '1," a"\n2,b', {"t": Text(1)})["t"] == [b" a", b"b"]
    assert not capfd.readouterr().err


def test_quotes_as_text(tmp_path):
    content = '1\t5" disk\n2\t"a" b\n'
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"line 2, column 1: .*quote=None"):
        read_table(tmp_path, content, {"t": Text(1)})
    assert read_table(tmp_path, content, {"t": Text(1)}, quote=None)["t"] == [b'5" disk', b'"a" b']


def test_a_row_of_empty_cells_that_could_be_a_sample(tmp_path, capfd):
    content, columns = "a;b\n1;2\n;\n\n;\n", {"b": Ids("b", 9, layout="ragged")}
    assert read_table(tmp_path, content, columns)["b"] == [[2], [], []]
    assert re.findall(r"line (\d): .* kept; .*blank_rows=", capfd.readouterr().err) == ["3"]
    assert read_table(tmp_path, content, columns, blank_rows="skip")["b"] == [[2]]
    assert read_table(tmp_path, content, columns, blank_rows="keep")["b"] == [[2], [], []]
    assert not capfd.readouterr().err
    assert read_table(tmp_path, 'b\n1,2\n\n""\n', columns)["b"] == [[1, 2], []]
    assert "left out" in capfd.readouterr().err
    assert read_table(tmp_path, "b\n1,2\n\n3\n", columns, blank_rows="keep")["b"] == [
        [1, 2],
        [],
        [3],
    ]
    assert read_table(tmp_path, ";;\n;;\n", {"t": Text(2)})["t"] == [b"", b""]


def test_the_delimiter_of_a_file_without_a_header(tmp_path):
    ids = Ids(1, 9, layout="ragged")
    assert read_table(tmp_path, "1;2,3\n4;5,6", {"c": ids})["c"] == [[2, 3], [5, 6]]
    assert read_table(tmp_path, "1\ta, b\n2\tc", {"c": Text(1)})["c"] == [b"a, b", b"c"]
    alone = {"c": Ids(0, 9, layout="ragged")}
    assert read_table(tmp_path, "1,2\n3\n4,5,6", alone)["c"] == [[1, 2], [3], [4, 5, 6]]
    assert read_table(tmp_path, "1\n2\n4,5,6", alone)["c"] == [[1], [2], [4, 5, 6]]
    for content, columns in (("1,5;2\n3,5;4", {"c": Number(0)}), ("1,2\n3,4", alone)):
        with pytest.raises(tf.errors.InvalidArgumentError, match="delimiter="):
            read_table(tmp_path, content, columns)
    assert read_table(tmp_path, "1,5;2\n3,5;4", {"c": Number(0)}, decimal=",")["c"] == [1.5, 3.5]


def test_a_bad_first_row_does_not_set_the_width(tmp_path):
    found = read_table(tmp_path, "Title\n1;2\n3;4", {"c": Text(0)}, on_error="skip")
    assert found["c"] == [b"1", b"3"]


def test_headers(tmp_path):
    assert read_table(tmp_path, "a,b\n1,2", {"c": Number(1)}, header=True)["c"] == [2]
    assert read_table(tmp_path, "A,a\n1,2", {"c": Number("a")})["c"] == [2]
    assert read_table(tmp_path, "Price\n\nid,price\n1,2", {"c": Number("price")})["c"] == [2]
    assert read_table(tmp_path, "a,b\n", {"c": Number("a")}) == {}


@pytest.mark.parametrize(
    ("content", "source", "text"),
    [
        ("a,b\n1,2", "c", 'line 1: no column is named "c" in the header "a,b"'),
        ("a,b,a\n1,2,3", "a", 'columns 0 and 2 are both named "a"'),
        ("1,2\n3,4", 2, "the table has only 2"),
        (b"PK\x03\x04\x14\x00", 0, "Excel workbook"),
    ],
)
def test_a_file_that_lacks_the_table_is_raised_even_under_skip(tmp_path, content, source, text):
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"t\.csv: .*" + re.escape(text)):
        read_table(tmp_path, content, {"c": Number(source)}, on_error="skip")


def test_a_file_without_even_a_header_is_reported(tmp_path, capfd):
    assert read_table(tmp_path, "", COLUMNS) == {}
    assert "the file is empty" in capfd.readouterr().err


@pytest.mark.parametrize("name", ["x^2", "HK", "hC"])
def test_text_that_starts_like_zlib(tmp_path, name):
    assert read_table(tmp_path, f"{name},b\n1,2", {"c": Number(name)})["c"] == [1]
