"""The benchmark program's own logic. No assertion here depends on a clock."""

import os
from xml.etree import ElementTree

import numpy as np
import pytest

from benchmarks import __main__ as program
from benchmarks import machine, report, timing
from benchmarks.results import Results, Row, Table, measure
from benchmarks.timing import Comparison, Contestant, Limit, Seconds


def taking(*seconds):
    times = iter(seconds)
    return Contestant(lambda: Seconds(next(times)), 12)


def test_a_row_holds_medians_without_the_warm_up():
    limit = Limit("read()", taking(9, 1, 1, 1))
    comparison = Comparison("a", "MB/s", taking(99, 1, 2, 6), "b", taking(1, 12, 8, 8), 5, limit)
    row = measure(comparison, runs=3, quick=True)
    assert report.cells(row) == [
        *("a", "MB/s", "", "6.00", "b", "1.50"),
        *("4.00x", "5x MISSED", "50.0% of read()", ""),
    ]


def test_the_one_thread_rate_is_measured_on_one_thread():
    before = os.sched_getaffinity(0)
    side = Contestant(lambda: Seconds(1 / len(os.sched_getaffinity(0))), 1)
    row = measure(Comparison("a", "", side, "b", side), runs=1, quick=False)
    assert (row.one_thread_rate, row.rate) == (1, pytest.approx(len(before)))
    assert os.sched_getaffinity(0) == before


def test_memory_that_grows_is_reported():
    if machine.peak_memory(list) is None:
        pytest.skip("this system cannot reset the peak of the resident set")
    large, small = (Contestant(lambda n=n: np.ones(n, np.uint8), 1) for n in (10**8, 10**6))
    row = measure(Comparison("a", "", large, "b", small, extra_memory=50), runs=1, quick=False)
    assert row.memory == pytest.approx(100, abs=15)
    assert report.cells(row)[-1].endswith("GROWS")
    row = measure(Comparison("a", "", large, "b", small, most_memory=50), runs=1, quick=False)
    assert report.cells(row)[-1].endswith("of 50, TOO MUCH")


def test_results_survive_json_and_reach_the_page(tmp_path):
    table = Table("Packets", "About them.", [Row("a", "MB/s", 1, "peer", 1, 3)])
    table.put(Row("a", "MB/s", 8, "peer", 2, 3))
    results = Results("a machine", 5, 1.0, {"packets": table})
    results.save(tmp_path / "speed.json")
    assert Results.load(tmp_path / "speed.json") == results
    page = tmp_path / "speed.md"
    page.write_text(f"method\n{report.BEGIN}\nstale\n{report.END}\nlimits\n")
    report.publish(results, tmp_path)
    text = page.read_text()
    assert (text[:7], text[-7:], "stale" in text) == ("method\n", "limits\n", False)
    assert text.count("| a |") == text.count("| 4.00x | 3x met |") == 1
    assert "4.0x peer" in "".join(ElementTree.parse(tmp_path / "speed.svg").getroot().itertext())


def test_subjects_are_found_and_rows_selected(monkeypatch):
    subjects = program.find_subjects()
    assert (subjects[0], subjects[-1], "timing" in subjects) == ("packets", "scaling", False)
    assert timing.wanted("anything")
    monkeypatch.setattr(timing, "selection", ["SHUFFLED"])
    assert timing.wanted("stored", "small records: shuffled")
    assert not timing.wanted("stored")
