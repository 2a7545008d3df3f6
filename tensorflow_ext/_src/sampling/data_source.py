"""Train, valid and test splits, with preprocessing that is fitted on train alone."""

from __future__ import annotations

import copy
import weakref
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import tensorflow as tf

from tensorflow_ext import samplers
from tensorflow_ext._src.base import checks
from tensorflow_ext._src.sampling import access, axis_views, preprocessing
from tensorflow_ext._src.sampling.examples import BLOCK, Examples, has_fixed_shapes
from tensorflow_ext._src.sampling.pairing import rows_matching
from tensorflow_ext._src.sampling.preprocessing import map_elements

SPLITS = ("train", "valid", "test")
_Source = TypeVar("_Source", bound="DataSource")
# For each dataset of unknown order that `get` has read, the targets of that pass.
_FIRST_TARGETS: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()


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
            setattr(self, name, access.preprocessed(getattr(self, name), transform, self.batched))
        self._is_preprocessed = True

    def _batches(self, name: str) -> tf.data.Dataset:
        """Returns one unshuffled pass. Examples whose shapes may differ come one to a batch."""
        split = getattr(self, checks.choice("split", name, SPLITS))
        if split is None:
            raise ValueError(f"this needs a {name} split, and the source has none")
        if split.cardinality() == tf.data.INFINITE_CARDINALITY:
            raise ValueError(f"the {name} split is endless; repeat it after the DataSource")
        split = access.unshuffled(split)
        if self.batched:
            return split
        if not has_fixed_shapes(split):
            return split.batch(1)
        if isinstance(split, Examples) and split.count:
            return samplers.sequential(split, BLOCK)
        return split.batch(BLOCK)

    def hold_out(self: _Source, fraction: float, seed: int = 0) -> _Source:
        """Returns a copy in which a random `fraction` of `train` has become `valid`.

        `train` stays shuffled if it was, and `valid` is in the stored order.
        """
        if self.train is None or self.valid is not None:
            raise ValueError("hold_out needs a source with a train split and without a valid one")
        if self._is_preprocessed:
            raise ValueError("hold out first and then call preprocess, or it is fitted on valid")
        if not 0 < fraction < 1:
            raise ValueError(f"a fraction of {fraction} leaves a split empty")
        changed = copy.copy(self)
        examples = None if self.batched else access.as_examples(self.train)
        if examples is None:
            parts = access.divided(self.train, fraction)
            if parts is None:
                raise TypeError(
                    "hold_out needs a train split that can be read by position, or has subset="
                )
            if seed != 0:
                raise ValueError("this split is divided as by subset=, whose draw has no seed")
            changed.train, changed.valid = parts
            return changed
        held = round(examples.count * fraction)
        if not 0 < held < examples.count:
            raise ValueError(f"{fraction} of {examples.count} examples leaves a split empty")
        # The legacy generator, because NumPy promises not to change its numbers.
        order = np.random.RandomState(seed).permutation(examples.count)
        changed.train = examples.subset(np.sort(order[held:]))
        changed.valid = self._for_evaluation(examples).subset(np.sort(order[:held]))
        return changed

    def _for_evaluation(self, train: Examples) -> Any:
        """Returns the examples of `train` as a valid split should have them."""
        return access.unshuffled(train)

    def get(
        self,
        split: str = "train",
        attribute: str = "input",
        view: str | None = None,
        dtype: Any = None,
    ) -> Any:
        """Returns a split's inputs or targets as one NumPy array, or a dict or tuple of them.

        Row i of the inputs belongs to row i of the targets, even if the split is shuffled.

        Args:
            split: `"train"`, `"valid"` or `"test"`.
            attribute: `"input"` or `"target"`.
            view: The order of the axes, such as `"bchw"` for images that are stored as `"bhwc"`.
                `"bf"` flattens each example.
            dtype: A NumPy or TensorFlow type to cast to.
        """
        checks.choice("attribute", attribute, ("input", "target"))
        axis_views.check_view(view)
        if dtype is not None:
            dtype = np.dtype(getattr(dtype, "as_numpy_dtype", dtype))
        arrays = self._inputs(split) if attribute == "input" else self._targets(split)
        return tf.nest.map_structure(
            lambda array: np.ascontiguousarray(axis_views.in_view(array, view), dtype), arrays
        )

    def _read(self, split: str, select: Any) -> list[Any]:
        values = map_elements(
            self._batches(split), lambda batch: tf.nest.map_structure(_dense, select(batch))
        )
        batches = list(values.as_numpy_iterator())
        if not batches:
            raise ValueError(f"the {split} split is empty")
        return batches

    def _needs_pairing(self, split: str) -> bool:
        """Whether a split has targets that `get` can return, and an order that may change."""
        data = getattr(self, checks.choice("split", split, SPLITS))
        if data is None or isinstance(data, Examples) or access.source_of(data) is not None:
            return False
        spec = data.element_spec
        return (
            isinstance(spec, tuple)
            and len(spec) > 1
            and not any(isinstance(part, tf.RaggedTensorSpec) for part in tf.nest.flatten(spec[1]))
        )

    def _targets(self, split: str) -> Any:
        if not self._needs_pairing(split):
            return _joined(self._read(split, _target), f"targets of {split}")
        data = getattr(self, split)
        if data not in _FIRST_TARGETS:
            _FIRST_TARGETS[data] = _joined(self._read(split, _target), f"targets of {split}")
        return tf.nest.map_structure(np.copy, _FIRST_TARGETS[data])

    def _inputs(self, split: str) -> Any:
        if not self._needs_pairing(split):
            return _joined(self._read(split, _input), f"inputs of {split}")
        pairs = self._read(split, lambda batch: (batch[0], batch[1]))
        inputs = _joined([pair[0] for pair in pairs], f"inputs of {split}")
        try:
            targets = _joined([pair[1] for pair in pairs], f"targets of {split}")
        except ValueError:  # They can never be had, so there is nothing to match.
            return inputs
        rows = rows_matching(_FIRST_TARGETS.setdefault(getattr(self, split), targets), targets)
        if rows is None:
            raise ValueError(
                f"this pass over {split} has other targets than the first, so they would not belong"
                " to the inputs; give the DataSource the whole data, or the dataset's cache()"
            )
        return tf.nest.map_structure(lambda array: array[rows], inputs)


def _joined(batches: list[Any], what: str) -> Any:
    def whole(*parts: Any) -> Any:
        if len(shapes := {part.shape[1:] for part in parts}) > 1:
            raise ValueError(
                f"the {what} differ in shape, such as {sorted(shapes)[:2]};"
                " pad them, or pass batched=True if they are batches"
            )
        return np.concatenate(parts)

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
