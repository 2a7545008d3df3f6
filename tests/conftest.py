import os
import subprocess
from pathlib import Path

# Loaded after TensorFlow 2.20 or 2.21, its OpenSSL would bind to their BoringSSL and crash.
import pylibsrtp  # noqa: F401
import pytest

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import tensorflow as tf

# Two replicas for MirroredStrategy, and more threads than most test machines have cores.
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
tf.config.threading.set_intra_op_parallelism_threads(4)

from source_table import KINDS, Source  # noqa: E402  TensorFlow must be configured first.

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"


@pytest.fixture
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("the corpus of public files is not beside the checkout")
    return CORPUS


@pytest.fixture(params=KINDS)
def source(request, tmp_path):
    return Source(KINDS[request.param], tmp_path / "data")


@pytest.fixture(scope="session")
def two_replicas():
    """One for the process: TensorFlow gives the collectives of every strategy the same keys."""
    return tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])


@pytest.fixture(scope="session")
def loopback_only(tmp_path_factory):
    """The environment for a process whose servers must not be reachable from other machines."""
    library = tmp_path_factory.mktemp("preload") / "loopback_only.so"
    code = Path(__file__).parent / "support" / "loopback_only.cc"
    subprocess.run(["g++", "-shared", "-fPIC", code, "-o", library, "-ldl"], check=True)
    return os.environ | {"LD_PRELOAD": str(library), "no_grpc_proxy": "127.0.0.1"}


@pytest.fixture(autouse=True)
def user_cache(tmp_path_factory, monkeypatch):
    """Keeps indexes out of the real cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder
