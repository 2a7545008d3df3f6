"""Graphs that release 6c2a347 saved still load, and give what they gave."""

import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from release_ops import described
from release_values import RELEASE, copy_of_data, plain, stored

OPS = stored("ops")
CALLS = stored("saved_model")


@pytest.mark.parametrize("name", OPS)
def test_an_op_takes_every_node_that_it_took(name):
    old, new = OPS[name], described(name)
    for part in ("inputs", "outputs", "stateful"):
        assert new[part] == old[part]
    for key, was in old["attrs"].items():
        assert key in new["attrs"]
        now = new["attrs"][key]
        assert now["type"] == was["type"], key
        # A SavedModel leaves out an attribute that has its default.
        if "default" in was:
            assert now.get("default") == was["default"], key
        if "minimum" in now:
            assert "minimum" in was, key
            assert now["minimum"] <= was["minimum"], key
        if "allowed" in now:
            assert "allowed" in was, key
            assert set(now["allowed"]) >= set(was["allowed"]), key
    for key in new["attrs"].keys() - old["attrs"].keys():
        assert "default" in new["attrs"][key], key


@pytest.fixture(scope="module")
def model():
    tfe.load_ops()
    return tf.saved_model.load(str(RELEASE / "saved_model"))


@pytest.mark.parametrize("name", CALLS)
def test_a_saved_function_gives_what_it_gave(name, model, tmp_path, monkeypatch):
    monkeypatch.chdir(copy_of_data(tmp_path))
    strings = tf.constant([text.encode("latin-1") for text in CALLS[name]["input"]], tf.string)
    assert plain(getattr(model, name)(strings)) == CALLS[name]["output"]


def test_the_saved_model_holds_every_op():
    graph = (RELEASE / "saved_model" / "saved_model.pb").read_bytes()
    assert [name for name in OPS if name.encode() not in graph] == []
