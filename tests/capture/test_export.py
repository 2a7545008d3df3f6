"""Sources as Arrow streams, and the commands `packets` and `flows`."""

import csv
import io
import sys

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

import tensorflow_ext as tfe
from flow_tables import flows, written
from hello_builders import hello, question, records
from tensorflow_ext._src.cli.main import main
from traffic_builders import CALLEE, CALLER, address, tcp, udp

FRAMES = [tcp(records(hello())), tcp(b"", CALLEE, CALLER), udp(b"\0\1")]


@pytest.mark.parametrize("batch_size", [None, 1, 9])
def test_flows_as_a_table(batch_size, tmp_path):
    path, options = written(tmp_path, FRAMES), {"first_packets": 2, "first_bytes": 3}
    table = pa.table(tfe.numpy.FlowDataset(path, batch_size, **options))
    expected = [
        row | {end: address(row[end]) for end in ("src_ip", "dst_ip")}
        for row in flows(path, **options)
    ]
    assert table.to_pylist() == expected
    assert table.column_names[:2] == ["src_ip", "src_port"]
    assert pa.table(tfe.numpy.FlowDataset(path, subset=(0, 0), **options)).schema == table.schema


def test_packets_as_a_table(tmp_path):
    fields = ["data", "src_mac", "bytes", "dst_ip"]
    source = tfe.numpy.PcapDataset(
        written(tmp_path, FRAMES[2:]), 2, fields=fields, labels="file", label="label"
    )
    values = [FRAMES[2], "02:00:00:00:00:01", list(FRAMES[2]), CALLEE[0], 0]
    assert list(pa.table(source).to_pylist()[0].items()) == list(
        zip([*fields, "label"], values, strict=True)
    )


def test_other_sources_as_tables(tmp_path):
    (tmp_path / "a.csv").write_text("name,pairs\nä,3:0.5\nb,\n")
    columns = {"name": tfe.columns.Text("name")}
    assert pa.table(tfe.numpy.TableDataset(tmp_path / "a.csv", columns)).to_pydict() == {
        "name": ["ä", "b"]
    }
    for layout in ("sparse", "ragged"):
        columns = {"pairs": tfe.columns.KeyValues("pairs", 4, layout=layout)}
        table = pa.table(tfe.numpy.TableDataset(tmp_path / "a.csv", columns))
        assert table["pairs"].to_pylist() == [[{"id": 3, "value": 0.5}], []]
    (tmp_path / "a.svm").write_text("1 2:0.5\n0\n")
    table = pa.table(tfe.numpy.LibsvmDataset(tmp_path / "a.svm", 4, batch_size=2))
    assert table["features"].to_pylist() == [[{"id": 2, "value": 0.5}], []]
    samples = [{"blob": b"\xff", "rows": np.ones((i, 2), np.int16), "flag": True} for i in (1, 3)]
    tfe.write_records(
        tmp_path / "records",
        samples,
        schema={
            "blob": tfe.Field([], "string"),
            "rows": tfe.Field([None, 2], "int16"),
            "flag": tfe.Field([], "bool"),
        },
    )
    expected = [sample | {"rows": sample["rows"].tolist()} for sample in samples]
    assert pa.table(tfe.numpy.RecordDataset(tmp_path / "records")).to_pylist() == expected


def test_damage_reaches_the_reader_of_the_stream(tmp_path):
    path = written(tmp_path, FRAMES)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises((pa.ArrowException, OSError), match="is cut short"):
        pa.table(tfe.numpy.FlowDataset(path))


def run(*arguments):
    return main(list(map(str, arguments)))


def test_the_commands_write_what_the_sources_give(tmp_path):
    path, output = written(tmp_path, FRAMES, "web/a.pcap"), tmp_path / "out.parquet"
    flags = "--first-packets 2 --first-headers 20 --mask ip,ip_id --idle-timeout none --tcp-end"
    assert run("flows", path, "-o", output, *flags.split()) == 0
    source = tfe.numpy.FlowDataset(path, first_packets=2, first_headers=20, mask=["ip", "ip_id"])
    assert parquet.read_table(output).to_pylist() == pa.table(source).to_pylist()
    assert (
        run("flows", path, "-o", output, "--profile", "cicflowmeter", "--labels", "directory") == 0
    )
    table = parquet.read_table(output, columns=["Src IP", "Total Bwd packets", "class_name"])
    assert list(table.to_pydict().values()) == [[CALLER[0]] * 2, [1, 0], ["web"] * 2]
    assert run("packets", path, "-o", output) == 0
    assert parquet.read_table(output)["protocol"].to_pylist() == [6, 6, 17]
    output = tmp_path / "out.csv"
    assert run("packets", path, "-o", output, "--fields", "src_ip, data", "--filter", "udp") == 0
    assert list(csv.reader(output.read_text().splitlines())) == [
        ["src_ip", "data"],
        [CALLER[0], FRAMES[2].hex()],
    ]
    assert run("flows", path, "-o", output, "--fields", "splt_ps", "--first-packets", 2) == 0
    assert output.read_text().splitlines()[-1] == '"44 -1"'
    assert run("flows", path, "-o", output, "--fields", "ja3", "--subset", "0,0") == 0
    assert output.read_text() == '"ja3"\n'


def test_names_from_the_wire_stay_text(tmp_path, capsys):
    names = {
        b"=cmd|' /C calc'!A0": "'=cmd|' /C calc'!A0",
        b" @SUM(1)": "' @SUM(1)",
        b'a,"b"\r\n\x1b[2J': r'a,"b"\r\n\x1b[2J',
        b"\xff\xc2\x9b": r"\xff\x9b",
        "bücher".encode(): "bücher",
    }
    frames = [udp(question(name), (CALLER[0], i), (CALLEE[0], 53)) for i, name in enumerate(names)]
    assert run("flows", written(tmp_path, frames), "--fields", "dns_name") == 0
    printed = list(csv.reader(io.StringIO(capsys.readouterr().out)))
    assert printed == [[text] for text in ["dns_name", *names.values()]]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_failed_export_leaves_the_old_file_and_no_other(name, tmp_path, capsys):
    path, output = written(tmp_path, FRAMES), tmp_path / name
    path.write_bytes(path.read_bytes()[:-1])
    output.write_text("old")
    assert run("packets", path, "-o", output) == 1
    assert "is cut short" in capsys.readouterr().err
    assert (sorted(tmp_path.iterdir()), output.read_text()) == ([output, path], "old")
    assert run("packets", path, "-o", output, "--on-error", "skip") == 0
    assert output.read_bytes() != b"old"


def test_what_cannot_be_used_is_named(tmp_path, capsys, monkeypatch):
    path, output = written(tmp_path, FRAMES), tmp_path / "out.csv"
    cases = {
        "must end in .parquet or .csv": [path, "-o", path],
        "a directory that exists": [path, "-o", tmp_path / "no" / "out.csv"],
        "no file has this name": [tmp_path / "none.pcap", "-o", output],
        "a field must be one of": [path, "-o", output, "--fields", "sni"],
    }
    for message, arguments in cases.items():
        assert run("flows", *arguments) == 2
        assert message in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "tensorflow_ext._src.numpy_side.arrow_export", raising=False)
    assert run("flows", path, "-o", output) == 2
    assert "tensorflow-ext[arrow]" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [path]


def test_a_terminal_gets_a_progress_bar(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run("packets", written(tmp_path, FRAMES), "-o", tmp_path / "out.csv") == 0
    assert "out.csv: 3 packets" in capsys.readouterr().err
