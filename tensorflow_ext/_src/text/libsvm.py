"""Lines of libsvm and libffm: `label[:weight] [qid:n] [field:]id:value ... [# comment]`."""

from __future__ import annotations

from typing import Any

from tensorflow_ext._src.engine.request import Request, Source, given
from tensorflow_ext._src.text import text_checks


class LibsvmArguments(Source):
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
        max_errors: With `"skip"`, raise at the fault after so many in one iteration.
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
        dtype: Any = "float32",
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
        max_errors: int | None = None,
    ) -> None:
        options = given(locals()) | {"dtype": text_checks.type_name(dtype)}
        self._open(Request("libsvm", options).of_files(filenames))
