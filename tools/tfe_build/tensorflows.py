"""Chooses the TensorFlow releases to compile against."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import os
import sys
from pathlib import Path

from tfe_build.environments import Environment
from tfe_build.tools import BuildError

# Consecutive, so that any run of them is a version range. pyproject.toml repeats the ends.
SUPPORTED = ("2.20", "2.21", "2.22")


def installed() -> tuple[str, Path]:
    """Returns the minor release and the folder of this interpreter's TensorFlow."""
    remedy = f"{sys.executable} -m pip install '{requirement(list(SUPPORTED))}'"
    spec = importlib.util.find_spec("tensorflow")
    if spec is None or spec.origin is None:
        raise BuildError(f"The build needs TensorFlow's headers. Run:\n    {remedy}")
    folder = Path(spec.origin).parent
    for distribution in importlib.metadata.distributions(path=[str(folder.parent)]):
        name = distribution.name.lower().replace("_", "-")
        if name in ("tensorflow", "tensorflow-cpu", "tensorflow-aarch64"):
            minor = ".".join(distribution.version.split(".")[:2])
            if minor in SUPPORTED:
                return minor, folder
            raise BuildError(
                f"Found TensorFlow {distribution.version}, but the source supports"
                f" {', '.join(SUPPORTED)}. Run:\n    {remedy}"
            )
    raise BuildError(f"The TensorFlow in {folder} is not a released wheel. Run:\n    {remedy}")


def is_release_build() -> bool:
    """Whether the wheel is to hold every supported release and link zstd statically."""
    return os.environ.get("TFE_RELEASE_BUILD") == "1"


def wanted() -> list[str]:
    """Returns the minor releases that this build holds an op library for."""
    return list(SUPPORTED) if is_release_build() else [installed()[0]]


def requirement(minors: list[str]) -> str:
    """Returns the pip requirement that admits exactly `minors`."""
    major, last = minors[-1].split(".")
    return f"tensorflow>={minors[0]},<{major}.{int(last) + 1}"


def folder_of(minor: str) -> Path:
    """Returns a `tensorflow` package of that release, downloading it if need be."""
    installed_minor, folder = installed()
    if minor == installed_minor:
        return folder
    return Environment.prepare(minor).site_packages / "tensorflow"
