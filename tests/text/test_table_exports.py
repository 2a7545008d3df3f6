"""Tables as pandas, R and databases write them."""

import csv
import json
import re

import numpy as np
import pandas as pd
import pytest

import tensorflow_ext as tfe
from sides import read_on_both_sides
from tensorflow_ext.columns import Bool, Ids, Keys, KeyValues, Number, Text
from text_builders import read_on_both, read_table, saved

TREES = {"tree": Text("tree"), "height": Number("height"), "age": Number("age", "int64")}
EXPECTED = {"tree": [b"oak", b"elm", b"fir"], "height": [1.5, 2.5, 4], "age": [10, 13, 100000]}
HEADER, ROWS = "tree,height,age\n", "oak,1.5,10\nelm,2.5,13\nfir,4,100000\n"
FRAME = pd.DataFrame(EXPECTED | {"tree": ["oak", "elm", "fir"]})
R_TABLE = '"tree" "height" "age"\n"1" "oak" 1.5 10\n"2" "elm" 2.5 13\n"3" "fir" 4 1e+05\n'

SILENT = {
    "pandas's index": (FRAME.to_csv(), {}),
    "a trailing delimiter": (HEADER + ROWS.replace("\n", ",\n"), {}),
    "several of them": (HEADER + ROWS.replace("\n", ", ,,\r\n"), {}),
    "on all rows but the last": (HEADER + ROWS.replace("\n", ",\n", 2), {}),
    "on the header too": ((HEADER + ROWS).replace("\n", ",\n"), {}),
    "on the header alone": (HEADER.replace("\n", ",\n") + ROWS, {}),
    "write.table with tabs": (R_TABLE.replace(" ", "\t"), {}),
    "write.table": (R_TABLE, {"delimiter": " "}),
    "write.csv": ('"",' + R_TABLE.replace(" ", ","), {}),
    "to_string": (FRAME.to_string(index=False), {"delimiter": "whitespace"}),
    "with its index": (FRAME.to_string(), {"delimiter": "whitespace", "row_names": True}),
    "tabs and spaces": (
        ' tree\t height age \n"oak"  1.5\t\t10\n \n\telm 2.5 13 # old\nfir 4 "100000"\t',
        {"delimiter": "whitespace", "comment": "#"},
    ),
    "comments": (
        '# a;b;"c\n' + HEADER + ROWS.replace("10\n", '10 # a,"b\n  #c",\n') + "#",
        {"comment": "#"},
    ),
    "comments in SQL": ("-- dump\n" + HEADER + "--\n" + ROWS, {"comment": "--"}),
    "PostgreSQL's escape": (HEADER + ROWS.replace("oak", '"oak"'), {"escape": '"'}),
}


@pytest.mark.parametrize("form", SILENT)
def test_a_form_gives_the_clean_result(tmp_path, form):
    content, options = SILENT[form]
    assert read_on_both(tmp_path, content, TREES, **options) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("content", "options", "hint"),
    [
        (FRAME.to_string(index=False), {}, '"whitespace"'),
        (FRAME.to_string(index=False), {"delimiter": " "}, 'delimiter="whitespace"'),
        (FRAME.to_csv(index_label=False), {}, "row_names=True"),
        (HEADER + "oak,1,5,10\nelm,2,5,13\n", {}, "decimal="),
        (HEADER + ROWS + "# end\n", {}, 'comment="#"'),
        (HEADER + ROWS + "// a, b\n", {}, 'comment="//"'),
        (HEADER + "oak,1.5,10 # old\n", {}, 'comment="#"'),
        (HEADER + '"5\\" oak",1,2\n', {}, r'escape="\\"'),
        (HEADER + ROWS + "red\\, oak,1,2\n", {}, r'escape="\\"'),
        (HEADER + "oak,True,2\n", {}, "columns.Bool"),
        (HEADER + "oak,1,1.23457e+06\n", {}, "is not an integer"),
        (HEADER + "oak,1,2,\n" * 20 + "red,oak,1,2\n", {}, "a value beyond the header"),
        (HEADER + "oak,1,2,\n" * 20 + "oak,1,\n", {}, "has 3 cells, and the table has 4"),
        (HEADER + ROWS + "oak,1,2,\n", {}, "has 4 cells, and the table has 3"),
        (R_TABLE, {"delimiter": " ", "row_names": False}, "has 4 cells"),
    ],
)
def test_a_message_names_the_cause(tmp_path, content, options, hint):
    with pytest.raises(tfe.DataError, match=re.escape(hint)):
        list(tfe.numpy.TableDataset(saved(tmp_path / "t", content), TREES, **options))


@pytest.mark.parametrize(
    "again", [HEADER, "\ufeff" + HEADER, '"tree","height","age"\r\n', "TREE, Height, age,\n"]
)
def test_a_repeated_header_is_left_out_with_one_warning(tmp_path, again):
    content = HEADER + ROWS.replace("\n", "\n" + again)
    found, (warning,) = read_on_both(tmp_path, content, TREES)
    assert found == EXPECTED
    assert "line 3: the header comes again" in warning


@pytest.mark.parametrize(
    ("content", "source", "rows", "warnings"),
    [
        ("a,b\nx,y\nb,a\n", "a", [b"x", b"b"], ["the header in another order"]),
        ("word\nword\nx\n", "word", [b"word", b"x"], ["equals the header"]),
        ("0,1\n0,1\n", "0", [b"0"], []),
        ("ab,c\nab,d\nba,c\nabc,\n", "ab", [b"ab", b"ba", b"abc"], []),
    ],
)
def test_a_row_like_the_header_that_may_be_data_is_kept(tmp_path, content, source, rows, warnings):
    found, messages = read_on_both(tmp_path, content, {"t": Text(source)})
    assert found == {"t": rows}
    assert all(text in message for text, message in zip(warnings, messages, strict=True))


def test_single_spaces_as_delimiters_warn_of_aligned_columns(tmp_path):
    columns = {"n": Number(range(3), default=0)}
    _, (warning,) = read_on_both(tmp_path, "1 2 3\n" * 200 + "4  5\n 6 7\n", columns, delimiter=" ")
    assert re.search('line 201: .*delimiter="whitespace"', warning)
    assert read_on_both(tmp_path, '1 "a  b"\n', {"t": Text(1)}, delimiter=" ")[1] == []


@pytest.mark.parametrize("quoting", [csv.QUOTE_NONE, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("escape", ["\\", "^"])
def test_escapes_undo_what_pandas_writes(tmp_path, quoting, escape):
    random = np.random.default_rng(0)
    cells = ["".join(random.choice(list('nN ,"\\^\n#é'), random.integers(7))) for _ in range(900)]
    frame = pd.DataFrame({"x": cells[:450], "i": range(450), "y": cells[450:]})
    content = frame.to_csv(index=False, quoting=quoting, escapechar=escape, doublequote=False)
    options = {"escape": escape, "strip": False, "delimiter": ","}
    found = read_table(tmp_path, content, {"t": Text(["x", "y"])}, 100, **options)
    assert found["t"] == frame[["x", "y"]].map(str.encode).to_numpy().tolist()


def test_the_text_formats_of_postgresql_and_mysql(tmp_path):
    content = "a\\tb\\nc\\\\n\t\\N\tt\nd\\\ne\\\tf\t2\tf\nx\ty\tt\n"
    columns = {"t": Text(0), "n": Number(1, default=-1), "b": Bool(2)}
    found, (fault, *_) = read_on_both(tmp_path, content, columns, escape="\\", on_error="skip")
    assert found == {"t": [b"a\tb\nc\\n", b"d\ne\tf"], "n": [-1, 2], "b": [True, False]}
    assert "line 4, column 1" in fault


def test_a_mark_within_text_starts_no_comment(tmp_path):
    content = 'i,t\n1,C#\n2,#fff\n3,flat #5\n4,"a # b\n# c"\n5,a \\# b\n6,a # b\n'
    found = read_table(tmp_path, content, {"t": Text("t")}, comment="#", escape="\\")
    assert found["t"] == [b"C#", b"#fff", b"flat #5", b"a # b\n# c", b"a # b", b"a"]


@pytest.mark.parametrize(
    "options",
    [{"escape": ","}, {"escape": "n"}, {"comment": ""}, {"comment": ";"}, {"comment": '"'}],
)
def test_a_mark_cannot_have_two_meanings(tmp_path, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        tfe.numpy.TableDataset(saved(tmp_path / "t", HEADER), TREES, **options)


def test_truth_values(tmp_path):
    content = "a,b\nTrue,False\nTRUE,false\nt,F\n1,0\n Yes ,no\nY,n\n1.0,0.0\n,NA\n"
    found, _ = read_on_both(tmp_path, content, {"b": Bool(["a", "b"], default=True)})
    assert found["b"] == [[True, False]] * 7 + [[True, True]]
    for cell, text in (("2", '"2" is not true, false'), ("NULL", "no default=")):
        with pytest.raises(tfe.DataError, match=text):
            list(tfe.numpy.TableDataset(saved(tmp_path / "t", f"a\n{cell}"), {"b": Bool("a")}))
    with pytest.raises(TypeError, match="default must be True or False"):
        Bool("a", default="no")


def cells_as_csv(cells):
    return pd.DataFrame({"i": range(len(cells)), "c": cells}).to_csv(index=False)


def test_lists_of_ids_as_programs_print_them(tmp_path):
    full = [[3, 17], (3, 17), np.array([3, 17]), [np.int64(3), None, np.int64(17)], "{3,17}"]
    full += ["c(3, 17)", " [ 3 , 17 ] ", "3,17"]
    empty = [[], (), "{}", "NULL", "\\N", " na", None]
    content = cells_as_csv([*full, *empty, (5,), np.arange(100)])
    rows = [[3, 17]] * len(full) + [[]] * len(empty) + [[5], list(range(100))]
    found = read_table(tmp_path, content, {"i": Ids("c", 100, layout="ragged"), "k": Keys("c")})
    assert found == {"i": rows, "k": [[(key, 1) for key in row] for row in rows]}
    path = saved(tmp_path / "t", cells_as_csv([np.arange(2000)]))
    with pytest.raises(tfe.DataError, match="in place of most of this list"):
        list(tfe.numpy.TableDataset(path, {"k": Keys("c")}))


def test_maps_as_programs_print_them(tmp_path):
    pairs = {3: 0.5, 17: -2}
    content = cells_as_csv([pairs, json.dumps(pairs), list(pairs.items()), "[3:0.5, 17:-2]"])
    columns = {"p": KeyValues("c", 20, layout="ragged"), "k": Keys("c")}
    assert read_table(tmp_path, content, columns) == dict.fromkeys("pk", [list(pairs.items())] * 4)


def test_lists_of_words_give_the_keys_of_their_items(tmp_path):
    words = ["a", "new york, ny", "it's", 'é\t"\\', "\U0001f600\x7f", "[x]", "None"]
    cells = [words, np.array(words), json.dumps(words), [np.str_(word) for word in words]]
    content = cells_as_csv([*cells, '{a,"new york, ny",NULL}', "[a, 2 b]", "(not set)", "[a] [b]"])
    found = read_table(tmp_path, content, {"k": Keys("c", key="hash", kv_delim=None)})
    items = [words] * 4 + [words[:2], ["a", "2 b"], ["(not set)"], ["[a] [b]"]]
    ids, _ = tfe.parse_key_values(
        ["|".join(row) for row in items], key="hash", field_delim="|", kv_delim=None
    )
    assert [[key for key, _ in row] for row in found["k"]] == ids.to_list()


def test_missing_says_which_words_are_empty_lists(tmp_path):
    columns = {"k": Keys("c", key="hash")}
    found = read_table(tmp_path, "c\nNA\n?\n0\n", columns, missing=["?", "0"])
    assert [len(row) for row in found["k"]] == [1, 0, 1]


@pytest.mark.parametrize("large", ["16777217", "-1700000001.0", "18446744073709551615"])
def test_integers_that_float32_rounds_are_warned_of_once(tmp_path, large):
    content = "id,x\n" + "1,33554432\n2,1.5e30\n" * 9000 + f"{large},123456789.5\n" * 9000
    columns = {"id": Number("id"), "x": Number("x"), "wide": Number("id", "float64")}
    _, report = read_on_both_sides(
        "TableDataset", [saved(tmp_path / "t", content)] * 2, columns, 9000
    )
    (warning,) = report.messages
    assert re.match('"id" has integers above 16777216.*dtype="int64"', warning)


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("i,t\n", '{0},"a\n{0}",\n', {}),
        ("i,t\n", '{0},"a\n{0}"\ni,t\n', {}),
        ('"i"\t"t"\n', '"r{0}"\t{0}\t"a\n{0}"\n', {}),
        ("i t\n", ' {0} \t"a\n{0}"\n', {"delimiter": "whitespace"}),
        ("i,t\n", "{0},a\\\n{0}\n", {"escape": "\\"}),
        ("i,t\n", '{0},"a\n{0}" # b,"c\n# d",\n', {"comment": "#"}),
    ],
)
def test_a_form_can_be_shuffled_in_blocks(tmp_path, header, row, options):
    path = saved(tmp_path / "t", header + "".join(map(row.format, range(40_000))))
    specs = {"i": Number("i", "int64"), "t": Text("t")}
    batches = tfe.numpy.TableDataset(
        path, specs, 9999, shuffle=True, shuffle_bytes=2**17, **options
    )
    found = sorted(row for batch in batches for row in zip(batch["i"], batch["t"], strict=True))
    assert found == [(i, b"a\n%d" % i) for i in range(40_000)]
