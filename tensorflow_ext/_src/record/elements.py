"""Makes a record's element of the core's flat outputs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.engine.request import Arrangement
from tensorflow_ext._src.record import nesting, pictures
from tensorflow_ext._src.record.schema import Schema, Shape


def named(schema: Schema, key: str) -> list[str]:
    """Returns the fields that a key stands for: itself, or all in the nested dict of that name."""
    return [key] if key in schema else [name for name in schema if key in _parents(name, schema)]


def chosen(schema: Schema, keys: Iterable[str]) -> Schema:
    """Returns the fields that `keys` stand for, after checking that they exist."""
    fields = {}
    for key in keys:
        for name in named(schema, key) or [checks.choice("a key in keys or label", key, schema)]:
            fields[name] = schema[name]
    return fields


def _parents(name: str, schema: Schema) -> Iterator[str]:
    return (name[:i] for i, letter in enumerate(name) if letter == "/" and schema[name].nested)


@dataclass(frozen=True)
class RecordArrangement(Arrangement):
    """Also decodes images, and nests the outputs."""

    nested: frozenset[str] = frozenset()
    images: tuple[tuple[str, Shape], ...] = ()

    def __call__(self, outputs: dict[str, Any]) -> Any:
        for name, shape in self.images:
            outputs[name] = _decoded(outputs[name], shape, name)
        if self.label is None:
            return nesting.nested(outputs, self.nested)
        if isinstance(self.label, str):
            label = self._take(outputs, self.label)
        else:
            label = {name: self._take(outputs, name) for name in self.label}
        return nesting.nested(outputs, self.nested), label

    def _take(self, outputs: dict[str, Any], key: str) -> Any:
        """Removes and returns an output, or the dict of those inside `key`."""
        if key in outputs:
            return outputs.pop(key)
        names = [name for name in outputs if name in self.nested and name.startswith(f"{key}/")]
        inside = {name[len(key) + 1 :]: outputs.pop(name) for name in names}
        return nesting.nested(inside, inside)


def _decoded(files: Any, shape: Shape, name: str) -> Any:
    if isinstance(files, np.ndarray):
        return pictures.decoded(files, shape, name)
    from tensorflow_ext._src.tfdata import record_images

    return record_images.decoded(files, shape)


def arrangement(schema: Schema, label: str | tuple[str, ...] | None = None) -> Arrangement:
    """Returns how the outputs of these fields make up an element."""
    nested = [name for name, field in schema.items() if field.nested]
    for name in nested:
        if clash := next((parent for parent in _parents(name, schema) if parent in schema), None):
            raise ValueError(f"the key {clash!r} cannot be both a field and the dict of {name!r}")
    images = tuple((name, f.shape) for name, f in schema.items() if f.encoding == "image")
    if not nested and not images:
        return Arrangement(label)
    shapes = {f"{name}_shape" for name in nested} - schema.keys()
    return RecordArrangement(label, nested=frozenset({*nested, *shapes}), images=images)
