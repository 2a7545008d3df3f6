"""Other ways to read a dataset than its own: by position, without its shuffling, or in part."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.sampling.epochs import Shuffle
from tensorflow_ext._src.sampling.examples import Examples
from tensorflow_ext._src.sampling.preprocessing import Transform, map_elements, on_single
from tensorflow_ext._src.tfdata.source import TfSource
from tensorflow_ext._src.tfdata.sources import RecordDataset

# The options under which a source yields each stored row once, singly.
_WHOLE = {"batch_size": None, "shard": None, "epochs": 1, "subset": None, "start_at": 0}
# The options that undo a source's shuffling.
_UNSHUFFLED = {"shuffle": False, "start_at": 0, "bucket_by": None}


class Preprocessed(tf.data.Dataset):
    """A source under a function of a batch. Unlike a `map`, it keeps the way to the source."""

    def __init__(
        self, source: TfSource | Preprocessed, transform: Transform, batched: bool
    ) -> None:
        self.source, self.transform, self.batched = source, transform, batched
        self._mapped = map_elements(source, transform if batched else on_single(transform))
        super().__init__(tf.data.experimental.to_variant(self._mapped))

    def _inputs(self) -> list[tf.data.Dataset]:
        return [self._mapped]

    @property
    def element_spec(self) -> Any:
        """The structure, types and static shapes of an element."""
        return self._mapped.element_spec


def preprocessed(data: tf.data.Dataset, transform: Transform, batched: bool) -> tf.data.Dataset:
    """Returns `data` under a function of a batch, in its order and as accessible as it was."""
    examples = None if batched else as_examples(data, may_index=False)
    if examples is not None:
        return _preprocessed_examples(examples, transform)
    if isinstance(data, TfSource | Preprocessed):
        return Preprocessed(data, transform, batched)
    return map_elements(data, transform if batched else on_single(transform))


def _preprocessed_examples(examples: Examples, transform: Transform) -> Examples:
    def read(indices: tf.data.Dataset) -> tf.data.Dataset:
        in_batches = indices.element_spec.shape.rank == 1
        function = transform if in_batches else on_single(transform)
        return map_elements(examples.read(indices), function)

    return examples.with_read(read)


def as_examples(data: Any, *, may_index: bool = True) -> Examples | None:
    """Returns `data` as examples to read by position, or None for a dataset that has no way to.

    With `may_index`, records that lack an index get one, which takes a pass over them.
    """
    if isinstance(data, Examples):
        return data
    if isinstance(data, RecordDataset):
        return _stored_records(data, may_index)
    if isinstance(data, Preprocessed) and not data.batched:
        inner = as_examples(data.source, may_index=may_index)
        return None if inner is None else _preprocessed_examples(inner, data.transform)
    return None if isinstance(data, tf.data.Dataset) else Examples.of_arrays(data)


def _stored_records(records: RecordDataset, may_index: bool) -> Examples | None:
    """Returns None unless the dataset is unbatched, unsharded, intact and one epoch long."""
    request, count = records._request, records.num_records
    options = request.options
    if (
        any((options.get(name, usual) or None) != (usual or None) for name, usual in _WHOLE.items())
        or not options["has_length"]
        or options["blocks"]  # By position, each record would be a request.
        or (count is None and not may_index)
    ):
        return None
    try:
        records.gather([0])
    except tf.errors.OpError:  # Empty or compressed. Any other fault shows again in the stream.
        return None
    if count is None:
        files = zip(request.paths or (), options["index_paths"], strict=True)
        facts = [native.count_records(path, index, request.reporter) for path, index in files]
        if not all(intact for _, intact in facts):
            return None
        count = sum(listed for listed, _ in facts)
    examples = Examples(count, records.gather, reads_batches=True, shuffle=shuffle_of(records))
    return examples if examples.element_spec == records.element_spec else None


def source_of(data: Any) -> TfSource | None:
    """Returns the source that `data` is, or preprocesses."""
    if isinstance(data, Preprocessed):
        return source_of(data.source)
    return data if isinstance(data, TfSource) else None


def shuffle_of(data: Any) -> Shuffle | None:
    """Returns how a source or examples are shuffled. None for any other dataset."""
    if isinstance(data, Examples):
        return data.order
    source = source_of(data)
    options = {} if source is None else source._request.options
    return Shuffle(options["seed"], options["first_epoch"]) if options.get("shuffle") else None


def reopened(data: TfSource | Preprocessed, **options: Any) -> TfSource | Preprocessed:
    """Returns the same dataset, with other values for those of `options` that its source has."""
    if isinstance(data, Preprocessed):
        return Preprocessed(reopened(data.source, **options), data.transform, data.batched)
    return data._changed({name: options[name] for name in options.keys() & data._request.options})


def unshuffled(data: tf.data.Dataset) -> tf.data.Dataset:
    """Returns a source or examples in the stored order, which uses up no epoch of theirs."""
    if shuffle_of(data) is None:
        return data
    return data.with_shuffle(None) if isinstance(data, Examples) else reopened(data, **_UNSHUFFLED)


def divided(data: Any, fraction: float) -> tuple[tf.data.Dataset, tf.data.Dataset] | None:
    """Returns a source without `fraction` of its rows, and those. None if it has no `subset=`."""
    source = source_of(data)
    if source is None or "subset" not in source._request.options:
        return None
    start, end = source._request.options["subset"] or (0, 1)
    cut = end - (end - start) * fraction
    held = reopened(data, subset=[cut, end], epochs=1, **_UNSHUFFLED)
    return reopened(data, subset=[start, cut]), held
