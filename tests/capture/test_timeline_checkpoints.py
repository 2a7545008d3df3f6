"""Checkpoints of open flows and calls that a released version wrote. Never write them again."""

import shutil

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import FIXTURES
from traffic_builders import rows

SOURCES = {
    "flows": lambda path: tfe.FlowDataset(path, idle_timeout=0.1, first_packets=2, first_bytes=8),
    "chunks": lambda path: tfe.RtpAudioDataset(path, chunk_ms=30, reorder_ms=150),
}


@pytest.mark.parametrize(("name", "remaining"), [("flows", 9), ("chunks", 10)])
def test_a_version_1_checkpoint_resumes_behind_its_first_element(name, remaining, tmp_path):
    folder = shutil.copytree(FIXTURES / "timeline_version1", tmp_path / "copy")
    path = folder / "traffic.pcap"
    expected = rows(SOURCES[name](path))[1:]
    # What came before has to be in the checkpoint.
    content = path.read_bytes()
    path.write_bytes(content[:256] + bytes(700) + content[956:])
    iterator = iter(SOURCES[name](path))
    tf.train.Checkpoint(iterator=iterator).read(str(folder / name)).assert_consumed()
    found = [tf.nest.map_structure(np.asarray, element) for element in iterator]
    assert len(found) == remaining
    np.testing.assert_equal(found, expected)
