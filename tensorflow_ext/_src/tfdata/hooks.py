"""Answers what kernels/dataset/python_hooks.h asks, on whichever thread asks it."""

from __future__ import annotations

import atexit
import ctypes
from ctypes import c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

from tensorflow_ext._src.tfdata.interrupts import interrupt_ends_wait
from tensorflow_ext._src.tfdata.pillow import decode_rgb

# TensorFlow's error codes.
_RESOURCE_EXHAUSTED, _FAILED_PRECONDITION, _DATA_LOSS = 8, 9, 15


def install(path: Path) -> None:
    """Gives the op library at `path` its hooks, until Python exits."""
    library = ctypes.CDLL(str(path))
    answer = library.TfExtAnswerPicture
    answer.argtypes = [c_void_p, c_int, c_int64, c_int64, c_char_p, c_size_t]

    def decode_picture(file: int, size: int, asked: int) -> None:
        code = height = width = 0
        try:
            height, width, content = decode_rgb(ctypes.string_at(file, size))
        except MemoryError:
            code, content = _RESOURCE_EXHAUSTED, b"out of memory"
        except Exception as error:
            code = _DATA_LOSS if isinstance(error, ValueError) else _FAILED_PRECONDITION
            content = str(error).encode(errors="replace")
        answer(asked, code, height, width, content, len(content))

    hooks = (
        ctypes.CFUNCTYPE(None, c_void_p, c_size_t, c_void_p)(decode_picture),
        ctypes.CFUNCTYPE(c_bool)(interrupt_ends_wait),
    )
    library.TfExtSetHooks(*hooks)
    # This also keeps the hooks alive.
    atexit.register(lambda _: library.TfExtSetHooks(None, None), hooks)
