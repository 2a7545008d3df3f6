"""A released import path."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext._src.engine.request import Request
from tensorflow_ext._src.record.parsing import parse_records as parse_records
from tensorflow_ext._src.record.schema import Schema, schema_options
from tensorflow_ext._src.tfdata import assembly

_SECTIONS = {None: "any", False: "features", True: "feature_lists"}


class BatchLayout:
    """Describes a schema to the ops `TfExt>ParseRecords` and `TfExt>GatherRecords`."""

    def __init__(self, schema: Schema, pad: Any, pad_to_multiple: Any, shapes: Any) -> None:
        options = {"pad_to_multiple": pad_to_multiple, "shapes": shapes}
        self._request = Request("records", options | schema_options(schema, pad))

    def attributes(self, batch: list[int | None]) -> dict[str, Any]:
        """Returns the attributes that hold the schema."""
        options = self._request.options
        fields = options["schema"]
        outputs = {output.name: output for output in self._request.outputs(batch)}
        padded = "padded_with_shapes" if options["shapes"] else "padded"

        def layout(field: dict[str, Any]) -> str:
            if outputs[field["name"]].layout == "ragged":
                return "ragged"
            return padded if None in field["shape"] and options["pad"] is not False else "exact"

        lists = {f"{key}s": [field[key] for field in fields] for key in fields[0]}
        lists["sections"] = [_SECTIONS[each] for each in lists.pop("sequences")]
        return lists | {
            "dtypes": list(map(tf.as_dtype, lists["dtypes"])),
            "shapes": list(map(tf.TensorShape, lists["shapes"])),
            "layouts": list(map(layout, fields)),
            "pad_shapes": [tf.TensorShape(outputs[name].shape) for name in lists["names"]],
            "pad_to_multiple": options["pad_to_multiple"],
        }

    def outputs(self, batch: list[int | None]) -> tuple[tf.TensorSpec, ...]:
        """Returns the op's outputs, in order."""
        return tuple(assembly.tensor_specs(self._request.outputs(batch)))

    def assemble(self, tensors: Sequence[tf.Tensor], batch: list[int | None]) -> dict[str, Any]:
        """Returns the op's outputs as a dict."""
        return assembly.assemble(self._request.outputs(batch), tensors, batch)

    def run(self, op: Any, name: str, items: tf.Tensor, **inputs: Any) -> dict[str, Any]:
        """Runs an op whose input `name` is a batch of items, or one, and returns its dict."""
        batch = [None] if items.shape.rank is None else items.shape.as_list()
        attributes = self.attributes(batch) | assembly.output_attributes(self.outputs(batch))
        return self.assemble(op(**{name: items}, **inputs, **attributes, single=not batch), batch)
