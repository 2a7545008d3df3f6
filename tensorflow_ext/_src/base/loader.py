"""Loads the compiled libraries, or explains why it cannot."""

from __future__ import annotations

import functools
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from tensorflow_ext._src.remote import client

_PACKAGE = Path(__file__).parents[2]
_PREFIX = "_ops_tf"
_REBUILD = "pip install --no-build-isolation --no-deps --force-reinstall ."


def _not_built() -> ImportError:
    return ImportError(
        f"tensorflow_ext was imported from {_PACKAGE}, which holds no compiled library for this"
        " Python. If that is a source checkout, run `./dev build` there, or start Python in"
        " another directory so that it finds the installed package."
    )


def load_native() -> ModuleType:
    """Returns the pybind11 module, which needs no TensorFlow."""
    try:
        return importlib.import_module("tensorflow_ext._native")
    except ModuleNotFoundError:
        raise _not_built() from None


def _tensorflow_distribution() -> str:
    import importlib.metadata

    try:
        importlib.metadata.version("tensorflow-cpu")
    except importlib.metadata.PackageNotFoundError:
        return "tensorflow"
    return "tensorflow-cpu"


def _mismatch(problem: str, minors: list[str]) -> ImportError:
    return ImportError(
        f"{problem}. This installation of tensorflow-ext supports TensorFlow {', '.join(minors)},"
        " as released on PyPI. Run\n"
        f"    {sys.executable} -m pip install --force-reinstall"
        f" '{_tensorflow_distribution()}=={minors[-1]}.*'\n"
        "or compile it for your TensorFlow, in a checkout of tensorflow-ext:\n"
        f"    {sys.executable} -m pip install hatchling pybind11\n"
        f"    {sys.executable} -m {_REBUILD}"
    )


@functools.cache
def ops() -> Any:
    """Returns the generated wrappers of the ops, loading them the first time."""
    # TensorFlow's C++ ABI changes with each minor release, so only an exact match is tried.
    libraries = {path.stem.removeprefix(_PREFIX): path for path in _PACKAGE.glob(f"{_PREFIX}*.so")}
    if not libraries:
        raise _not_built()
    minors = sorted(libraries, key=lambda minor: [int(part) for part in minor.split(".")])
    import tensorflow as tf

    from tensorflow_ext._src.tfdata import hooks

    library = libraries.get(".".join(tf.__version__.split(".")[:2]))
    if library is None:
        raise _mismatch(f"Found TensorFlow {tf.__version__}", minors)
    try:
        wrappers = tf.load_op_library(str(library))
    except tf.errors.NotFoundError as error:
        if "symbol" not in error.message and "version `tensorflow" not in error.message:
            raise
    else:
        hooks.install(library)
        client.install_in_ops(library)
        return wrappers
    # Outside the handler, so that the linker's message is not chained to ours.
    raise _mismatch(f"Found TensorFlow {tf.__version__}, but a build with another C++ ABI", minors)


def load_ops() -> None:
    """Registers the ops with TensorFlow now.

    Only a process that never calls one needs this: one that loads a SavedModel, or runs a
    tf.data service worker.
    """
    ops()
