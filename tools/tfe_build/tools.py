"""Finds Bazel and the C libraries, and takes what is missing from conda-forge."""

from __future__ import annotations

import ctypes.util
import fcntl
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BAZEL_VERSION = (ROOT / ".bazelversion").read_text().strip()


class BuildError(Exception):
    """The build cannot go on. The message says what to run."""


@dataclass(frozen=True)
class Library:
    """A C or C++ library that WORKSPACE declares under `name`."""

    name: str
    header: str
    link_flag: str
    conda: tuple[str, ...]
    debian: str


ZLIB = Library("zlib", "zlib.h", "-lz", ("zlib",), "zlib1g-dev")
ISAL = Library("isal", "isa-l/igzip_lib.h", "-lisal", ("isa-l",), "libisal-dev")
ZSTD = Library("zstd", "zstd.h", "-lzstd", ("zstd", "zstd-static"), "libzstd-dev")
LZ4 = Library("lz4", "lz4frame.h", "-llz4", ("lz4-c", "lz4-c-static"), "liblz4-dev")
LZMA = Library("lzma", "lzma.h", "-llzma", ("liblzma-devel", "liblzma-static"), "liblzma-dev")
BZIP2 = Library("bzip2", "bzlib.h", "-lbz2", ("bzip2",), "libbz2-dev")
JSON = Library("json", "nlohmann/json.hpp", "-lm", ("nlohmann_json",), "nlohmann-json3-dev")
GTEST = Library("gtest", "gtest/gtest.h", "-lgtest", ("gtest",), "libgtest-dev")


@dataclass(frozen=True)
class Program:
    """An executable, and the first arguments and variables that it needs."""

    path: str
    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)


def cache_dir() -> Path:
    """The folder for downloaded tools and compiled objects."""
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base) / "tensorflow-ext" / "build"


def find_conda() -> str | None:
    """Returns micromamba, mamba or conda, if there is one."""
    names = ("micromamba", os.environ.get("MAMBA_EXE"), "mamba", "conda")
    found = (shutil.which(name) for name in (*names, os.environ.get("CONDA_EXE")) if name)
    return next(filter(None, found), None)


def from_conda_forge(name: str, packages: tuple[str, ...], alternative: str) -> Path:
    """Returns a cached prefix that holds `packages`, creating it on first use."""
    prefix = cache_dir() / name
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    conda = find_conda()
    if conda is None:
        raise BuildError(
            f"The build needs {name}, and found neither it nor micromamba or conda to fetch it."
            f"\nInstall it, then build again:\n    {alternative}"
        )
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if complete.exists():
            return prefix
        shutil.rmtree(prefix, ignore_errors=True)
        command = [conda, "create", "-y", "-q", "-p", str(prefix)]
        command += ["--override-channels", "-c", "conda-forge", *packages]
        print(f"Fetching {name} from conda-forge into {prefix}", file=sys.stderr)
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
            raise BuildError(
                f"This command failed: {shlex.join(command)}\n"
                f"Install {name} another way, then build again:\n    {alternative}"
            )
        complete.touch()
    return prefix


def _unwrapped(bazel: Path) -> Program:
    # conda-forge's `bazel` is a script that splits arguments at spaces. The program behind it
    # loads only in its own Java, and its helpers find their libraries only under share/bazel.
    real = bazel.resolve().with_name("bazel-real")
    prefix = real.parents[1]
    java = prefix / "lib" / "jvm"
    # Bazel's own .deb has a bazel-real too, in /usr, where the system's Java makes lib/jvm.
    if real.exists() and java.exists() and (prefix / "conda-meta").is_dir():
        root = f"--output_user_root={prefix / 'share' / 'bazel'}"
        return Program(str(real), (root,), {"JAVA_HOME": str(java)})
    return Program(str(bazel))


def _fits(bazel: Program) -> bool:
    """Whether it runs (bazelisk cannot, offline) and is of the pinned major release."""
    try:
        result = subprocess.run(
            [bazel.path, "--version"],
            cwd=ROOT,
            env=os.environ | bazel.environment,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    match = re.search(r"bazel (\d+)\.", result.stdout)
    return match is not None and match[1] == BAZEL_VERSION.split(".")[0]


def find_bazel() -> Program:
    """Returns bazelisk or Bazel 7 from PATH, or else the pinned Bazel from conda-forge."""
    for path in filter(None, map(shutil.which, ("bazelisk", "bazel"))):
        bazel = _unwrapped(Path(path))
        if _fits(bazel):
            return bazel
    prefix = from_conda_forge(
        f"bazel-{BAZEL_VERSION}", (f"bazel={BAZEL_VERSION}",), "npm install -g @bazel/bazelisk"
    )
    return _unwrapped(prefix / "bin" / "bazel")


def find_buildifier() -> str:
    """Returns the formatter for Bazel files."""
    alternative = "go install github.com/bazelbuild/buildtools/buildifier@latest"
    return shutil.which("buildifier") or str(
        from_conda_forge("buildifier", ("buildifier",), alternative) / "bin" / "buildifier"
    )


def find_libpcap() -> str:
    """Returns a value for TFE_LIBPCAP. The tests of filters and of live capture need it."""
    found = os.environ.get("TFE_LIBPCAP") or ctypes.util.find_library("pcap")
    if found:
        return found
    prefix = from_conda_forge("libpcap", ("libpcap",), "sudo apt-get install libpcap0.8")
    return str(prefix / "lib" / "libpcap.so")


def find_compiler() -> str:
    """Returns the compiler that Bazel will use, after checking that it can build everything."""
    compiler = shutil.which(os.environ.get("CC", "gcc"))
    parses_floats = 'double x; std::from_chars("", "", x);'
    if compiler is None or not _compiles(compiler, "charconv", body=parses_floats):
        raise BuildError("The build needs g++ 11 or later. Run:\n    sudo apt-get install g++")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        package = f"python{sysconfig.get_python_version()}-dev"
        raise BuildError(f"The build needs Python.h. Run:\n    sudo apt-get install {package}")
    return compiler


def find_clang() -> str:
    """Returns a clang that has libFuzzer and the sanitizers."""
    names = ["clang", *(f"clang-{version}" for version in range(30, 13, -1))]
    for clang in filter(None, map(shutil.which, names)):
        if _compiles(clang, "charconv", "-fsanitize=fuzzer-no-link,address,undefined"):
            return clang
    raise BuildError(
        "Fuzzing needs clang with libFuzzer. Run:\n    sudo apt-get install clang libclang-rt-dev"
    )


def _compiles(compiler: str, header: str, *flags: str, body: str = "") -> bool:
    with tempfile.TemporaryDirectory() as folder:
        command = [compiler, "-x", "c++", "-std=c++17", "-", "-o", f"{folder}/probe"]
        result = subprocess.run(
            [*command, *flags, "-lstdc++"],
            input=f"#include <{header}>\nint main() {{ {body} }}\n",
            # Bazel does not pass CPATH or LIBRARY_PATH on either.
            env={"PATH": os.environ.get("PATH", os.defpath)},
            capture_output=True,
            text=True,
            check=False,
        )
    return result.returncode == 0


def find_library(library: Library, compiler: str, *, use_system: bool = True) -> dict[str, str]:
    """Returns the variables that make third_party/installed.bzl find `library`."""
    variable = f"TFE_{library.name.upper()}_PREFIX"
    if os.environ.get(variable):
        return {variable: os.environ[variable]}
    if use_system and _compiles(compiler, library.header, library.link_flag):
        return {}
    alternative = f"sudo apt-get install {library.debian}"
    return {variable: str(from_conda_forge(library.name, library.conda, alternative))}
