"""The build hook, the wheel and the loader."""

import email
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
import tensorflow as tf

import tensorflow_ext as tfe
from helpers import ORIGINAL_ENVIRONMENT, ROOT, python
from tensorflow_ext._src.base import loader
from tfe_build import fuzz, tensorflows, tidy, tools

MINOR = ".".join(tf.__version__.split(".")[:2])


def run(*command, **options):
    result = subprocess.run(
        command, capture_output=True, text=True, env=ORIGINAL_ENVIRONMENT, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by pip from an sdist. Bazel's cache makes that quick."""
    folder = tmp_path_factory.mktemp("a dist")
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=ROOT)
    (sdist,) = folder.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        assert not [name for name in archive.getnames() if re.search(r"\.so\b|\.venv", name)]
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-build-isolation",
        "--no-deps",
        "--no-cache-dir",
        sdist,
        cwd=folder,
    )
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_runs_outside_the_checkout(wheel, tmp_path):
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", wheel)
    code = """
import tensorflow_ext as tfe
tfe.write_records("data", [{"row": "1:2.5"}])
(batch,) = tfe.RecordDataset("data", 1)
print(tfe.__file__, tfe.trans_csv_kv2dense(batch["row"], 2).numpy())
"""
    output = python(
        code, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    ).stdout
    assert output.strip() == f"{tmp_path}/site/tensorflow_ext/__init__.py [[0.  2.5]]"
    libraries = list((tmp_path / "site" / "tensorflow_ext").glob("*.so"))
    assert len(libraries) == 2
    if tools.find_conda() is not None:
        assert "Intel" in (libraries[0].parent / "licences" / "isa-l" / "LICENSE").read_text()
    for library in libraries:
        dynamic = run("readelf", "-d", library)
        assert set(re.findall(r"PATH.*\[(.*)\]", dynamic)) <= {"$ORIGIN"}
        needed = {name.split(".so")[0] for name in re.findall(r"NEEDED.*\[(.*)\]", dynamic)}
        system = {"libc", "libm", "libpthread", "libgcc_s", "libstdc++", "libz", "libzstd"}
        if tools.find_conda() is None:
            system |= {"liblz4", "liblzma", "libbz2", "libisal"}
        shipped = {path.name.split(".so")[0] for path in library.parent.glob("*.so.*")}
        assert {name for name in needed - system - shipped if "ld-linux" not in name} <= {
            "libtensorflow_framework"
        }


def test_the_wheel_admits_only_the_tensorflow_that_it_holds(wheel):
    from packaging.requirements import Requirement

    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        wanted = map(
            Requirement, email.message_from_bytes(archive.read(name)).get_all("Requires-Dist")
        )
    ranges = [each.specifier for each in wanted if each.name == "tensorflow"]
    minors = [f"2.{n}" for n in range(15, 30)]
    assert [minor for minor in minors if all(f"{minor}.1" in each for each in ranges)] == [MINOR]


def test_the_build_states_what_tensorflow_and_pyproject_state():
    rules = (ROOT / "third_party" / "installed.bzl").read_text() + (ROOT / ".bazelrc").read_text()
    for flag in tf.sysconfig.get_compile_flags():
        assert flag.startswith("-I") or flag.removeprefix("-D").lstrip("-") in rules
    stated = set(
        re.findall(r'"tensorflow(?:-cpu)?(>=[\d.]+,<[\d.]+)', (ROOT / "pyproject.toml").read_text())
    )
    assert stated == {
        tensorflows.requirement(list(tensorflows.SUPPORTED)).removeprefix("tensorflow")
    }


def test_another_tensorflow_gets_an_explanation(monkeypatch):
    monkeypatch.setattr(tf, "__version__", "2.16.2")
    with pytest.raises(
        ImportError, match=rf"(?s)Found TensorFlow 2\.16\.2.*supports .*{MINOR}.*pip install"
    ):
        loader.ops.__wrapped__()


def test_another_abi_never_shows_the_undefined_symbol(monkeypatch, tmp_path):
    source = "extern int changed; int read_it() { return changed; }"
    run(
        "gcc",
        "-shared",
        "-fPIC",
        "-x",
        "c",
        "-",
        "-o",
        tmp_path / f"_ops_tf{MINOR}.so",
        input=source,
    )
    monkeypatch.setattr(loader, "_PACKAGE", tmp_path)
    with pytest.raises(ImportError, match=r"another C\+\+ ABI") as caught:
        loader.ops.__wrapped__()
    assert "symbol" not in str(caught.value)
    assert caught.value.__context__ is None


@pytest.mark.parametrize("name", ["write_records", "load_ops()"])
def test_an_unbuilt_checkout_says_so(tmp_path, name):
    shutil.copytree(
        ROOT / "tensorflow_ext", tmp_path / "tensorflow_ext", ignore=shutil.ignore_patterns("*.so")
    )
    result = python(f"import tensorflow_ext as tfe; tfe.{name}", cwd=tmp_path, check=False)
    assert "run `./dev build`" in result.stderr


def test_every_public_name_resolves():
    assert {"PcapDataset", "numpy", "write_records"} <= set(tfe.__all__) <= set(dir(tfe))
    assert all(getattr(tfe, name).__doc__ for name in tfe.__all__)


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Makes PATH hold only the scripts that a test adds."""
    monkeypatch.setenv("PATH", str(tmp_path))
    for variable in ("MAMBA_EXE", "CONDA_EXE", "TFE_ZSTD_PREFIX"):
        monkeypatch.delenv(variable, raising=False)

    def add(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
        return str(tmp_path / name)

    return add


def test_bazel_on_the_path_is_used_if_it_fits(programs):
    bazel = programs("bazel", "echo bazel 7.4.0")
    programs("bazelisk", "echo could not download >&2; exit 1")
    assert tools.find_bazel().path == bazel
    bazelisk = programs("bazelisk", "echo bazel 7.7.1")
    assert tools.find_bazel().path == bazelisk


def test_bazels_own_package_is_not_taken_for_condas(programs, tmp_path, monkeypatch):
    for folder in ("bin", "lib/jvm"):
        (tmp_path / folder).mkdir(parents=True)
    bazel, real = (programs(f"bin/{name}", "echo bazel 7.4.0") for name in ("bazel", "bazel-real"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert tools.find_bazel() == tools.Program(bazel)
    (tmp_path / "conda-meta").mkdir()
    assert tools.find_bazel().path == real


def test_what_is_missing_comes_from_conda_forge_once(programs, user_cache):
    programs("bazel", "echo bazel 9.0.0")
    programs("conda", f'/bin/mkdir -p "$5"; echo "$@" >> {user_cache}/calls')
    for _ in range(2):
        assert Path(tools.find_bazel().path).is_relative_to(user_cache)
    (call,) = (user_cache / "calls").read_text().splitlines()
    assert call.endswith("-c conda-forge bazel=7.7.1")


def test_without_conda_the_build_stops_with_the_command(programs):
    with pytest.raises(tools.BuildError, match="npm install -g @bazel/bazelisk"):
        tools.find_bazel()
    with pytest.raises(tools.BuildError, match="apt-get install libzstd-dev"):
        tools.find_library(tools.ZSTD, programs("gcc", "exit 1"))


def test_a_lint_result_depends_on_every_header_that_a_file_reaches():
    sources = tidy.sources_of(ROOT / "kernels/core/record/index/index.cc")
    assert {"index.cc", "index.h", "input_stream.h", "decompressor.h"} <= {p.name for p in sources}


def test_a_fuzzers_finding_is_kept_where_the_tests_replay_it(tmp_path, monkeypatch, capsys):
    (fuzzer,) = fuzz.select(["index"])
    monkeypatch.setattr(fuzz, "CORE", tmp_path)
    fuzzer.home.mkdir(parents=True)
    program = fuzzer.home / "program"
    program.write_text("#!/bin/sh\necho '#1234\tDONE   cov: 56 ft: 78'\n")
    program.chmod(0o755)
    assert fuzzer.run(1)
    assert capsys.readouterr().out == "record/read/index_fuzz: ok, 1,234 inputs, 56 edges\n"
    program.write_text(f"#!/bin/sh\necho bad >{fuzzer.home}/failures/crash-1\necho why\nexit 1\n")
    assert not fuzzer.run(1)
    assert (tmp_path / "testing/findings/record/read/index_fuzz/crash-1").read_text() == "bad\n"
    assert "why" in capsys.readouterr().err
