"""The first release's form of a column spec, which its pickles hold and its op takes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Output:
    """Pickles name this class."""

    layout: str
    dtype: Any
    width: int = -1


def options_of_pickle(kind: str, state: dict[str, Any]) -> dict[str, Any]:
    """Returns a spec's options, given the attributes that it was pickled with."""
    sources = [each.decode() if isinstance(each, bytes) else each for each in state["sources"]]
    options = {"kind": kind, "source": sources if state["_stacked"] else sources[0]}
    size, marks = state.get("_size", 0), state.get("_delimiters", b"")
    if "_default" in state:
        options["default"] = state["_default"]
    if kind in ("number", "ids", "key_values"):
        options["dtype"] = state["output"].dtype.name
    if kind in ("hashed", "keys"):
        options["num_buckets"] = size or None
    if kind == "keys":
        options |= {"key": state["_mode"], "delimiter": marks[:1], "kv_delim": marks[1:]}
    if kind in ("ids", "key_values"):
        options |= {
            "max_id": None if size < 0 else size,
            "delimiter": marks,
            "layout": state["output"].layout.removesuffix("_pairs"),
            "duplicates": state["_mode"],
        }
    return options


def op_attributes(options: dict[str, Any], sources: list[bytes | int]) -> dict[str, list[Any]]:
    """Returns a spec's items of the lists that `TfExt>TableDataset` takes."""
    import tensorflow as tf

    kind = options["kind"]
    layout = options.get("layout", "stacked" if isinstance(options["source"], list) else "fixed")
    if kind == "keys" or (kind, layout) == ("key_values", "ragged"):
        layout = "ragged_pairs"
    max_id = options.get("max_id", options.get("num_buckets") or 0)
    dtype = options.get(
        "dtype", {"text": "string", "bool": "bool", "keys": "float32"}.get(kind, "int64")
    )
    return {
        "kinds": [kind],
        "dtypes": [tf.as_dtype(dtype)],
        "layouts": [layout],
        "sizes": [-1 if max_id is None else max_id],
        "defaults": [options.get("default", b"")],
        "list_delimiters": [options.get("delimiter", b"") + options.get("kv_delim", b"")],
        "modes": [options.get("duplicates", options.get("key", ""))],
        "source_counts": [len(sources)],
        "source_names": [each if isinstance(each, bytes) else b"" for each in sources],
        "source_positions": [each if isinstance(each, int) else -1 for each in sources],
    }


def output_of(attributes: dict[str, list[Any]]) -> Output:
    """Returns the output that a spec's `op_attributes` describe."""
    [layout], [dtype], [kind] = attributes["layouts"], attributes["dtypes"], attributes["kinds"]
    [width] = attributes["source_counts" if layout in ("fixed", "stacked") else "sizes"]
    return Output(layout, dtype, -1 if kind == "keys" else width)
