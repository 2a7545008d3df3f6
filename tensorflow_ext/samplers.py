"""Orders in which to read examples and text, as datasets.

A sampler is a function of its seed, the epoch and the step. It runs without Python, each new
iteration is the next epoch, and a checkpoint of its iterator restores both epoch and step.
"""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.sampling import access, token_ids
from tensorflow_ext._src.sampling.epochs import (
    Shuffle,
    epoch_positions,
    epoch_steps,
    permuted,
    spread_seed,
)
from tensorflow_ext._src.sampling.examples import BLOCK, Examples, host_tensor, unbatched
from tensorflow_ext._src.sampling.streams import stream_batches
from tensorflow_ext._src.sampling.token_ids import END_ID, PAD_ID, START_ID
from tensorflow_ext._src.tfdata.tf_compat import unconverted

__all__ = ["balanced", "context_windows", "sentences", "sequential", "shuffled", "text_stream"]


@unconverted
def sequential(
    data: Any,
    batch_size: int | None = None,
    *,
    epoch_size: int | None = None,
    drop_remainder: bool = False,
    first_epoch: int = 0,
) -> tf.data.Dataset:
    """Reads examples in their order. A shuffled source stays shuffled.

    >>> sampler = sequential(5, 3, epoch_size=3)
    >>> [batch.numpy().tolist() for _ in range(2) for batch in sampler]
    [[0, 1, 2], [3, 4, 0]]

    Args:
        data: A dataset of single examples, arrays with a row for each, or a number, which gives
            positions below it.
        batch_size: Examples in a batch. `None` gives single examples.
        epoch_size: Examples in an epoch, by default all. The next epoch continues where the last
            stopped, and after the last example comes the first.
        drop_remainder: Leave out an epoch's last short batch.
        first_epoch: The number of the first epoch.
    """
    return _sample(data, batch_size, None, epoch_size, drop_remainder, first_epoch)


@unconverted
def shuffled(
    data: Any,
    batch_size: int | None = None,
    *,
    seed: int = 0,
    epoch_size: int | None = None,
    drop_remainder: bool = False,
    first_epoch: int = 0,
) -> tf.data.Dataset:
    """As `sequential`, but each pass over the data is another permutation of all of it.

    No example comes again before all have come. A dataset that cannot be read by position is
    shuffled in a buffer that holds all of it.
    """
    seed = checks.integer("seed", seed, -(2**63))
    return _sample(data, batch_size, seed, epoch_size, drop_remainder, first_epoch)


def _sample(
    data: Any,
    batch_size: int | None,
    seed: int | None,
    epoch_size: int | None,
    drop_remainder: bool,
    first_epoch: int,
) -> tf.data.Dataset:
    batch_size = _optional("batch_size", batch_size)
    epoch_size = _optional("epoch_size", epoch_size)
    first_epoch = checks.integer("first_epoch", first_epoch, 0, 2**40)
    drop_remainder = checks.flag("drop_remainder", drop_remainder)
    if drop_remainder and batch_size and epoch_size:
        # So that the next epoch starts with what did not fill a batch.
        whole = checks.integer("epoch_size", epoch_size, batch_size) // batch_size
        epoch_size = whole * batch_size
    if isinstance(data, numbers.Integral):
        examples: Examples | None = Examples.computed(checks.integer("data", data), tf.identity)
    else:
        examples = access.as_examples(data, may_index=seed is not None or epoch_size is not None)
    if examples is None:
        return stream_batches(data, batch_size, seed, epoch_size, drop_remainder, first_epoch)
    if seed is None and examples.order is not None:
        seed, first_epoch = examples.order.seed, examples.order.first_epoch + first_epoch
    count = examples.count
    if count == 0:
        raise ValueError("data has no examples")
    size = epoch_size or count
    if batch_size and examples.reads_batches:
        return examples.read(
            epoch_positions(count, size, batch_size, drop_remainder, seed, first_epoch)
        )
    if seed is not None and size == count:
        # These can still be held out, or read by position.
        singles = Examples(
            count,
            examples.read,
            reads_batches=examples.reads_batches,
            in_blocks=False,
            shuffle=Shuffle(seed, first_epoch),
        )
    else:
        blocks = epoch_positions(count, size, BLOCK, False, seed, first_epoch)
        singles = examples.read(unbatched(blocks, size))
    return singles.batch(batch_size, drop_remainder) if batch_size else singles


def _optional(name: str, value: int | None) -> int | None:
    return None if value is None else checks.integer(name, value, 1)


@unconverted
def balanced(
    labels: Any, seed: int = 0, *, batch_size: int | None = None, first_epoch: int = 0
) -> tf.data.Dataset:
    """Yields positions without end: of a uniformly drawn class, a uniformly drawn member.

    `labels` is a vector of numbers or strings. Give the result to a dataset's `gather`.
    """
    labels = np.asarray(labels)
    if labels.ndim != 1 or not len(labels):
        raise ValueError(f"labels must be a vector that is not empty, got the shape {labels.shape}")
    shape = [] if batch_size is None else [checks.integer("batch_size", batch_size, 1)]
    base = spread_seed(seed)
    members, starts, sizes = map(host_tensor, _groups(labels))

    def draw(epoch: tf.Tensor, step: tf.Tensor) -> tf.Tensor:
        chance = tf.random.stateless_uniform([2, *shape], [base + epoch, step], 0, 2**62, tf.int64)
        group = chance[0] % len(sizes)
        return tf.gather(members, tf.gather(starts, group) + chance[1] % tf.gather(sizes, group))

    return epoch_steps(None, first_epoch).map(unconverted(draw))


def _groups(keys: Any) -> tuple[Any, Any, Any]:
    """Returns the positions ordered by key, and where each key's start and how many they are."""
    _, sizes = np.unique(keys, return_counts=True)
    return np.argsort(keys, kind="stable"), np.cumsum(sizes) - sizes, sizes


@unconverted
def text_stream(
    ids: Any, batch_size: int, steps: int, *, drop_remainder: bool = False
) -> tf.data.Dataset:
    """Yields `(inputs, targets)` of `[batch_size, steps]`, whose rows continue across batches.

    >>> [inputs.numpy().tolist() for inputs, _ in text_stream(range(9), 2, 2)]
    [[[0, 1], [4, 5]], [[2, 3], [6, 7]]]

    The text is cut into `batch_size` equal rows, which leaves out fewer than `batch_size` ids at
    its end. The last batch may have fewer steps, unless `drop_remainder` leaves it out.
    """
    vector = token_ids.id_vector(ids)
    rows = checks.integer("batch_size", batch_size, 1)
    steps = checks.integer("steps", steps, 1)
    least = steps if checks.flag("drop_remainder", drop_remainder) else 1
    length = (vector.shape[0] - 1) // rows
    if length < least:
        raise ValueError(f"a batch needs {rows * least + 1} ids, got {vector.shape[0]}")

    def batch(columns: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        places = tf.range(rows, dtype=tf.int64)[:, None] * length + columns
        return tf.gather(vector, places), tf.gather(vector, places + 1)

    return sequential(length, steps, drop_remainder=drop_remainder).map(unconverted(batch))


@unconverted
def sentences(
    ids: Any,
    batch_size: int,
    steps: int | None = None,
    *,
    seed: int = 0,
    drop_remainder: bool = False,
    first_epoch: int = 0,
    start_id: int = START_ID,
    end_id: int = END_ID,
) -> tf.data.Dataset:
    """Yields `({"ids": inputs, "begin": flags}, targets)` for groups of equally long sentences.

    Each epoch has every sentence once, in other groups and in another order.

    Args:
        ids: A vector in which `end_id` closes each sentence.
        batch_size: The most sentences in a group.
        steps: Cut a group into batches of this many words. `begin`, a bool for each row, is true
            in the first, where a recurrent model should forget its state. `None` keeps it whole.
        seed: With the epoch's number, fixes the groups and their order.
        drop_remainder: Leave out groups of fewer than `batch_size` sentences.
        first_epoch: The number of the first epoch.
        start_id: The input at a sentence's first word.
        end_id: The target after its last word.
    """
    examples, lengths = token_ids.sentence_examples(token_ids.id_vector(ids), start_id, end_id)
    rows = checks.integer("batch_size", batch_size, 1)
    steps = _optional("steps", steps)
    drop_remainder = checks.flag("drop_remainder", drop_remainder)
    base = spread_seed(seed)
    by_length, starts, sizes = _groups(lengths)
    counts = sizes // rows if drop_remainder else -(-sizes // rows)
    if not counts.any():
        raise ValueError(f"no {rows} sentences are equally long; do without drop_remainder")
    firsts = np.concatenate([np.arange(count) * rows for count in counts])
    groups = host_tensor(np.stack([starts.repeat(counts), sizes.repeat(counts), firsts], axis=1))
    members = host_tensor(by_length)

    def group(epoch: tf.Tensor, step: tf.Tensor) -> tf.Tensor:
        number = permuted(step, len(firsts), base, epoch)
        start, size, first = tf.unstack(tf.gather(groups, number))
        ranks = tf.range(first, tf.minimum(first + rows, size))
        ranks = tf.ensure_shape(ranks, [rows if drop_remainder else None])
        return tf.gather(members, start + permuted(ranks, size, base + 1 + start, epoch))

    def piece(inputs: tf.Tensor, targets: tf.Tensor, first: Any = 0) -> Any:
        words = slice(first, None if steps is None else first + steps)
        begin = tf.zeros_like(inputs[:, 0], tf.bool) | (first == 0)
        return {"ids": inputs[:, words], "begin": begin}, targets[:, words]

    def pieces(inputs: tf.Tensor, targets: tf.Tensor) -> tf.data.Dataset:
        cuts = tf.data.Dataset.range(0, tf.shape(inputs, tf.int64)[1], steps)
        return cuts.map(unconverted(lambda first: piece(inputs, targets, first)))

    whole = examples.read(epoch_steps(len(firsts), first_epoch).map(unconverted(group)))
    if steps is None:
        return whole.map(unconverted(piece))
    total = int(np.dot(counts, -(-lengths[by_length[starts]] // steps)))
    return whole.flat_map(unconverted(pieces)).apply(tf.data.experimental.assert_cardinality(total))


@unconverted
def context_windows(
    ids: Any, size: int, *, start_id: int = START_ID, end_id: int = END_ID, pad_id: int = PAD_ID
) -> Examples:
    """Returns `(context, target)` for every id: the `size` ids before it in its sentence.

    >>> [(x.numpy().tolist(), int(y)) for x, y in context_windows([7, 3, 8, 3], 2)]
    [([0, 2], 7), ([2, 7], 3), ([0, 2], 8), ([2, 8], 3)]

    As in the One Billion Word benchmark, `start_id` precedes a sentence, `end_id` is predicted, and
    nothing of the previous sentence is seen: `pad_id` stands there. Windows are made as they are
    read. Give the result to `sequential` or `shuffled` for batches.
    """
    size = checks.integer("size", size, 1)
    return token_ids.context_examples(token_ids.id_vector(ids), size, start_id, end_id, pad_id)
