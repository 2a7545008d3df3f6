"""`to_torch()`. PyTorch runs in a process of its own, since its workers fork."""

import json

import ml_dtypes
import numpy as np
import pytest

import tensorflow_ext as tfe
from helpers import ROOT, python

COUNT = 101
SCRIPT = """
import json, sys
import torch
import tensorflow_ext as tfe
from torch.utils.data import DataLoader

def passes(dataset, *loaders):
    loaders = [DataLoader(dataset, batch_size=None, **options) for options in loaders]
    return [[i for batch in loader for i in batch["i"].tolist()] for loader in loaders]

def records(**options):
    return tfe.numpy.RecordDataset("records", 8, keys=["i"], shuffle=True, **options)

two = {"num_workers": 2}
persistent = DataLoader(records().to_torch(), batch_size=None, persistent_workers=True, **two)
plain = records()
columns = {"ids": tfe.columns.Ids(0, 4), "keys": tfe.columns.Keys(0), "text": tfe.columns.Text(0)}
table = tfe.numpy.TableDataset("table", columns, 2, delimiter=";").to_torch()
[batch] = DataLoader(table, batch_size=None, num_workers=1)
[[half]] = [r["half"] for r in tfe.numpy.RecordDataset("records", 1, shard=(3, 999)).to_torch()]
print(json.dumps({
    "plain": [[int(i) for batch in plain for i in batch["i"]] for _ in range(4)],
    "changing": passes(records().to_torch(), two, {"num_workers": 3}, {}, two),
    "persistent": [[i for b in persistent for i in b["i"].tolist()] for _ in range(2)],
    "spawned": passes(records(shard=(1, 2)).to_torch(), two | {"multiprocessing_context": "spawn"}),
    "length": len(records().to_torch()),
    "table": [
        str(batch["ids"].layout), batch["ids"].to_dense().tolist(),
        batch["keys"][0].values.tolist(), batch["keys"][1].row_splits.tolist(),
        batch["text"][0].decode(), str(half.dtype), float(half),
    ],
    "tensorflow": "tensorflow" in sys.modules,
}))
"""


def dealt(order, workers):
    """The order in which a DataLoader takes batches of 8 from its workers."""
    shares = [order[worker::workers] for worker in range(workers)]
    return [i for at in range(0, COUNT, 8) for share in shares for i in share[at : at + 8]]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("torch")
    samples = ({"i": i, "half": np.array(i / 2, ml_dtypes.bfloat16)} for i in range(COUNT))
    tfe.write_records(folder / "records", samples)
    (folder / "table").write_text("1,3\n2\n")
    return json.loads(python(SCRIPT, cwd=folder).stdout)


def test_each_pass_is_the_next_epoch_however_many_workers_it_has(found):
    assert len({tuple(order) for order in found["plain"]}) == 4
    assert found["changing"] == list(map(dealt, found["plain"], [2, 3, 1, 2]))
    assert found["persistent"] == [dealt(order, 2) for order in found["plain"][:2]]


def test_workers_split_a_shard(found):
    assert found["spawned"] == [dealt(found["plain"][0][1::2], 2)]


def test_every_kind_of_output_becomes_tensors(found):
    sparse = ["torch.sparse_csr", [[0, 1, 0, 3], [0, 0, 2, 0]]]
    assert found["table"] == [*sparse, [1, 3, 2], [0, 2, 3], "1,3", "torch.bfloat16", 1.5]
    assert (found["length"], found["tensorflow"]) == (13, False)


@pytest.mark.parametrize("name", ["train_torch", "train_jax"])
def test_an_example_learns_without_tensorflow(name):
    code = "import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')\n"
    code += "assert 'tensorflow' not in sys.modules"
    *epochs, last = python(code, ROOT / "examples" / f"{name}.py").stdout.splitlines()
    assert epochs
    assert all("2000 records, 2000 distinct" in line for line in epochs)
    assert float(last.removeprefix("accuracy: ").removesuffix("%")) > 90


def test_without_pytorch_the_error_says_what_to_install(tmp_path):
    tfe.write_records(tmp_path, [{"i": 1}])
    code = "import sys; sys.modules['torch'] = None; import tensorflow_ext as tfe\n"
    code += "tfe.numpy.RecordDataset(sys.argv[1]).to_torch()"
    assert "pip install torch" in python(code, tmp_path, check=False).stderr
