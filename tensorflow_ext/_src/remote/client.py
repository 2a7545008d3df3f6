"""Answers the core's requests for remote files. kernels/core/io/remote.h is the other end.

It is a C function because the op library cannot call Python in another way. The pybind11 module
takes the same one.
"""

from __future__ import annotations

import atexit
import ctypes
import errno
import os
from collections.abc import Callable
from typing import Any


class _Request(ctypes.Structure):
    _fields_ = (
        ("verb", ctypes.c_char_p),
        ("store", ctypes.c_char_p),
        ("url", ctypes.c_char_p),
        ("version", ctypes.c_char_p),
        ("offset", ctypes.c_uint64),
        ("size", ctypes.c_uint64),
        (
            "reply",
            ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t),
        ),
        ("to", ctypes.c_void_p),
    )


def _answer(request: _Request) -> bytes:
    from tensorflow_ext._src.remote import stores

    store = stores.named(os.fsdecode(request.store))
    verb, url = request.verb.decode(), os.fsdecode(request.url)
    if not store.serves(url):
        raise OSError(errno.ENOSYS, "the URL is TensorFlow's")
    if verb == "read":
        return store.read(url, request.version.decode(), request.offset, request.size)
    if verb == "open":
        return store.version(url).encode()
    if verb == "kind":
        return store.kind(url).encode()
    names = store.glob(url) if verb == "glob" else store.names_in(url)
    return b"".join(os.fsencode(name) + b"\0" for name in names)


@ctypes.CFUNCTYPE(None, ctypes.POINTER(_Request))
def _client(pointer: Any) -> None:
    request = pointer.contents
    try:
        number, content = 0, _answer(request)
    except OSError as error:
        number, content = error.errno or errno.EIO, os.fsencode(error.strerror or str(error))
    except MemoryError:
        number, content = errno.ENOMEM, b"out of memory"
    except KeyboardInterrupt:
        number, content = errno.EINTR, request.url + b": the request was interrupted"
    except Exception as error:
        number, content = errno.EINVAL, os.fsencode(str(error))
    request.reply(request.to, number, content, len(content))


def install(set_client: Callable[[int], object]) -> None:
    """Gives one copy of the core the client's address, until Python shuts down."""
    # A request that is under way then must not find the function freed.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_client))
    set_client(ctypes.cast(_client, ctypes.c_void_p).value or 0)
    atexit.register(set_client, 0)


def install_in_ops(library: os.PathLike[str]) -> None:
    """The same for the op library, which TensorFlow has loaded."""
    set_client = ctypes.CDLL(os.fspath(library)).TfExtSetRemoteClient
    install(lambda address: set_client(ctypes.c_void_p(address)))
