import re
import runpy

from helpers import ROOT


def test_the_ranker_learns_from_whole_queries(tmp_path, capsys):
    runpy.run_path(str(ROOT / "examples" / "ranker.py"))["main"](tmp_path)
    output = capsys.readouterr().out
    untrained, *_, trained = map(float, re.findall(r"NDCG@10 ([\d.]+)", output))
    assert untrained < 0.7 < 0.9 < trained
    *epochs, tested = map(int, re.findall(r"(\d+) queries", output))
    assert epochs == [600 - tested] * 3
