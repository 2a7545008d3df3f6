"""The commands `packets` and `flows`, which write a source's rows as Parquet or CSV."""

from __future__ import annotations

import argparse
import inspect
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.base.local_files import replacing
from tensorflow_ext._src.base.progress import progress_bar
from tensorflow_ext._src.capture.flows import FlowArguments
from tensorflow_ext._src.capture.packets import PcapArguments
from tensorflow_ext._src.cli.printing import printable
from tensorflow_ext.errors import DamagedDataError, describe

COMMANDS = {"packets": PcapArguments, "flows": FlowArguments}
_BATCH_SIZE = 8192
# These shape batches, of which a file has none.
_NO_FLAGS = ("batch", "drop_remainder", "label")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _seconds(text: str) -> float | None:
    return None if text.lower() == "none" else float(text)


def _fractions(text: str) -> list[float]:
    return [float(part) for part in _names(text)]


def _integers(text: str) -> list[int]:
    return [int(part) for part in _names(text)]


# How a flag is read, and what the help calls its value. The others go by their annotation.
_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "fields": (_names, "A,B"),
    "mask": (_names, "A,B"),
    "subset": (_fractions, "START,END"),
    "shard": (_integers, "INDEX,COUNT"),
    "idle_timeout": (_seconds, "SECONDS"),
    "active_timeout": (_seconds, "SECONDS"),
    "labels": (str, "{file,directory}"),
}


def _arguments(source: type) -> Iterator[inspect.Parameter]:
    for each in inspect.signature(source).parameters.values():
        is_plain = each.name in _READERS or each.annotation.startswith(("int", "bool", "str"))
        if each.kind == each.KEYWORD_ONLY and each.name not in _NO_FLAGS and is_plain:
            yield each


def _help(source: type, name: str) -> str | None:
    found = re.search(rf"^ {{4}}{name}: (.*(?:\n {{8}}.*)*)", inspect.getdoc(source) or "", re.M)
    return found and found[1].replace("`", "").replace("%", "%%")


def add_commands(commands: Any) -> None:
    """Adds both commands, with a flag for each argument of their sources."""
    for name, source in COMMANDS.items():
        summary = f"write the {name} of captures as Parquet or CSV"
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("paths", nargs="+", metavar="PATH", help="file, directory or pattern")
        command.add_argument(
            "-o", "--output", metavar="FILE", help="a .parquet or .csv file; without it, print CSV"
        )
        for each in _arguments(source):
            form: dict[str, Any] = {"type": int if each.annotation.startswith("int") else str}
            if each.name in _READERS:
                form = dict(zip(("type", "metavar"), _READERS[each.name], strict=True))
            elif each.annotation == "bool":
                form = {"action": "store_true"}
            flag = "--" + each.name.replace("_", "-")
            command.add_argument(
                flag, default=argparse.SUPPRESS, help=_help(source, each.name), **form
            )


def run(options: argparse.Namespace) -> int:
    """Returns 0, or 1 for damage, or 2 for a path or an argument that cannot be used."""
    # So that the unfinished file is removed.
    handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        _export(options)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python would try to flush once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ImportError, MemoryError, OSError, TypeError, ValueError) as error:
        is_damage = isinstance(error, DamagedDataError)
        hint = "; --on-error skip goes on behind damage" if is_damage else ""
        print(f"tensorflow-ext: {printable(describe(error))}{hint}", file=sys.stderr)
        return 1 if is_damage else 2
    finally:
        signal.signal(signal.SIGTERM, handler)
    return 0


def _export(options: argparse.Namespace) -> None:
    from tensorflow_ext import numpy
    from tensorflow_ext._src.numpy_side.source import arrow_batches_of

    output = None if options.output in (None, "-") else Path(options.output).expanduser()
    suffix = ".csv" if output is None else output.suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise ValueError(f"{output}: the name must end in .parquet or .csv")
    if output is not None and (output.is_dir() or not output.parent.is_dir()):
        raise ValueError(f"{output}: must be a file in a directory that exists")
    names = [each.name for each in _arguments(COMMANDS[options.command])]
    given = {name: getattr(options, name) for name in names if hasattr(options, name)}
    source: numpy.FlowDataset | numpy.PcapDataset
    if options.command == "flows":
        source = numpy.FlowDataset(options.paths, _BATCH_SIZE, **given)
    else:
        given.setdefault("fields", ["timestamp_ns", "wire_length", *native.header_types()])
        source = numpy.PcapDataset(options.paths, _BATCH_SIZE, **given)
    schema, batches = arrow_batches_of(source)
    from tensorflow_ext._src.cli import table_files

    if source.class_names is not None:
        schema, batches = table_files.with_class_names(schema, batches, source.class_names)
    if output is None:
        table_files.write_csv(sys.stdout.buffer, schema, batches)
        sys.stdout.buffer.flush()
        return
    write = table_files.write_csv if suffix == ".csv" else table_files.write_parquet
    with (
        replacing(output) as file,
        progress_bar(None, output.name, None, f" {options.command}") as advance,
    ):
        write(file, schema, _counted(batches, advance))


def _counted(batches: Iterator[Any], advance: Callable[[int], None]) -> Iterator[Any]:
    rows = 0
    for batch in batches:
        rows += batch.num_rows
        advance(rows)
        yield batch
