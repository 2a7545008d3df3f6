"""Lines of libsvm and libffm: `label[:weight] [qid:n] [field:]id:value ... [# comment]`."""

from __future__ import annotations

from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.engine.request import Arrangement, Request, Source, given
from tensorflow_ext._src.text import text_checks


class LibsvmArguments(Source):
    """The rows of libsvm or libffm files, plain or compressed.

    An element is what `parse_libsvm` returns, and the arguments of that mean the same here. Blank
    lines and lines with only a comment are not rows.

    Args:
        filenames: A path, pattern, directory or URL, a list of them, or a string tensor.
        batch_size: Rows in a batch. `None` gives single rows.
        label: `"label"` yields `(the other outputs, the label)`, as `model.fit` takes them.
        shuffle: Read each epoch in another order. Blocks from all files are permuted, and their
            rows are mixed within `shuffle_bytes` of memory.
        seed: With the epoch's number, fixes the order.
        epochs: How many epochs one iteration reads; `None` is endless. Batches do not span them.
        first_epoch: The number of the first epoch. Each new iteration continues the count.
        shuffle_bytes: How much memory the parsed rows that are mixed may take.
        subset: `(start, end)` within 0 and 1. `(0, 0.8)` and `(0.8, 1)` share no row and miss
            none, whatever the shuffle, shards and batch size.
        subset_by: `"qid"` keeps the rows of a query in one subset. `None` draws each row, or each
            group, by itself.
        group_by: `"qid"` makes `batch_size` count the runs of rows with one qid, which stay whole.
            The output `group_splits` says where they start and end.
        query_file: LightGBM's file of group sizes, or a list of one for each data file. It implies
            `group_by="qid"`, and the qids count the queries from 0.
        drop_remainder: Leave out an epoch's last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`.
        shard_by: `"row"` deals rows in turn, so every shard reads all bytes. `"block"` deals byte
            ranges, row groups or compressed files, so a shard reads only its share. A shuffle
            always does.
        on_error: `"raise"` delivers the rows before a bad one and raises. `"skip"` reports it on
            standard error and goes on.
        max_errors: With `"skip"`, raise at the fault after so many in one iteration.
        storage_options: For fsspec's client of a URL: its keys or endpoint, say.
        cache_dir: A local directory that keeps what was fetched from URLs.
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
        label: str | None = None,
        shuffle: bool = False,
        seed: int = 0,
        epochs: int | None = 1,
        first_epoch: int = 0,
        shuffle_bytes: int = 2**28,
        subset: tuple[float, float] | None = None,
        subset_by: str | None = None,
        group_by: str | None = None,
        query_file: Any = None,
        drop_remainder: bool = False,
        shard: Any = None,
        shard_by: str = "row",
        on_error: str = "raise",
        max_errors: int | None = None,
        storage_options: dict[str, Any] | None = None,
        cache_dir: Any = None,
    ) -> None:
        options = given(locals(), but=["label", "query_file"])
        options["dtype"] = text_checks.type_name(dtype)
        if query_file is not None:
            options["query_files"] = checks.static_paths(query_file, "query_file")
            if options["query_files"] is None:
                raise TypeError("query_file must be known now, and not only at run time")
            options["group_by"] = group_by or "qid"
        request = Request("libsvm", options, Arrangement(label=label))
        checks.choice("label", label, [None, *(output.name for output in request.outputs([]))])
        self._open(request.of_files(filenames, beside="query_files"))
