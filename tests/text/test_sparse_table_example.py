import re
import runpy

from helpers import ROOT


def test_the_model_learns_and_the_last_batch_keeps_its_empty_row(capsys):
    runpy.run_path(str(ROOT / "examples" / "sparse_table.py"))["main"]([])
    output = capsys.readouterr().out
    assert float(re.findall(r"accuracy: ([\d.]+)", output)[-1]) > 0.9
    assert "The last batch has 128 rows and 128 predictions." in output
