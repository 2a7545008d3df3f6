"""What the arguments of audio and video share."""

from __future__ import annotations

import importlib.util
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.capture.requests import capture_request
from tensorflow_ext._src.engine.request import Request


def media_request(source: str, filenames: Any, options: dict[str, Any]) -> Request:
    """Returns the request of a source that reads RTP."""
    converted = {
        "payload_types": _payload_types(options["payload_types"]),
        "srtp_keys": _srtp_keys(options["srtp_keys"]),
        "ffmpeg_folder": _ffmpeg_folder(),
    }
    return capture_request(source, filenames, options | converted)


def _payload_types(types: Any) -> list[str]:
    """Returns entries such as "96 L16/16000"."""
    if types is None:
        return []
    if not isinstance(types, Mapping):
        raise TypeError(f"payload_types must be a dict such as {{96: 'L16/16000'}}, got {types!r}")
    return sorted(
        f"{checks.integer('a payload type', number, 0, 127)} {description}"
        for number, description in types.items()
    )


def _srtp_keys(keys: Any) -> list[str]:
    """The core would show a value of the wrong type in its message, and this one is a secret."""
    if keys is None:
        return []
    keys = keys if isinstance(keys, list) else [keys]
    if not all(isinstance(key, str | bytes) for key in keys):
        raise TypeError("srtp_keys must be a list of strings in base64")
    return [key.decode("latin-1") if isinstance(key, bytes) else key for key in keys]


def _ffmpeg_folder() -> str:
    """Returns where PyAV's wheel keeps its libraries, without importing PyAV."""
    package = importlib.util.find_spec("av")
    return str(Path(package.origin).parents[1] / "av.libs") if package and package.origin else ""
