"""The `dispatcher` and `worker` commands: tf.data service's servers, with our ops loaded."""

from __future__ import annotations

import argparse
import signal
import sys
from typing import Any

from tensorflow_ext._src.base.loader import load_ops

COMMANDS = {
    "dispatcher": "run a tf.data service dispatcher",
    "worker": "run a tf.data service worker",
}


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _address(text: str) -> str:
    address = text.removeprefix("grpc://")
    host, _, port = address.rpartition(":")
    if not host or _port(port) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not HOST:PORT")
    return address


def add_commands(commands: Any) -> None:
    """Adds both commands to argparse's subparsers."""
    warning = "TensorFlow listens on every interface, and runs what any client sends."
    dispatcher, worker = (
        commands.add_parser(name, help=summary, description=summary, epilog=warning)
        for name, summary in COMMANDS.items()
    )
    dispatcher.add_argument("--port", type=_port, default=5050, help="default: 5050; 0 is any")
    dispatcher.add_argument(
        "--work-dir", metavar="DIR", help="keep a journal there, so that jobs survive a restart"
    )
    worker.add_argument("dispatcher", type=_address, metavar="HOST:PORT", help="the dispatcher")
    worker.add_argument("--port", type=_port, default=0, help="default: any")
    worker.add_argument(
        "--host", default="localhost", help="this machine's name for trainers; default: localhost"
    )


def _start(service: Any, options: argparse.Namespace) -> Any:
    if options.command == "dispatcher":
        config = service.DispatcherConfig(
            port=options.port,
            work_dir=options.work_dir,
            fault_tolerant_mode=options.work_dir is not None,
        )
        server = service.DispatchServer(config)
        print(f"dispatcher ready on port {server.target.rpartition(':')[2]}", flush=True)
        return server
    print(f"waiting for the dispatcher at {options.dispatcher}", file=sys.stderr, flush=True)
    config = service.WorkerConfig(
        options.dispatcher,
        worker_address=f"{options.host}:%port%",
        port=options.port,
    )
    server = service.WorkerServer(config)
    print(f"worker ready for {options.dispatcher}", flush=True)
    return server


def serve(options: argparse.Namespace) -> int:
    """Runs a server until a signal ends the process. Returns 2 if it cannot start."""
    # Python's handler would not run while the main thread waits inside TensorFlow.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        # The dispatcher needs them as well: it builds the dataset to count its splits.
        load_ops()
    except ImportError as error:
        print(f"tensorflow-ext: {error}", file=sys.stderr)
        return 2
    import tensorflow as tf

    try:
        server = _start(tf.data.experimental.service, options)
    except (tf.errors.OpError, RuntimeError) as error:
        print(f"tensorflow-ext: the {options.command} cannot start: {error}", file=sys.stderr)
        return 2
    server.join()
    return 0
