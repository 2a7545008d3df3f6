"""Runs Bazel and collects the shared libraries that the package holds."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tfe_build import tensorflows, tools

# conda-forge has ISA-L only as a shared library.
_ISAL = "libisal.so.2"


class Bazel:
    """Bazel, with every dependency located.

    With a `scratch` folder it works there and leaves no server behind, as a package
    build should. Without one it keeps a server, for quick rebuilds, and the names of functions,
    for profilers.
    """

    def __init__(self, *, scratch: Path | None = None, tests: bool = False) -> None:
        if sys.platform != "linux":
            raise tools.BuildError("tensorflow-ext builds on Linux only.")
        compiler = tools.find_compiler()
        self._program = tools.find_bazel()
        self.variables = {"TFE_PYTHON": sys.executable}
        for library in (tools.ZLIB, tools.JSON):
            self.variables |= tools.find_library(library, compiler)
        self.variables |= tools.find_library(
            tools.ZSTD, compiler, use_system=not tensorflows.is_release_build()
        )
        # conda-forge's are linked statically or copied, so the result needs none of these four.
        static = tensorflows.is_release_build() or tools.find_conda() is not None
        for library in (tools.LZ4, tools.LZMA, tools.BZIP2, tools.ISAL):
            self.variables |= tools.find_library(library, compiler, use_system=not static)
        if tests:
            self.variables["TFE_TENSORFLOW_DIR"] = str(tensorflows.installed()[1])
            self.variables |= tools.find_library(tools.GTEST, compiler)
        self._startup = list(self._program.arguments)
        self._linking = [] if scratch is None else ["--linkopt=-Wl,--strip-all"]
        if scratch is None:
            self._startup += ["--max_idle_secs=900"]
        else:
            self._startup += ["--batch", f"--output_base={scratch / 'output'}"]

    def run(self, verb: str, *arguments: str, capture: bool = False) -> str:
        """Runs one Bazel command, and returns its output if `capture` is set."""
        command = [self._program.path, *self._startup, verb]
        if verb in ("build", "test", "run", "info"):
            command.append(f"--disk_cache={tools.cache_dir() / 'objects'}")
        result = subprocess.run(
            [*command, *arguments],
            cwd=tools.ROOT,
            env=os.environ | self._program.environment | self.variables,
            stdout=subprocess.PIPE if capture else None,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            raise tools.BuildError(f"bazel {verb} failed; its messages are above.")
        return (result.stdout or "").strip()

    def build_libraries(self, package: Path) -> list[Path]:
        """Builds the pybind11 module and the op libraries into the folder `package`."""
        built = []
        outputs = Path(self.run("info", "bazel-bin", capture=True))
        for minor in tensorflows.wanted():
            self.variables["TFE_TENSORFLOW_DIR"] = str(tensorflows.folder_of(minor))
            self.run("build", *self._linking, "//:ops.so", "//python:_native.so")
            built.append(install(outputs / "ops.so", package / f"_ops_tf{minor}.so"))
        module = "_native" + sysconfig.get_config_var("EXT_SUFFIX")
        built.append(install(outputs / "python" / "_native.so", package / module))
        if prefix := self.variables.get("TFE_ISAL_PREFIX"):
            built.append(install(Path(prefix, "lib", _ISAL), package / _ISAL))
        return built


def install(source: Path, target: Path) -> Path:
    """Copies a program or library out of Bazel's output tree."""
    # A new inode: writing into a library that a process has loaded would crash it.
    target.unlink(missing_ok=True)
    shutil.copyfile(source, target)
    target.chmod(0o755)
    return target
