"""How a source's arguments reach the core, whichever side will read it.

Each source has one class with its signature and docstring, such as `PcapArguments`. It turns the
arguments into a `Request`, and the core checks them. A public dataset is that class together with
one side: `TfSource` or `NumpySource`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.engine import numbered_shards
from tensorflow_ext._src.remote import stores

# Empty for single rows. Otherwise it holds the batch size, or None if that varies.
BatchShape = Sequence[int | None]


def given(arguments: Mapping[str, Any], but: Iterable[str] = ()) -> dict[str, Any]:
    """Returns a function's `locals()` at its start as options for the core."""
    left_out = {"self", "filenames", *but}
    return {
        name: value if name in stores.ARGUMENTS else checks.plain(value)
        for name, value in arguments.items()
        if name not in left_out
    }


@dataclass(frozen=True)
class Output:
    """One of the core's outputs. kernels/core/batch/output_spec.h explains the layouts."""

    name: str
    layout: str
    # Of one row.
    shape: list[int | None]
    # The dtype and shape of each tensor that it is made of.
    tensors: list[tuple[str, list[int | None]]]


@dataclass(frozen=True)
class Arrangement:
    """How the outputs make up an element."""

    # Yield `(the others, this output)`, or for several `(the others, a dict of them)`.
    label: str | tuple[str, ...] | None = None
    as_tuple: bool = False
    # The order of a dict's keys, if it is not the core's.
    order: tuple[str, ...] = ()

    def __call__(self, outputs: dict[str, Any]) -> Any:
        """Returns the element. It may change `outputs`."""
        if self.as_tuple:
            return tuple(outputs.values())
        if self.order:
            outputs = dict.fromkeys(self.order) | outputs
        if self.label is None:
            return outputs
        if isinstance(self.label, str):
            return outputs, outputs.pop(self.label)
        return outputs, {name: outputs.pop(name) for name in self.label}


class Request:
    """A source's checked options, and its files. It can be pickled.

    Attributes:
        core: The core's dataset, which has accepted the options.
        paths: The files, or None if `filenames` is known only at run time.
        reporter: Takes the warnings that arise outside TensorFlow.
    """

    def __init__(
        self,
        source: str,
        options: Mapping[str, Any],
        arrangement: Arrangement | None = None,
        reporter: native.Reporter | None = None,
    ) -> None:
        self.source, self.options = source, dict(options)
        # These may hold secrets, so the core gets only the name of their store.
        self._storage = [self.options.pop(name, None) for name in stores.ARGUMENTS]
        self.arrangement = arrangement or Arrangement()
        self.reporter = reporter or native.Reporter()
        self.core = native.Dataset({"source": source, **self.options})
        self.paths: list[bytes] | None = None
        self.filenames: Any = None

    def of_paths(self, paths: list[bytes] | None) -> Request:
        """Sets the files, and returns the request."""
        self.paths = paths
        return self

    def of_files(
        self, filenames: Any, *, standard_input: bool = False, beside: str = ""
    ) -> Request:
        """Finds the files that the argument `filenames` stands for, and returns the request.

        `beside` names an option that may list further files, in the same store.
        """
        names = checks.static_paths(filenames, standard_input=standard_input)
        self.filenames = filenames if names is None else None
        own = names or []
        with stores.opening([*own, *self.options.get(beside, ())], *self._storage) as (store, urls):
            public = urls[: len(own)]
            if beside in self.options:
                self.options[beside] = urls[len(own) :]
            self.use_store(store)
            paths = None if names is None else self.core.resolve(public, self.reporter)
        numbered_shards.warn_of_missing(public, paths or [], self.reporter)
        return self.of_paths(paths)

    def use_store(self, store: stores.Store) -> None:
        """Makes the core read remote files with these settings."""
        if store.name:
            self.options["store"] = store.name
            self.core = native.Dataset({"source": self.source, **self.options})

    def changed(self, **options: Any) -> Request:
        """Returns a request for the same files with some other options."""
        other = Request(self.source, self.options | options, self.arrangement, self.reporter)
        return other.of_paths(self.paths)

    def outputs(self, batch: BatchShape) -> list[Output]:
        """Returns what the core yields for batches of that shape."""
        return [Output(**described) for described in self.core.outputs(batch)]

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling a store makes its name known in that process.
        store = stores.named(self.options["store"]) if "store" in self.options else None
        state = {"paths": self.paths, "_store": store}
        return Request, (self.source, self.options, self.arrangement), state


class Source:
    """The base of both halves of a dataset. Its arguments call the `_open` of its side."""

    def _open(self, request: Request) -> None:
        raise NotImplementedError
