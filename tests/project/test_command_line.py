import gzip
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import capture_builders
import tensorflow_ext as tfe
from helpers import flipped, python
from record_builders import numbered, record_ends, write_stock
from tensorflow_ext import cli


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = cli.main(list(map(str, arguments)))
        output = capsys.readouterr()
        return status, json.loads(output.out) if "--json" in arguments else output.out + output.err

    return run


@pytest.fixture
def capture(tmp_path):
    path = tmp_path / "day.pcap"
    path.write_bytes(gzip.compress(capture_builders.pcap([b"abc", b"defg"])))
    return path


@pytest.fixture
def records(tmp_path):
    tfe.write_records(
        tmp_path / "set", ({"wave": np.zeros((i, 2), "int16"), "y": i} for i in range(4))
    )
    return tmp_path / "set"


def test_summarize_a_capture(capture):
    assert tfe.summarize(capture) == {
        "path": str(capture),
        "format": "pcap",
        "compression": "gzip",
        "file_bytes": capture.stat().st_size,
        "packets": 2,
        "captured_bytes": 7,
        "wire_bytes": 7,
        "earliest_ns": 1_700_000_000 * 10**9,
        "latest_ns": 1_700_000_000 * 10**9 + 1000,
        "link_types": {1: 2},
        "damage": [],
    }


def test_summarize_records_that_are_not_examples(tmp_path):
    summary = tfe.summarize(write_stock(tmp_path / "a", [b"\xff", b"\xff" * 9]))
    sizes = [
        summary[key] for key in ("records", "record_bytes", "smallest_record", "largest_record")
    ]
    assert (sizes, summary["schema"], summary["damage"]) == ([2, 10, 1, 9], None, [])
    assert "not a tf.train.Example" in summary["schema_problem"]


def test_inspect(run, capture, records):
    status, text = run("inspect", capture, records)
    assert status == 0
    for part in (
        "pcap (gzip), 2 packets",
        "2023-11-14 22:13:20.000001000 UTC",
        "4 records",
        "total:",
    ):
        assert part in text
    assert "wave  int16 [None, 2] (tensor)" in text
    _, report = run("inspect", "--json", capture, records)
    assert (report["ok"], report["packets"], report["records"]) == (True, 2, 4)
    assert report["files"][1]["schema"]["y"] == {"dtype": "int64", "shape": [], "encoding": "list"}


def test_verify_lists_every_damaged_place(run, tmp_path, capture):
    path = numbered(tmp_path / "a", 10)
    assert run("verify", path, capture)[0] == 0
    content = path.read_bytes()
    starts = [0, *record_ends(content)]
    path.write_bytes(flipped(flipped(content, 8 * starts[2]), 8 * starts[6] + 120)[:-3])
    capture.write_bytes(capture.read_bytes()[:-3])
    status, text = run("verify", path, capture)
    assert status == 1
    for record in (2, 6, 9):
        assert f"{path}: record {record} at byte {starts[record]} is" in text
    assert "3 damaged places, 7 records intact" in text
    assert "gzip data is cut short" in text
    assert run("verify", "--json", path)[1]["damaged_places"] == 3


def test_verify_compares_with_the_manifest(run, records):
    (part,) = records.glob("*.tfrecord")
    part.write_bytes(part.read_bytes()[: record_ends(part.read_bytes())[1]])
    status, text = run("verify", records)
    assert (status, "lists 4 records, and 2 are intact" in text) == (1, True)
    part.unlink()
    for command in ("verify", "inspect", "index"):
        status, text = run(command, records)
        assert (status, "missing; 4 records lost" in text) == (1, True)


def test_an_unfinished_directory_is_damage(run, tmp_path):
    tfe.write_records(tmp_path, [{"i": 1}], part=0)
    status, text = run("verify", tmp_path)
    assert (status, "unfinished" in text) == (1, True)


@pytest.mark.parametrize("compression", ["", "GZIP"])
def test_index(run, tmp_path, capture, compression):
    path = numbered(tmp_path / "a", 10, compression=compression)
    status, text = run("index", path, capture)
    assert status == 0
    assert f"10 records, indexed in {tmp_path}/.a.index" in text
    assert "a capture needs no index" in text
    assert len(tfe.RecordDataset(path)) == 10
    numbered(path, 11, compression=compression)
    assert "its index is stale" in run("verify", path)[1]
    path.write_bytes(path.read_bytes()[:-1])
    assert run("index", path)[0] == 1


def test_a_mistake_gets_one_line(run, tmp_path, capture):
    status, text = run("inspect", tmp_path / "absent", capture)
    assert status == 2
    assert f"tensorflow-ext: {tmp_path}/absent: no file has this name" in text
    assert "2 packets" in text
    (tmp_path / "notes").write_text("Neither a capture nor records.")
    for command in ("inspect", "verify", "index"):
        status, text = run(command, tmp_path / "notes")
        assert (status, "not a TFRecord file" in text) == (1, True)


def test_nothing_here_imports_tensorflow(tmp_path, capture):
    code = """
import sys, tensorflow_ext as tfe
from tensorflow_ext import cli
tfe.write_records(sys.argv[1], [{"x": [1.5]}], schema={"x": tfe.Field([None], "float32")})
tfe.infer_schema(sys.argv[1]), tfe.summarize(sys.argv[1]), tfe.summarize(sys.argv[2])
assert [cli.main([command, *sys.argv[1:]]) for command in ("inspect", "verify", "index")] == [0] * 3
print(sorted(name for name in sys.modules if name.split(".")[0] in ("tensorflow", "keras")))
"""
    assert python(code, tmp_path / "new", capture).stdout.splitlines()[-1] == "[]"


def test_the_installed_command_shows_a_bar_on_a_terminal(records):
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("tensorflow-ext"), "verify", "--json", records]
    environment = os.environ | {"TQDM_NCOLS": "120", "TQDM_NROWS": "40"}
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=theirs, env=environment, check=True
    )
    assert json.loads(result.stdout)["ok"]
    os.close(theirs)
    assert b"%|" in os.read(ours, 4096)
    os.close(ours)
