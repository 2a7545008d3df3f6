"""A network interface, through scapy's bindings of libpcap."""

from __future__ import annotations

import ctypes
import ctypes.util
import errno
import importlib
import os
import struct
from types import ModuleType
from typing import Any

_SNAP_LENGTH = 262_144
_BUFFER_BYTES = 64 << 20
_MICROSECOND_MAGIC = 0xA1B2C3D4
_UNKNOWN_NETMASK = 0xFFFFFFFF
# On Linux, these devices' DLT numbers are not their LINKTYPE numbers.
_LINK_TYPES = {11: 100, 12: 101, 19: 106}
# By libpcap's PCAP_ERROR_* code.
_ERRORS = {-5: errno.ENODEV, -8: errno.EPERM, -9: errno.ENETDOWN, -11: errno.EPERM}


def _bindings() -> ModuleType:
    # scapy has no setting for the library's path, so it is told through the function that it asks.
    finder: Any = ctypes.util
    find = finder.find_library
    if named := os.environ.get("TFE_LIBPCAP"):
        finder.find_library = lambda name: named if name == "pcap" else find(name)
    try:
        return importlib.import_module("scapy.libs.winpcapy")
    except ImportError as error:
        raise ImportError("sniff needs scapy: install the extra `live`, or scapy itself") from error
    except OSError as error:
        raise ImportError(
            "sniff needs libpcap, which could not be loaded. Install it (apt install libpcap0.8,"
            " or dnf install libpcap), or set TFE_LIBPCAP to its path"
        ) from error
    finally:
        finder.find_library = find


class Device:
    """An open capture, which gives its packets as the records of a pcap file."""

    def __init__(self, interface: str, expression: str | None, promiscuous: bool) -> None:
        self._pcap = pcap = _bindings()
        self._interface = interface
        self._message = ctypes.create_string_buffer(pcap.PCAP_ERRBUF_SIZE)
        self._handle = pcap.pcap_create(os.fsencode(interface), self._message)
        if not self._handle:
            raise OSError(f"{interface}: {self._message.value.decode(errors='replace')}")
        try:
            self._activate(promiscuous)
            if expression:
                self._set_filter(expression)
        except BaseException:
            self.close()
            raise

    def _reason(self) -> str:
        return ctypes.string_at(self._pcap.pcap_geterr(self._handle)).decode(errors="replace")

    def _activate(self, promiscuous: bool) -> None:
        pcap, handle = self._pcap, self._handle
        pcap.pcap_set_snaplen(handle, _SNAP_LENGTH)
        pcap.pcap_set_promisc(handle, int(promiscuous))
        pcap.pcap_set_buffer_size(handle, _BUFFER_BYTES)
        # Immediate mode would give each packet a slot of the snap length, too few for a burst.
        pcap.pcap_set_timeout(handle, 1)
        code = pcap.pcap_activate(handle)
        if code < 0:
            number = _ERRORS.get(code, errno.EIO)
            hint = "; it takes root or CAP_NET_RAW" if number == errno.EPERM else ""
            reason = self._reason() or os.strerror(number)
            raise OSError(number, f"cannot capture on {self._interface}: {reason}{hint}")
        pcap.pcap_setnonblock(handle, 1, self._message)

    def _set_filter(self, expression: str) -> None:
        pcap = self._pcap
        program = ctypes.byref(pcap.bpf_program())
        if pcap.pcap_compile(self._handle, program, expression.encode(), 1, _UNKNOWN_NETMASK) < 0:
            raise ValueError(f"filter {expression!r} does not compile: {self._reason()}")
        failed = pcap.pcap_setfilter(self._handle, program) < 0
        pcap.pcap_freecode(program)
        if failed:
            raise OSError(f"cannot filter on {self._interface}: {self._reason()}")

    def fileno(self) -> int:
        """Returns a descriptor that is readable when there are packets."""
        return int(self._pcap.pcap_get_selectable_fd(self._handle))

    def file_header(self) -> bytes:
        """Returns what precedes the records."""
        link = self._pcap.pcap_datalink(self._handle)
        return struct.pack(
            "=IHHiIII", _MICROSECOND_MAGIC, 2, 4, 0, 0, _SNAP_LENGTH, _LINK_TYPES.get(link, link)
        )

    def records(self, limit: int) -> list[bytes]:
        """Returns up to `limit` packets that have arrived, without waiting."""
        header: Any = ctypes.POINTER(self._pcap.pcap_pkthdr)()
        data = ctypes.POINTER(ctypes.c_ubyte)()
        places = ctypes.byref(header), ctypes.byref(data)
        records: list[bytes] = []
        while len(records) < limit:
            code = self._pcap.pcap_next_ex(self._handle, *places)
            if code < 0 and not records:
                raise OSError(f"the capture on {self._interface} failed: {self._reason()}")
            if code <= 0:
                break
            seen = header.contents
            front = struct.pack("=IIII", seen.ts.tv_sec, seen.ts.tv_usec, seen.caplen, seen.len)
            records.append(front + ctypes.string_at(data, seen.caplen))
        return records

    def dropped(self) -> int:
        """Returns how many packets the kernel had no room for."""
        counts = self._pcap.pcap_stat()
        self._pcap.pcap_stats(self._handle, ctypes.byref(counts))
        return int(counts.ps_drop)

    def close(self) -> None:
        """Ends the capture."""
        self._pcap.pcap_close(self._handle)
