"""`./dev fuzz`: builds each *_fuzz.cc with libFuzzer, ASan and UBSan, and runs it."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tfe_build import tools
from tfe_build.bazel import Bazel, install

CORE = tools.ROOT / "kernels" / "core"
# An input that takes longer, or more memory, is a finding.
_LIMITS = ("-timeout=10", "-rss_limit_mb=2560", "-malloc_limit_mb=2100")


@dataclass(frozen=True)
class Fuzzer:
    """The target of kernels/core/`folder`/`name`.cc."""

    folder: str
    name: str

    def __str__(self) -> str:
        return f"{self.folder}/{self.name}"

    @property
    def home(self) -> Path:
        """Keeps the program, its log and the inputs that it has collected between runs."""
        return tools.cache_dir() / "fuzz" / str(self)

    @property
    def findings(self) -> Path:
        """Where failing inputs go. The ordinary C++ tests replay them."""
        return CORE / "testing" / "findings" / str(self)

    def run(self, seconds: int) -> bool:
        """Fuzzes, prints the outcome, and returns whether nothing was found."""
        corpus, failures, log = (self.home / name for name in ("corpus", "failures", "log"))
        if not (self.home / "program").exists():
            raise tools.BuildError(f"{self} has not been built; leave out --no-build.")
        shutil.rmtree(failures, ignore_errors=True)
        for folder in (corpus, failures):
            folder.mkdir(exist_ok=True)
        command = [str(self.home / "program"), f"-max_total_time={seconds}", *_LIMITS]
        command += [f"-artifact_prefix={failures}/", str(corpus)]
        command += [str(self.findings)] if self.findings.exists() else []
        variables = {"TFE_FUZZ_CORPUS": str(corpus), "UBSAN_OPTIONS": "print_stacktrace=1"}
        with log.open("wb") as file:
            status = subprocess.call(command, env=os.environ | variables, stdout=file, stderr=file)
        output = log.read_text(errors="replace")
        if status == 0:
            inputs, edges = re.findall(r"^#(\d+)\s+\w+\s+cov: (\d+)", output, re.MULTILINE)[-1]
            print(f"{self}: ok, {int(inputs):,} inputs, {int(edges):,} edges", flush=True)
            return True
        # The report follows the last line of progress.
        print(re.split(r"^#\d+\t.*\n", output, flags=re.MULTILINE)[-1], file=sys.stderr)
        for failure in failures.iterdir():
            self.findings.mkdir(parents=True, exist_ok=True)
            print(f"The input is kept as {shutil.copy(failure, self.findings)}", file=sys.stderr)
        print(f"{self}: FAILED, see {log}", flush=True)
        return False


def select(words: list[str]) -> list[Fuzzer]:
    """Returns the fuzzers whose names contain one of `words`, or all of them."""
    paths = sorted(CORE.rglob("*_fuzz.cc"))
    every = [Fuzzer(str(path.parent.relative_to(CORE)), path.stem) for path in paths]
    for word in words:
        if not any(word in str(fuzzer) for fuzzer in every):
            raise tools.BuildError(f"No fuzzer matches {word!r}: {', '.join(map(str, every))}")
    return [each for each in every if not words or any(word in str(each) for word in words)]


def _build(fuzzers: list[Fuzzer]) -> None:
    bazel = Bazel(tests=True)
    options = ("--config=fuzz", f"--repo_env=CC={tools.find_clang()}")
    bazel.run("build", *options, *(f"//kernels/core/{each.folder}:{each.name}" for each in fuzzers))
    outputs = Path(bazel.run("info", *options, "bazel-bin", capture=True)) / "kernels" / "core"
    for fuzzer in fuzzers:
        fuzzer.home.mkdir(parents=True, exist_ok=True)
        install(outputs / str(fuzzer), fuzzer.home / "program")


def main(arguments: list[str]) -> int:
    """Runs the fuzzers one after another. Returns 1 if any found something."""
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="part of a name; default: all")
    parser.add_argument("--seconds", type=int, default=180, help="for each; 0 only builds")
    parser.add_argument("--no-build", action="store_true", help="run the programs last built")
    options = parser.parse_args(arguments)
    fuzzers = select(options.names)
    if not options.no_build:
        _build(fuzzers)
    # To libFuzzer, no time means no limit.
    passed = [fuzzer.run(options.seconds) for fuzzer in fuzzers if options.seconds > 0]
    return 0 if all(passed) else 1
