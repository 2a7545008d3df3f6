"""What `./dev` calls: `build`, `bazel ARGUMENT...`, `buildifier ARGUMENT...` or `tidy FILE...`."""

from __future__ import annotations

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tfe_build import tensorflows, tools
from tfe_build.bazel import Bazel


def _tidy(files: list[str]) -> int:
    flags = ["-std=c++17", f"-I{tools.ROOT}"]
    for name, value in Bazel(tests=True).variables.items():
        if name.endswith("_PREFIX"):
            flags += ["-isystem", f"{value}/include"]

    def check(file: str) -> bool:
        command = ["clang-tidy", "--quiet", file, "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout, result.stderr, file=sys.stderr)
        return result.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(check, files))) else 1


def main(command: str, *arguments: str) -> int:
    """Runs one command and returns its exit status."""
    if command == "buildifier":
        return subprocess.run([tools.find_buildifier(), *arguments], check=False).returncode
    if command == "tidy":
        return _tidy(list(arguments))
    if command == "libpcap":
        print(tools.find_libpcap())
    elif command == "build":
        Bazel().build_libraries(tools.ROOT / "tensorflow_ext")
    else:
        bazel = Bazel(tests=True)
        bazel.variables["TFE_TENSORFLOW_DIR"] = str(tensorflows.installed()[1])
        bazel.run(*arguments)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except tools.BuildError as error:
        sys.exit(str(error))
