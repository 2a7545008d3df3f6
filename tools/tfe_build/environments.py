"""Cached virtual environments, each with one TensorFlow release and what the tests need."""

from __future__ import annotations

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

from tfe_build import tools

CUDA_SUFFIX = "-cuda"
_NOT_FOR_TESTS = re.compile(r"#|$|tensorflow|clang-|mypy|ruff|types-")


@dataclass(frozen=True)
class Environment:
    """A virtual environment of this interpreter."""

    folder: Path

    @classmethod
    def prepare(cls, name: str) -> Environment:
        """Returns the environment for a minor release: "2.21", or "2.21-cuda" for that build."""
        minor = name.removesuffix(CUDA_SUFFIX)
        cpu_only = minor == name and platform.machine() == "x86_64"
        lines = (tools.ROOT / "requirements-dev.txt").read_text().splitlines()
        requirements = [f"{'tensorflow-cpu' if cpu_only else 'tensorflow'}=={minor}.*"]
        requirements += [line for line in lines if not _NOT_FOR_TESTS.match(line)]
        environment = cls.holding(f"tensorflow-{name}", requirements)
        torch = ("-r", tools.ROOT / "requirements-torch.txt")
        environment.run(environment.python, "-m", "pip", "install", "-q", "--no-compile", *torch)
        return environment

    @classmethod
    def holding(cls, name: str, requirements: list[str]) -> Environment:
        """Returns the environment `name`, after installing `requirements` if they are new."""
        python = f"python{sysconfig.get_python_version()}"
        environment = cls(tools.cache_dir() / "environments" / python / name)
        installed, wanted = environment.folder / "installed.txt", "\n".join(requirements)
        if not installed.exists() or installed.read_text() != wanted:
            print(f"Installing {name} into {environment.folder}", file=sys.stderr)
            venv.create(environment.folder, symlinks=True, with_pip=True)
            environment.install(*requirements)
            installed.write_text(wanted)
        return environment

    @property
    def python(self) -> Path:
        """The interpreter."""
        return self.folder / "bin" / "python"

    @property
    def site_packages(self) -> Path:
        """Where packages are installed."""
        return Path(sysconfig.get_path("platlib", "posix_prefix", {"platbase": str(self.folder)}))

    def install(self, *arguments: str) -> None:
        """Runs `pip install`, or uv's far quicker one if that works."""
        uv = shutil.which("uv")
        if uv is None or not self.succeeds(uv, "pip", "install", "-q", *arguments):
            self.run(self.python, "-m", "pip", "install", "-q", "--no-compile", *arguments)

    def succeeds(self, *command: str | Path, cwd: Path | None = None) -> bool:
        """Runs a command with this environment active, and nothing else on Python's path."""
        unwanted = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
        variables = {name: value for name, value in os.environ.items() if name not in unwanted}
        variables["VIRTUAL_ENV"] = str(self.folder)
        variables["PATH"] = f"{self.python.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
        return subprocess.run(command, cwd=cwd, env=variables, check=False).returncode == 0

    def run(self, *command: str | Path, cwd: Path | None = None) -> None:
        """Like `succeeds`, but raises on failure."""
        if not self.succeeds(*command, cwd=cwd):
            raise tools.BuildError(f"This command failed: {shlex.join(map(str, command))}")
