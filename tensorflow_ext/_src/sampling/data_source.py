"""Train, valid and test splits, with preprocessing that is fitted on train alone."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import tensorflow as tf

from tensorflow_ext import samplers
from tensorflow_ext._src.base import checks
from tensorflow_ext._src.sampling import axis_views, preprocessing
from tensorflow_ext._src.sampling.examples import BLOCK, Examples, as_examples, has_fixed_shapes
from tensorflow_ext._src.sampling.preprocessing import Transform, map_elements

SPLITS = ("train", "valid", "test")
_Source = TypeVar("_Source", bound="DataSource")


class DataSource:
    """Up to three datasets of `(input, target)`, as the attributes `train`, `valid` and `test`.

    >>> source = DataSource(([1.0, 3.0], [0, 1]), input_preprocess=lambda x: x / 2)
    >>> source.get("train", "input").tolist()
    [0.5, 1.5]

    Args:
        train: A dataset, or arrays. Input and target may be dicts or tuples. A third part, such as
            a sample weight, is passed on, and an element that is no tuple is an input alone.
        valid: The same, for validation.
        test: The same, for testing.
        input_preprocess: A layer or a function of a batch. If it has `adapt`, that is given the
            batches of `train`. A list is applied in turn, each step fitted on the output of those
            before it. A dict or a tuple has the preprocessing for each part.
        target_preprocess: The same, for targets.
        batched: Whether the datasets yield batches instead of single examples.
        classes: The name of each label.
    """

    def __init__(
        self,
        train: Any = None,
        valid: Any = None,
        test: Any = None,
        *,
        input_preprocess: Any = None,
        target_preprocess: Any = None,
        batched: bool = False,
        classes: Sequence[str] | None = None,
    ) -> None:
        if train is None and valid is None and test is None:
            raise ValueError("a DataSource needs at least one of train, valid and test")
        self.batched = checks.flag("batched", batched)
        self.classes = None if classes is None else list(classes)
        self.train, self.valid, self.test = map(self._as_dataset, (train, valid, test))
        self._is_preprocessed = False
        self._preprocess(input_preprocess, target_preprocess)

    def _as_dataset(self, data: Any) -> Any:
        if data is None or isinstance(data, tf.data.Dataset):
            return data
        if self.batched:
            raise ValueError("batched=True is for datasets; arrays have a row for each example")
        return Examples.of_arrays(data)

    def preprocess(
        self: _Source, input_preprocess: Any = None, target_preprocess: Any = None
    ) -> _Source:
        """Returns a copy with further preprocessing, which is fitted as in the constructor."""
        changed = copy.copy(self)
        changed._preprocess(input_preprocess, target_preprocess)
        return changed

    def _preprocess(self, input_preprocess: Any, target_preprocess: Any) -> None:
        if input_preprocess is None and target_preprocess is None:
            return
        present = [name for name in SPLITS if getattr(self, name) is not None]
        if target_preprocess is not None:
            for name in present:
                _target(getattr(self, name).element_spec)
        on_input = preprocessing.fit(input_preprocess, lambda: self._batches("train"), _input)
        on_target = preprocessing.fit(target_preprocess, lambda: self._batches("train"), _target)

        def transform(batch: Any) -> Any:
            if not isinstance(batch, tuple):
                return on_input(batch)
            return (on_input(batch[0]), *map(on_target, batch[1:2]), *batch[2:])

        for name in present:
            setattr(self, name, self._transformed(getattr(self, name), transform))
        self._is_preprocessed = True

    def _transformed(self, split: tf.data.Dataset, transform: Transform) -> tf.data.Dataset:
        if self.batched:
            return map_elements(split, transform)
        on_single = preprocessing.on_single(transform)
        examples = as_examples(split)
        if examples is None:
            return map_elements(split, on_single)

        def read(indices: tf.data.Dataset) -> tf.data.Dataset:
            in_batches = indices.element_spec.shape.rank == 1
            return map_elements(examples.read(indices), transform if in_batches else on_single)

        return examples.with_read(read)

    def _batches(self, name: str) -> tf.data.Dataset:
        """Returns one pass over a split. Examples whose shapes may differ come one to a batch."""
        split = getattr(self, checks.choice("split", name, SPLITS))
        if split is None:
            raise ValueError(f"this needs a {name} split, and the source has none")
        if split.cardinality() == tf.data.INFINITE_CARDINALITY:
            raise ValueError(f"the {name} split is endless; repeat it after the DataSource")
        if self.batched:
            return split
        if not has_fixed_shapes(split):
            return split.batch(1)
        if isinstance(split, Examples) and split.count:
            return samplers.sequential(split, BLOCK)
        return split.batch(BLOCK)

    def hold_out(self: _Source, fraction: float, seed: int = 0) -> _Source:
        """Returns a copy in which a random `fraction` of `train` has become `valid`."""
        if self.train is None or self.valid is not None:
            raise ValueError("hold_out needs a source with a train split and without a valid one")
        if self._is_preprocessed:
            raise ValueError("hold out first and then call preprocess, or it is fitted on valid")
        examples = None if self.batched else as_examples(self.train)
        if examples is None:
            raise TypeError("hold_out needs a train split that can be read by position")
        held = round(examples.count * fraction)
        if not 0 < held < examples.count:
            raise ValueError(f"{fraction} of {examples.count} examples leaves a split empty")
        # The legacy generator, because NumPy promises not to change its numbers.
        order = np.random.RandomState(seed).permutation(examples.count)
        changed = copy.copy(self)
        changed.train = examples.subset(np.sort(order[held:]))
        changed.valid = examples.subset(np.sort(order[:held]))
        return changed

    def get(
        self,
        split: str = "train",
        attribute: str = "input",
        view: str | None = None,
        dtype: Any = None,
    ) -> Any:
        """Returns a split's inputs or targets as one NumPy array, or a dict or tuple of them.

        Args:
            split: `"train"`, `"valid"` or `"test"`.
            attribute: `"input"` or `"target"`.
            view: The order of the axes, such as `"bchw"` for images that are stored as `"bhwc"`.
                `"bf"` flattens each example.
            dtype: A NumPy or TensorFlow type to cast to.
        """
        selectors = {"input": _input, "target": _target}
        select = selectors[checks.choice("attribute", attribute, selectors)]
        axis_views.check_view(view)
        if dtype is not None:
            dtype = np.dtype(getattr(dtype, "as_numpy_dtype", dtype))
        values = map_elements(
            self._batches(split), lambda batch: tf.nest.map_structure(_dense, select(batch))
        )
        batches = list(values.as_numpy_iterator())
        if not batches:
            raise ValueError(f"the {split} split is empty")

        def whole(*parts: Any) -> Any:
            if len(shapes := {part.shape[1:] for part in parts}) > 1:
                raise ValueError(
                    f"the {attribute}s of {split} differ in shape, such as {sorted(shapes)[:2]};"
                    " pad them, or pass batched=True if they are batches"
                )
            array = axis_views.in_view(np.concatenate(parts), view)
            return np.ascontiguousarray(array, dtype)

        return tf.nest.map_structure(whole, *batches)


def _input(element: Any) -> Any:
    return element[0] if isinstance(element, tuple) else element


def _target(element: Any) -> Any:
    if not isinstance(element, tuple) or len(element) < 2:
        raise ValueError("the split has no targets: its elements are not (input, target)")
    return element[1]


def _dense(value: Any) -> Any:
    if isinstance(value, tf.RaggedTensor):
        raise ValueError("a ragged tensor is no array; pad it first")
    return tf.sparse.to_dense(value) if isinstance(value, tf.SparseTensor) else value
