"""Past a limit the refusal is quick and clear. The cases are in oversized.py."""

import json
import re
import subprocess
import sys

import pytest

import oversized

# Of processor time, so a busy machine does not matter. Unpacking a bomb would take far more.
SECONDS = 12


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    command = [sys.executable, oversized.__file__]
    folder = tmp_path_factory.mktemp("oversized")
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, timeout=900)
    return {name: rest for name, *rest in map(json.loads, result.stdout.splitlines())}


@pytest.mark.parametrize("name", oversized.CASES)
def test_under_a_cap_on_memory_and_time(outcomes, name):
    assert name in outcomes, "the process died at this case or before it"
    outcome, seconds = outcomes[name]
    assert re.search(oversized.CASES[name][1], outcome), outcome
    assert seconds < SECONDS
