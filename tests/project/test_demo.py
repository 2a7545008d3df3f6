import pytest

import capture_builders
from examples import demo


@pytest.mark.parametrize("name", demo.TASKS)
def test_the_model_learns(tmp_path, name):
    assert demo.run(demo.TASKS[name], tmp_path)[1] > 0.9


@pytest.mark.parametrize("name", demo.TASKS)
def test_shuffled_labels_give_chance(tmp_path, name):
    accuracy = demo.run(demo.TASKS[name], tmp_path, shuffle_labels=True)[1]
    assert accuracy == pytest.approx(1 / demo.CLASSES, abs=0.05)


def test_a_capture_of_the_user(tmp_path, capsys):
    path = tmp_path / "mine.pcap"
    path.write_bytes(capture_builders.pcap(capture_builders.payloads(5)))
    assert demo.read_own_capture(str(path)) == 0
    assert "5 packets" in capsys.readouterr().out
    path.write_bytes(path.read_bytes()[:-1])
    assert demo.read_own_capture(str(path)) == 1
    assert "packet 5 at byte" in capsys.readouterr().out
    assert demo.read_own_capture(str(tmp_path / "absent")) == 2
