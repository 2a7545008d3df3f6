"""Lines of libsvm and libffm: `label[:weight] [qid:n] [field:]id:value ... [# comment]`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext import _arguments, _text_arguments
from tensorflow_ext._loader import ops
from tensorflow_ext._source import FileSource, SourceOptions, on_host
from tensorflow_ext._text_tensors import Output
from tensorflow_ext._tracing import unconverted


@unconverted
def parse_libsvm(
    records: Any,
    max_id: int | None,
    *,
    index_base: int = 0,
    multilabel: bool = False,
    duplicates: str = "keep",
    ffm: bool = False,
    dtype: Any = tf.float32,
    name: str | None = None,
) -> dict[str, Any]:
    """Returns `label`, sparse `features`, `qid` (-1 if absent) and `weight` (1 if absent).

    >>> batch = parse_libsvm(["1 qid:7 2:0.5 0:4", "-1"], 3)
    >>> tf.sparse.to_dense(batch["features"]).numpy().tolist(), batch["qid"].numpy().tolist()
    ([[4.0, 0.0, 0.5], [0.0, 0.0, 0.0]], [7, -1])

    Args:
        records: A vector of strings, one for each row.
        max_id: The width of `features`. `None` means the widest row of the batch.
        index_base: 0, or 1 to subtract one from each id. It is never guessed.
        multilabel: Labels are lists such as `2,5`, which may be empty, and `label` is ragged.
        duplicates: For an id that a row repeats: `"keep"`, `"last"`, `"sum"` or `"error"`.
        ffm: Features are `field:id:value`. `fields` is sparse, with the indices of `features`.
        dtype: float32 or float64, for features, labels and weights.
        name: The op's name.
    """
    lines = _Format(max_id, index_base, multilabel, duplicates, ffm, dtype)
    rows = _text_arguments.records(records)
    batch = [rows.shape.with_rank(1)[0]]
    specs = lines.specs(batch)
    flat = tf.nest.flatten(specs)
    tensors = ops().tf_ext_parse_libsvm(
        rows,
        **lines.attributes,
        output_types=[spec.dtype for spec in flat],
        output_shapes=[spec.shape for spec in flat],
        name=name,
    )
    return lines.assemble(tf.nest.pack_sequence_as(specs, tensors), batch)


class LibsvmDataset(FileSource):
    """The rows of libsvm or libffm files, plain or compressed with gzip or zstd.

    An element is what `parse_libsvm` returns, and the arguments of that mean the same here. Blank
    lines and lines with only a comment are not rows.

    Args:
        filenames: A path, pattern, directory or URL, a list of them, or a string tensor.
        batch_size: Rows in a batch. `None` gives single rows.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Rows are dealt in turn: every
            shard reads all bytes, and parses only its own rows.
        on_error: `"raise"` delivers the rows before a bad one and raises. `"skip"` reports it on
            standard error and goes on.
    """

    def __init__(
        self,
        filenames: Any,
        max_id: int | None,
        batch_size: int | None = None,
        *,
        index_base: int = 0,
        multilabel: bool = False,
        duplicates: str = "keep",
        ffm: bool = False,
        dtype: Any = tf.float32,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
    ) -> None:
        options = SourceOptions.check(batch_size, drop_remainder, shard, on_error)
        lines = _Format(max_id, index_base, multilabel, duplicates, ffm, dtype)
        batch = options.batch_shape
        specs = lines.specs(batch)
        with on_host():
            variant = ops().tf_ext_libsvm_dataset(
                **_text_arguments.files(filenames),
                **lines.attributes,
                **options.attributes(tf.nest.flatten(specs)),
            )
            super().__init__(variant, specs, options, lambda *parts: lines.assemble(parts, batch))


class _Format:
    """The checked options, and the outputs in the kernel's order."""

    def __init__(
        self, max_id: Any, index_base: Any, multilabel: Any, duplicates: Any, ffm: Any, dtype: Any
    ) -> None:
        width = _text_arguments.width(max_id)
        dtype = _text_arguments.dtype("dtype", dtype, (tf.float32, tf.float64))
        self.attributes = {
            "max_id": width,
            "index_base": _arguments.integer("index_base", index_base, 0, 1),
            "multilabel": _arguments.flag("multilabel", multilabel),
            "duplicates": _text_arguments.duplicates(duplicates),
            "ffm": _arguments.flag("ffm", ffm),
            "dtype": dtype,
        }
        self._outputs = {
            "features": Output("sparse", dtype, width),
            **({"fields": Output("ragged", tf.int64)} if ffm else {}),
            "label": Output("ragged" if multilabel else "fixed", dtype),
            "qid": Output("fixed", tf.int64),
            "weight": Output("fixed", dtype),
        }

    def specs(self, batch: Sequence[int | None]) -> tuple[Any, ...]:
        return tuple(output.specs(batch) for output in self._outputs.values())

    def assemble(self, parts: Sequence[Any], batch: Sequence[int | None]) -> dict[str, Any]:
        row: dict[str, Any] = {}
        for (name, output), tensors in zip(self._outputs.items(), parts, strict=True):
            if name == "fields":
                row[name] = row["features"].with_values(tensors[0])
            else:
                row[name] = output.assemble(tensors, batch)
        return row
