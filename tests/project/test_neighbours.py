"""The package loads beside libraries that bring their own zstd, protobuf, absl or libpcap."""

import pytest

from helpers import python

OURS = """
import tensorflow_ext as tfe
tfe.write_records("records", [{"row": "1:2.5"}])
tfe.load_ops()
"""
THEIRS = """
import pyarrow, pyarrow.csv, pyarrow.parquet
from scapy.all import IP, UDP, Ether, wrpcap
"""
USE_ALL = """
pyarrow.parquet.write_table(pyarrow.table({"x": [1, 2]}), "table.parquet", compression="zstd")
with pyarrow.CompressedOutputStream("table.csv.zst", "zstd") as file:
    pyarrow.csv.write_csv(pyarrow.parquet.read_table("table.parquet"), file)
(table,) = tfe.TableDataset("table.csv.zst", {"x": tfe.columns.Number("x")}, 2)

link = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
wrpcap("one.pcap", [link / IP(src="192.0.2.1", dst="192.0.2.2") / UDP(dport=7)])
(packet,) = tfe.PcapDataset("one.pcap", fields=["dst_port"])

(records,) = tfe.RecordDataset("records", 1)
row = tfe.trans_csv_kv2dense(records["row"], 2)
print(table["x"].numpy().tolist(), int(packet["dst_port"]), row.numpy().tolist())
"""


@pytest.mark.parametrize("imports", [OURS + THEIRS, THEIRS + OURS], ids=["first", "last"])
def test_beside_pyarrow_and_scapy(imports, tmp_path):
    code = "import os, sys; os.chdir(sys.argv[1])" + imports + USE_ALL
    assert python(code, tmp_path).stdout.strip() == "[1.0, 2.0] 7 [[0.0, 2.5]]"
