"""Turns the core's flat arrays into dense, ragged and sparse ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tensorflow_ext._src.engine.request import Arrangement, BatchShape, Output, Request

# Takes the arrays of one output from the front, and is also given the output before it.
_Builder = Callable[[Iterator[Any], Any], Any]


class Ragged(NamedTuple):
    """Rows of varying length. Row `i` is `values[row_splits[i] : row_splits[i + 1]]`.

    Attributes:
        values: The rows, one after another. It is a `Ragged` again if an inner size varies too.
        row_splits: Where each row starts, and where the last ends.
    """

    values: Any
    row_splits: Any


def assembler(request: Request, batch: BatchShape) -> Callable[[list[Any]], Any]:
    """Returns the function that makes an element of a batch's arrays."""
    outputs = request.outputs(batch)
    names, arrange = [output.name for output in outputs], request.arrangement
    if all(output.layout == "dense" for output in outputs):
        if arrange == Arrangement():
            return lambda arrays: dict(zip(names, arrays))  # noqa: B905  # A keyword is slow.
        return lambda arrays: arrange(dict(zip(names, arrays, strict=True)))
    builders = {output.name: _builder(output, bool(batch)) for output in outputs}

    def assemble(arrays: list[Any]) -> Any:
        rest, result, value = iter(arrays), {}, None
        for name, build in builders.items():
            result[name] = value = build(rest, value)
        return arrange(result)

    return assemble


def _builder(output: Output, batched: bool) -> _Builder:
    def ragged(arrays: Iterator[Any], _: Any) -> Any:
        value, *levels = [next(arrays) for _ in output.tensors]
        for splits in reversed(levels):
            value = Ragged(value, splits)
        return value if batched else value.values

    def ragged_pairs(arrays: Iterator[Any], _: Any) -> Any:
        ids, values, splits = next(arrays), next(arrays), next(arrays)
        return (Ragged(ids, splits), Ragged(values, splits)) if batched else (ids, values)

    def sparse(arrays: Iterator[Any], _: Any) -> Any:
        ids, values, splits, shape = next(arrays), next(arrays), next(arrays), next(arrays)
        return _csr(values, ids, splits, tuple(shape.tolist()[not batched :]))

    def sparse_values(arrays: Iterator[Any], before: Any) -> Any:
        # SciPy sorts and sums in place, so two matrices must not share their indices.
        return _csr(next(arrays), before.indices.copy(), next(arrays), before.shape)

    builders: dict[str, _Builder] = {
        "dense": lambda arrays, _: next(arrays),
        "dense_pairs": lambda arrays, _: (next(arrays), next(arrays)),
        "ragged": ragged,
        "ragged_pairs": ragged_pairs,
        "sparse": sparse,
        "sparse_values": sparse_values,
    }
    return builders[output.layout]


def _csr(values: Any, ids: Any, splits: Any, shape: tuple[int, ...]) -> Any:
    import scipy.sparse  # It takes a while, and most datasets do without.

    return scipy.sparse.csr_array((values, ids, splits), shape=shape, copy=False)
