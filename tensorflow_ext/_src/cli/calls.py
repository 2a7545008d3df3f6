"""The command `calls`: lists the calls in captures, and writes a WAV file for each."""

from __future__ import annotations

import argparse
import datetime
import ipaddress
import os
import re
import sys
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorflow_ext.errors import DamagedDataError, describe

_SUMMARY = "list the calls in captures, and write a stereo WAV file for each"
_FIELDS = [
    *("audio", "sample_rate", "start_ns", "dtmf", "codec", "from_uri", "to_uri"),
    *("src_ip", "src_port", "dst_ip", "dst_port", "packets", "lost_packets", "jitter_ms"),
]

Call = dict[str, Any]


def add_command(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Adds the command to the program's parser."""
    add = commands.add_parser("calls", help=_SUMMARY, description=_SUMMARY).add_argument
    add("paths", nargs="+", metavar="PATH", help="capture, directory or pattern")
    add("-o", "--output", type=Path, metavar="DIR", help="the folder for the WAV files")
    add("--sample-rate", type=int, metavar="HZ", help="resample every call to this rate")
    add("--srtp-key", action="append", metavar="BASE64", help="a master key and salt to try")
    add(
        "--payload-type",
        action="append",
        type=_payload_type,
        default=[],
        metavar="N=FORMAT",
        help="a type that no SDP describes, such as 96=opus/48000/2",
    )


def _payload_type(text: str) -> tuple[int, str]:
    number, _, description = text.partition("=")
    if not number.isdecimal():
        raise argparse.ArgumentTypeError(f"expected the like of 96=opus/48000/2, got {text!r}")
    return int(number), description


def run(options: argparse.Namespace) -> int:
    """Runs the command. Returns 0, or 1 for damage, or 2 for what cannot be used."""
    from tensorflow_ext.numpy import RtpAudioDataset

    try:
        calls = RtpAudioDataset(
            options.paths,
            per_call=True,
            fields=_FIELDS,
            sample_rate=options.sample_rate,
            srtp_keys=options.srtp_key,
            payload_types=dict(options.payload_type),
            on_error="skip",
        )
        number = 0
        for number, call in enumerate(calls, 1):
            print("\n  ".join(_lines(number, call, options.output)), flush=True)
        if number == 0:
            print("no calls with audio")
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python would try to flush once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (OSError, ValueError) as error:
        print(f"tensorflow-ext: {describe(error)}", file=sys.stderr)
        return 1 if isinstance(error, DamagedDataError) else 2
    return 1 if calls.report().skipped else 0


def _lines(number: int, call: Call, folder: Path | None) -> Iterator[str]:
    start = datetime.datetime.fromtimestamp(int(call["start_ns"]) // 10**9, datetime.timezone.utc)
    parties = [_party(call, "from_uri", "src"), _party(call, "to_uri", "dst")]
    yield f"{number}. {start:%Y-%m-%d %H:%M:%S} UTC  " + " -> ".join(map(_printable, parties))
    packets, lost, rate = (int(call[name]) for name in ("packets", "lost_packets", "sample_rate"))
    keys = call["dtmf"].item().decode()
    yield (
        f"{len(call['audio']) / rate:.1f} s, {call['codec'].item().decode()}, {packets:,} packets,"
        f" {lost:,} lost ({lost / max(packets + lost, 1):.1%}), jitter {call['jitter_ms']:.1f} ms"
        + (f", keys {keys}" if keys else "")
    )
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
        names = "-".join(map(_name_part, parties))
        path = folder / f"{number:04}-{start:%Y%m%dT%H%M%SZ}-{names}.wav"
        with path.open("wb") as stored, wave.open(stored, "wb") as file:
            file.setparams((2, 2, rate, 0, "NONE", ""))
            file.writeframes(call["audio"].tobytes())
        yield str(path)


def _party(call: Call, uri: str, end: str) -> str:
    if named := call[uri].item():
        return str(named.decode(errors="backslashreplace"))
    address = ipaddress.IPv6Address(call[f"{end}_ip"].tobytes())
    return f"{address.ipv4_mapped or f'[{address}]'}:{call[f'{end}_port']}"


def _printable(text: str) -> str:
    """Whoever placed the call chose the text, so a terminal must not act on it."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _name_part(party: str) -> str:
    """Returns the user of a URI, or an address, in characters that any file system takes."""
    user = re.sub(r"^(sips?|tel):|[@;].*", "", party, flags=re.DOTALL)
    return re.sub(r"[^A-Za-z0-9+]+", "_", user).strip("_")[:40]
