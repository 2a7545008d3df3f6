"""The pybind11 module, imported so that an unbuilt checkout gets an explanation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tensorflow_ext._src.base.loader import load_native
from tensorflow_ext._src.remote import client

if TYPE_CHECKING:
    from tensorflow_ext import _native as native
else:
    native = load_native()

client.install(native.set_remote_client)

__all__ = ["native"]
