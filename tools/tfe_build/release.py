"""`./dev wheel`: builds one wheel for every supported TensorFlow, and tests it on each."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tfe_build import tensorflows, tools
from tfe_build.environments import CUDA_SUFFIX, Environment

DIST = tools.ROOT / "dist"
# What the tests read. The package is not among them, so only the installed one can be imported.
_TEST_FILES = ("README.md", "benchmarks", "docs", "examples", "pyproject.toml", "tests", "tools")
_TWO_PROCESSES = ("--numprocesses=2", "--dist=loadfile")
_NOT_PACKAGING = ("--ignore=tests/project/test_packaging.py",)
_SAY_VERSIONS = """
import tensorflow as tf, tensorflow_ext as tfe
tfe.load_ops()
print("TensorFlow", tf.__version__, "CUDA" if tf.test.is_built_with_cuda() else "CPU", tfe.__file__)
"""


def _build() -> None:
    for old in DIST.glob("tensorflow_ext-*"):
        old.unlink()
    command = [sys.executable, "-m", "hatchling", "build", "-d", str(DIST)]
    if subprocess.call(command, cwd=tools.ROOT, env=os.environ | {"TFE_RELEASE_BUILD": "1"}) != 0:
        raise tools.BuildError("The wheel could not be built; the messages are above.")
    _tag(_the_wheel())


def _tag(wheel: Path) -> None:
    """Replaces the wheel by one with the oldest manylinux tag that its symbols allow."""
    auditor = Environment.holding("auditwheel", ["auditwheel>=6.3", "patchelf"])
    # TensorFlow has loaded its own library by the time it loads ours.
    external = ("--exclude", "libtensorflow_framework.so.2")
    auditor.run(auditor.python, "-m", "auditwheel", "repair", *external, "-w", DIST, wheel)
    wheel.unlink()


def _the_wheel() -> Path:
    wheels = list(DIST.glob("tensorflow_ext-*.whl"))
    if len(wheels) != 1:
        raise tools.BuildError(f"{DIST} holds {len(wheels)} wheels; run ./dev wheel to build one.")
    return wheels[0]


def _passes(wheel: Path, name: str, selection: list[str]) -> bool:
    environment = Environment.prepare(name)
    pip = (environment.python, "-m", "pip")
    environment.run(*pip, "install", "-q", "--no-deps", "--force-reinstall", wheel, cwd=DIST)
    with tempfile.TemporaryDirectory(prefix="tensorflow-ext-") as scratch:
        copy = Path(scratch, "checkout")
        copy.mkdir()
        for source in (tools.ROOT / file for file in _TEST_FILES):
            (shutil.copytree if source.is_dir() else shutil.copy)(source, copy / source.name)
        Path(scratch, "shared").symlink_to(tools.ROOT.parent / "shared")
        # test_packaging.py builds wheels of its own from the checkout.
        pytest = ("-m", "pytest", *_NOT_PACKAGING, *_TWO_PROCESSES, *selection)
        return all(
            environment.succeeds(environment.python, *arguments, cwd=copy)
            for arguments in (("-c", _SAY_VERSIONS), pytest)
        )


def main(arguments: list[str]) -> int:
    """Returns 1 if the tests fail on any TensorFlow."""
    builds = [minor + suffix for suffix in ("", CUDA_SUFFIX) for minor in tensorflows.SUPPORTED]
    parser = argparse.ArgumentParser(prog="./dev wheel", description=__doc__)
    parser.add_argument("--no-build", action="store_true", help="test the wheel in dist/")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--no-test", action="store_true", help="only build")
    where.add_argument("--on", action="append", choices=builds, help="default: each CPU build")
    parser.add_argument("pytest", nargs="*", metavar="-- ARG", help="arguments for pytest")
    options = parser.parse_args(arguments)
    if not options.no_build:
        _build()
    wheel = _the_wheel()
    names = [] if options.no_test else options.on or tensorflows.SUPPORTED
    passed = {name: _passes(wheel, name, options.pytest) for name in names}
    print(wheel)
    for name, success in passed.items():
        print(f"TensorFlow {name}: {'passed' if success else 'FAILED'}")
    return 0 if all(passed.values()) else 1
