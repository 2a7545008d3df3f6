"""The wheel's build hook: compiles with Bazel and pins the TensorFlow that it compiled for."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Hatchling loads this file by path, so its folder is not importable yet.
sys.path.insert(0, str(Path(__file__).parent))

from tfe_build import licences, tensorflows, tools
from tfe_build.bazel import Bazel


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except tools.BuildError as error:
        raise SystemExit(f"\ntensorflow-ext: {error}\n") from None


class BazelBuildHook(BuildHookInterface):  # type: ignore[type-arg]
    """Adds the shared libraries to a wheel, or to the checkout for an editable install."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Builds before Hatchling collects files."""
        self._scratch = tempfile.TemporaryDirectory(prefix="tensorflow-ext-")
        scratch = Path(self._scratch.name)
        editable = version == "editable"
        with _without_traceback():
            bazel = Bazel(scratch=scratch)
            libraries = bazel.build_libraries(
                tools.ROOT / "tensorflow_ext" if editable else scratch
            )
        # Narrows the range in pyproject.toml to the releases that this wheel holds.
        build_data["dependencies"].append(tensorflows.requirement(tensorflows.wanted()))
        build_data["pure_python"] = False
        build_data["infer_tag"] = True
        if not editable:
            for library in libraries:
                build_data["force_include"][str(library)] = f"tensorflow_ext/{library.name}"
            for file, name in licences.notices(bazel.variables):
                build_data["force_include"][str(file)] = f"tensorflow_ext/licences/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Removes Bazel's output tree."""
        self._scratch.cleanup()
