"""Labels of packets and flows."""

from __future__ import annotations

import dataclasses
import datetime
import ipaddress
import math
import numbers
import os
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.capture.requests import capture_request
from tensorflow_ext._src.engine.request import Arrangement, Request, Source
from tensorflow_ext._src.remote import stores

_PROTOCOLS = {"icmp": 1, "tcp": 6, "udp": 17, "icmpv6": 58, "sctp": 132}
_EPOCH = datetime.datetime.fromtimestamp(0, datetime.timezone.utc)
# Other dots belong to the name, as in "example.com.pcap".
_EXTENSIONS = re.compile(
    r"(\.(pcapng|pcap|cap|dmp|dump|trace|ntar|snoop)\d*(\.\d+)?|\.(gz|zstd?|lz4|xz|bz2))+$",
    re.IGNORECASE,
)


@dataclasses.dataclass(frozen=True, repr=False)
class LabelRule:
    """Gives a class to the packets and flows that fit all its conditions, in either direction.

    >>> LabelRule("scan", src="192.0.2.0/24", dst_port=22, protocol="tcp")
    LabelRule('scan', src='192.0.2.0/24', dst_port=22, protocol='tcp')

    Attributes:
        name: The class. Rules may share one.
        src: An address, or a network such as `"10.0.0.0/8"`.
        dst: The same for the other end.
        src_port: The port at the end `src`.
        dst_port: The port at the end `dst`.
        protocol: Its number, or `"tcp"`, `"udp"`, `"icmp"`, `"icmpv6"` or `"sctp"`.
        start: An aware `datetime`, or seconds since 1970. A flow's time is its first packet's.
        end: The same. It is excluded.
    """

    name: str
    src: Any = None
    dst: Any = None
    src_port: int | None = None
    dst_port: int | None = None
    protocol: int | str | None = None
    start: datetime.datetime | float | None = None
    end: datetime.datetime | float | None = None

    def __post_init__(self) -> None:
        _rule_options(self)

    def __repr__(self) -> str:
        parts = [repr(self.name)]
        for field in dataclasses.fields(self)[1:]:
            if (value := getattr(self, field.name)) is not None:
                parts.append(f"{field.name}={value!r}")
        return f"LabelRule({', '.join(parts)})"


def _nanoseconds(name: str, time: Any) -> int | None:
    if time is None:
        return None
    if isinstance(time, datetime.datetime):
        if time.utcoffset() is None:
            raise ValueError(f"{name} needs a time zone, such as tzinfo=datetime.timezone.utc")
        count = (time - _EPOCH) // datetime.timedelta(microseconds=1) * 1000
    elif isinstance(time, numbers.Real) and not isinstance(time, bool) and math.isfinite(time):
        # By its digits: the float nearest to a packet's time can lie just behind that.
        count = round(Fraction(str(time)) * 10**9)
    else:
        raise TypeError(f"{name} must be an aware datetime or seconds since 1970, got {time!r}")
    return max(-checks.INT64_MAX, min(count, checks.INT64_MAX))


def _end_options(name: str, address: Any, port: Any) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if port is not None:
        options[f"{name}_port"] = checks.integer(f"{name}_port", port, 0, 65535)
    if address is None:
        return options
    try:
        network = ipaddress.ip_network(str(address).strip(), strict=False)
    except ValueError:
        raise ValueError(f"{name} must be an IP address or network, got {address!r}") from None
    prefix = bytes(10) + b"\xff\xff" if network.version == 4 else b""
    return options | {
        f"{name}_version": network.version,
        f"{name}_first": prefix + network[0].packed,
        f"{name}_last": prefix + network[-1].packed,
    }


def _rule_options(rule: LabelRule) -> dict[str, Any]:
    if not isinstance(rule.name, str):
        raise TypeError(f"a rule's name must be a string, got {rule.name!r}")
    protocol = rule.protocol
    if isinstance(protocol, str):
        protocol = _PROTOCOLS[checks.choice("protocol", protocol.lower(), _PROTOCOLS)]
    start, end = _nanoseconds("start", rule.start), _nanoseconds("end", rule.end)
    if start is not None and end is not None and end < start:
        raise ValueError(f"{rule!r} ends before it starts")
    return {
        "text": repr(rule),
        "protocol": None if protocol is None else checks.integer("protocol", protocol, 0, 255),
        "start_ns": start,
        "end_ns": end,
        **_end_options("src", rule.src, rule.src_port),
        **_end_options("dst", rule.dst, rule.dst_port),
    }


def _class_of(path: bytes, labels: str) -> str:
    folder, name = os.path.split(os.path.normpath(os.fsdecode(path)))
    if labels == "directory":
        return os.path.basename(folder)
    return _EXTENSIONS.sub("", name) if _EXTENSIONS.search(name) else os.path.splitext(name)[0]


def _by_rules(
    source: str, filenames: Any, options: dict[str, Any], labels: Any
) -> tuple[Request, list[str]]:
    rules = list(labels) if isinstance(labels, Iterable) else [labels]
    if not rules or not all(isinstance(rule, LabelRule) for rule in rules):
        raise TypeError(
            f"labels must be 'file', 'directory' or a list of LabelRule, got {labels!r}"
        )
    names = list(dict.fromkeys(rule.name for rule in rules))
    numbers = {name: number for number, name in enumerate(names)}
    listed = [_rule_options(rule) | {"label": numbers[rule.name]} for rule in rules]
    return capture_request(source, filenames, options | {"label_rules": listed}), names


def _by_paths(
    source: str, filenames: Any, options: dict[str, Any], labels: str
) -> tuple[Request, list[str]]:
    checks.choice("labels", labels, ["file", "directory"])
    given = checks.static_paths(filenames, standard_input=True)
    if given is None:
        raise TypeError(f"labels={labels!r} needs filenames that are known now, not a tensor")
    if labels == "directory":
        with stores.opening(given, *map(options.get, stores.ARGUMENTS)) as (store, public):
            found = map(os.fsdecode, native.search_subfolders(public))
        given = [os.fsencode(store.aliases.full(path)) for path in found]
    request = capture_request(source, given, options | {"file_labels": []})
    classes = [_class_of(path, labels) for path in request.paths or ()]
    numbers = {name: number for number, name in enumerate(sorted(set(classes)))}
    return request.changed(file_labels=[numbers[name] for name in classes]), list(numbers)


class LabelledSource(Source):
    """The base of the sources that take `labels` and `label`.

    Attributes:
        class_names: What each value of the field `label` stands for. None without `labels`.
    """

    class_names: list[str] | None = None

    def _open_labelled(
        self,
        source: str,
        filenames: Any,
        options: dict[str, Any],
        labels: Any,
        arrangement: Arrangement,
    ) -> None:
        if labels is None:
            request = capture_request(source, filenames, options)
        else:
            if options["fields"] is not None:
                fields = checks.names("fields", options["fields"])
                options["fields"] = fields if "label" in fields else [*fields, "label"]
            make = _by_paths if isinstance(labels, str) else _by_rules
            request, self.class_names = make(source, filenames, options, labels)
        names = [output.name for output in request.outputs([])]
        if arrangement.label == "label" and labels is None:
            raise ValueError("label='label' needs labels=, which says where labels come from")
        if arrangement.label is not None:
            checks.choice("label", arrangement.label, names)
            if len(names) == 1:
                raise ValueError("fields holds only the label")
        order = tuple(name for name in arrangement.order if name in names)
        request.arrangement = dataclasses.replace(arrangement, order=order)
        self._open(request)
