"""The `tensorflow-ext` command. It needs TensorFlow only for URLs and for servers."""

from __future__ import annotations

import argparse
import datetime
import json
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from tensorflow_ext import __version__
from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.base.progress import progress_bar
from tensorflow_ext._src.cli import calls, export, inspection, servers, tables
from tensorflow_ext._src.record import record_files
from tensorflow_ext._src.record.record_files import RecordFile
from tensorflow_ext.errors import DamagedDataError, describe

_COMMANDS = {
    "inspect": "show the format, counts, sizes and schema",
    "verify": "check every record or packet, and list each damaged place",
    "index": "build the indexes that give record files a length and shuffling",
}
_DAMAGED = 1
_UNUSABLE = 2

Report = dict[str, Any]


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command. Returns 0, or 1 for damage, or 2 for a path that cannot be used."""
    options = _parser().parse_args(arguments)
    if options.command in servers.COMMANDS:
        return servers.serve(options)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # File names and keys need not fit its encoding.
            stream.reconfigure(errors="backslashreplace")
    if options.command in export.COMMANDS:
        return export.run(options)
    if options.command == "calls":
        return calls.run(options)
    try:
        reports = []
        for report in _reports(options):
            reports.append(report)
            if "error" in report:
                print(f"tensorflow-ext: {report['error']}", file=sys.stderr)
            elif not options.json:
                print("\n".join(_lines(options.command, report)), flush=True)
        totals = _totals(reports)
        if options.json:
            print(json.dumps(totals | {"files": reports}, indent=2), flush=True)
        elif len(reports) > 1:
            print(_total_line(len(reports), totals), flush=True)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python would try to flush once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    if any("error" in report for report in reports):
        return _UNUSABLE
    return 0 if totals["ok"] else _DAMAGED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tensorflow-ext",
        description="Inspects, verifies and indexes TFRecord files and packet captures, and"
        " describes tables.",
        epilog="The exit status is 1 for damage, and 2 for a path that cannot be used.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("paths", nargs="+", metavar="PATH", help="file, directory or pattern")
        command.add_argument("--json", action="store_true", help="print one JSON object")
        if name == "inspect":
            tables.add_flags(command)
    export.add_commands(commands)
    calls.add_command(commands)
    servers.add_commands(commands)
    return parser


def _failure(path: str, error: Exception) -> Report:
    if isinstance(error, DamagedDataError):
        return {"path": path, "damage": [str(error)]}
    return {"path": path, "damage": [], "error": describe(error)}


def _reports(options: argparse.Namespace) -> Iterator[Report]:
    command = options.command
    for path in options.paths:
        try:
            if command == "inspect" and (table := tables.table_options(path, options)) is not None:
                yield tables.summarize_table(path, **table)
                continue
            files = record_files.resolve([checks.absolute_path(path)])
        except (ImportError, OSError, ValueError) as error:
            yield _failure(path, error)
            continue
        for file in files:
            try:
                yield _report(command, file)
            except (OSError, ValueError) as error:
                yield _failure(file.path, error)


def _report(command: str, file: RecordFile) -> Report:
    size = native.file_size(os.fsencode(file.path))
    with progress_bar(None, os.path.basename(file.path), size, "B") as advance:
        if command == "index":
            return inspection.index_file(file, advance)
        return inspection.summarize_file(file, with_schema=command == "inspect", progress=advance)


def _totals(reports: list[Report]) -> Report:
    return {
        "ok": not any(report["damage"] or "error" in report for report in reports),
        "records": sum(report.get("records", 0) for report in reports),
        "packets": sum(report.get("packets", 0) for report in reports),
        "damaged_places": sum(len(report["damage"]) for report in reports),
    }


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _total_line(files: int, totals: Report) -> str:
    nouns = {"records": "record", "packets": "packet", "damaged_places": "damaged place"}
    counts = [_count(totals[key], noun) for key, noun in nouns.items() if totals[key]]
    return "total: " + ", ".join([_count(files, "file"), *counts])


def _lines(command: str, report: Report) -> Iterator[str]:
    yield from report["damage"]
    noun = "packet" if "packets" in report else "record"
    count = _count(report.get(f"{noun}s", 0), noun)
    if command == "index":
        if report.get("index"):
            yield f"{report['path']}: {count}, indexed in {report['index']}"
        elif not report["damage"]:
            yield f"{report['path']}: a capture needs no index"
    elif report.get("format") == "table":
        size = _count(report["file_bytes"], "byte")
        files = f" in {report['file_count']:,} files" if report["file_count"] > 1 else ""
        yield f"{report['path']}: table, {_count(report['rows'], 'row')}, {size}{files}"
        yield from (f"  {line}" for line in tables.table_lines(report))
    elif "compression" not in report:  # Nothing could be read.
        return
    elif command == "verify":
        verdict = _count(len(report["damage"]), "damaged place") if report["damage"] else "ok"
        stale = "; its index is stale" if report.get("index") == "stale" else ""
        yield f"{report['path']}: {verdict}, {count} intact{stale}"
    else:
        packing = f" ({report['compression']})" if report["compression"] else ""
        size = _count(report["file_bytes"], "byte")
        yield f"{report['path']}: {report['format']}{packing}, {count}, {size}"
        details = _capture_details(report) if noun == "packet" else _record_details(report)
        yield from (f"  {line}" for line in details)


def _time(nanoseconds: int) -> str:
    seconds, fraction = divmod(nanoseconds, 10**9)
    moment = datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc)
    return f"{moment:%Y-%m-%d %H:%M:%S}.{fraction:09} UTC"


def _capture_details(report: Report) -> Iterator[str]:
    yield f"bytes: {report['captured_bytes']:,} captured of {report['wire_bytes']:,} on the wire"
    if report["earliest_ns"] is not None:
        yield f"time: {_time(report['earliest_ns'])} to {_time(report['latest_ns'])}"
    for link_type, packets in report["link_types"].items():
        yield f"link type {link_type}: {_count(packets, 'packet')}"


def _record_details(report: Report) -> Iterator[str]:
    yield f"record size: {report['smallest_record']:,} to {report['largest_record']:,} bytes"
    yield f"index: {report['index']}"
    if report["schema"] is None:
        yield f"no schema: {report['schema_problem']}"
        return
    width = max(map(len, report["schema"]), default=0)
    for name, field in report["schema"].items():
        form = field["encoding"] + (", sequence" if field.get("sequence") else "")
        yield f"{name:{width}}  {field['dtype']} {field['shape']} ({form})"
