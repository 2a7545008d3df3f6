"""What `./dev` calls: `python -m tfe_build COMMAND ARGUMENT...`."""

from __future__ import annotations

import subprocess
import sys

from tfe_build import fuzz, reference, release, tidy, tools
from tfe_build.bazel import Bazel

_PROGRAMS = {"docs": reference.main, "fuzz": fuzz.main, "tidy": tidy.main, "wheel": release.main}


def main(command: str, *arguments: str) -> int:
    """Runs one command and returns its exit status."""
    if command in _PROGRAMS:
        return _PROGRAMS[command](list(arguments))
    if command == "buildifier":
        return subprocess.call([tools.find_buildifier(), *arguments])
    if command == "libpcap":
        print(tools.find_libpcap())
    elif command == "build":
        Bazel().build_libraries(tools.ROOT / "tensorflow_ext")
    else:
        Bazel(tests=True).run(*arguments)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except tools.BuildError as error:
        sys.exit(str(error))
