"""Runs clang-tidy on several files at once, and remembers which have passed."""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tfe_build import tools
from tfe_build.bazel import Bazel

_OWN_INCLUDE = re.compile(rb'^#include "(.+)"', re.MULTILINE)


def sources_of(file: Path) -> dict[Path, bytes]:
    """Returns the content of a file, and of each of our headers that it reaches."""
    found: dict[Path, bytes] = {}
    waiting = [file]
    while waiting:
        path = waiting.pop()
        if path not in found and path.exists():
            found[path] = path.read_bytes()
            waiting += [tools.ROOT / name.decode() for name in _OWN_INCLUDE.findall(found[path])]
    return found


def main(files: list[str]) -> int:
    """Returns 1 if clang-tidy objects to any file."""
    flags = ["-std=c++17", f"-I{tools.ROOT}"]
    for name, value in Bazel(tests=True).variables.items():
        if name.endswith("_PREFIX"):
            flags += ["-isystem", f"{value}/include"]
    rules = subprocess.check_output(["clang-tidy", "--version"])
    rules += (tools.ROOT / ".clang-tidy").read_bytes()
    passed = tools.cache_dir() / "tidy"
    passed.mkdir(parents=True, exist_ok=True)

    def check(file: str) -> bool:
        sources = b"\0".join(sources_of(Path(file)).values())
        mark = passed / hashlib.sha256(rules + sources).hexdigest()
        if sources and mark.exists():
            return True
        command = ["clang-tidy", "--quiet", file, "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout, result.stderr, file=sys.stderr)
            return False
        mark.touch()
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(check, files))) else 1
