"""TFRecord files of Examples as a dataset."""

from __future__ import annotations

import os
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_ext import _arguments, record_files
from tensorflow_ext._core import native
from tensorflow_ext._loader import ops
from tensorflow_ext._source import FileSource, SourceOptions, on_host, symbolic_names
from tensorflow_ext._tracing import unconverted
from tensorflow_ext.errors import DamagedDataError
from tensorflow_ext.record_files import RecordFile
from tensorflow_ext.record_parsing import BatchLayout
from tensorflow_ext.schema import Schema, as_schema

# A guess reads this much, which takes about a second at most.
_GUESS_RECORDS = 100_000
_GUESS_BYTES = 256 << 20


class RecordDataset(FileSource):
    """Reads, checks, parses and batches `Example`s or `SequenceExample`s in one kernel.

    ```python
    tfe.write_records("train", samples)
    model.fit(tfe.RecordDataset("train", 32, label="label", shuffle=True, pad=True), epochs=3)
    ```

    Args:
        filenames: A directory from `write_records`, or any TFRecord path, pattern, directory or
            URL, a list of them, or a string tensor.
        batch_size: Records in a batch. `None` gives single records.
        schema: As for `parse_records`. By default the manifest's, or else inferred.
        keys: Read only these fields.
        label: Yield `(features, label)`. A list of keys gives a dict of labels.
        pad: As for `parse_records`, like `pad_to_multiple` and `shapes`.
        shuffle: Read each epoch in another permutation of the whole dataset. It needs
            uncompressed files, and builds their indexes if they have none.
        seed: With the epoch's number, fixes the permutation.
        epochs: How many epochs one iteration reads; `None` is endless. Batches do not span them.
        first_epoch: The number of the first epoch. Each new iteration continues the count.
        drop_remainder: Leave out an epoch's last short batch, and give all shards as many batches.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Records are dealt in turn, after
            shuffling. Unshuffled, every shard reads through all files.
        on_error: `"raise"` delivers what precedes a fault and raises. `"skip"` reports it on
            standard error and goes on.
        index: One index file for each data file, if they are kept elsewhere, as DALI's often are.
    """

    def __init__(
        self,
        filenames: Any,
        batch_size: int | None = None,
        *,
        schema: Mapping[str, Any] | None = None,
        keys: Sequence[str] | None = None,
        label: str | Sequence[str] | None = None,
        pad: bool | Mapping[str, Sequence[int | None]] = False,
        pad_to_multiple: int = 1,
        shapes: bool = True,
        shuffle: bool = False,
        seed: int = 0,
        epochs: int | None = 1,
        first_epoch: int = 0,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
        index: Any = None,
    ) -> None:
        options = SourceOptions.check(batch_size, drop_remainder, shard, on_error)
        order = {
            "shuffle": _arguments.flag("shuffle", shuffle),
            "seed": _arguments.integer("seed", seed, -(2**63)),
            "epochs": -1 if epochs is None else _arguments.integer("epochs", epochs, 0, 2**40),
            "first_epoch": _arguments.integer("first_epoch", first_epoch, 0, 2**61),
        }
        labels = [] if label is None else _arguments.names("label", label)
        self._label = label if isinstance(label, str | None) else labels
        chosen = (
            [] if keys is None else list(dict.fromkeys(_arguments.names("keys", keys) + labels))
        )
        fields = None if schema is None else as_schema(schema)
        origin = "stated"

        names = _arguments.static_paths(filenames)
        files: list[RecordFile] = []
        if names is not None:
            try:
                files = record_files.resolve(names)
                if fields is None:
                    fields, origin = _find_schema(files, chosen, options.on_error == "skip")
                    record_files.require_fields(fields, names)
            except DamagedDataError as error:
                raise tf.errors.DataLossError(None, None, str(error)) from None
        if fields is None:
            raise ValueError("file names that are known only at run time need schema=")
        for key in (*chosen, *labels):
            _arguments.choice("a key in keys or label", key, fields)
        self._fields = {key: fields[key] for key in chosen or fields}
        self._layout = BatchLayout(self._fields, pad, pad_to_multiple, shapes)

        index_paths = _index_paths(index, len(files))
        equal_shards = options.drop_remainder and (options.shard or (0, 1))[1] > 1
        facts = [
            _count(file, given, shuffles=bool(order["shuffle"]), needed=equal_shards)
            for file, given in zip(files, index_paths, strict=True)
        ]
        counts = [count for count, _ in facts]
        self._num_records = None if names is None or -1 in counts else sum(counts)

        batch = options.batch_shape
        outputs = self._layout.outputs(batch)
        with on_host():
            self._kernel = ops().tf_ext_record_dataset(
                symbolic_names(filenames)
                if names is None
                else tf.constant([os.fsencode(file.path) for file in files], tf.string),
                tf.constant(counts, tf.int64),
                tf.constant(index_paths, tf.string),
                uuid.uuid4().hex,
                resolve=names is None,
                schema_origin=origin,
                has_length=names is not None
                and options.on_error == "raise"
                and all(trusted for _, trusted in facts),
                **order,
                **self._layout.attributes(batch),
                **options.attributes(outputs),
            )
            layout, split = self._layout, self._label
            super().__init__(
                self._kernel,
                outputs,
                options,
                lambda *tensors: _split(layout.assemble(tensors, batch), split),
            )

    @property
    def schema(self) -> Schema:
        """The fields that are read."""
        return dict(self._fields)

    @property
    def num_records(self) -> int | None:
        """How many records the files hold, or None if no manifest or index says."""
        return self._num_records

    @unconverted
    def gather(self, indices: Any) -> Any:
        """Reads records by their position in the files, whatever the shuffling and the shard.

        A vector of positions gives one batch, a scalar one record, and a dataset of either gives
        a dataset. A record that cannot be read is an error under either `on_error`.
        """
        if isinstance(indices, tf.data.Dataset):
            return indices.map(self.gather)
        positions = tf.convert_to_tensor(indices, dtype_hint=tf.int64)
        if not positions.dtype.is_integer:
            raise TypeError(f"indices must be integers, got {positions.dtype.name}")
        with on_host():
            record = self._layout.run(
                ops().tf_ext_gather_records,
                "indices",
                tf.cast(positions, tf.int64),
                dataset=self._kernel,
            )
        return _split(record, self._label)


def _split(record: dict[str, Any], label: str | list[str] | None) -> Any:
    if label is None:
        return record
    target = (
        record.pop(label) if isinstance(label, str) else {key: record.pop(key) for key in label}
    )
    return record, target


def _find_schema(files: list[RecordFile], keys: list[str], skip: bool) -> tuple[Schema, str]:
    """Returns a schema, and the op's `schema_origin`."""
    stored = record_files.stored_schema(files, keys)
    if stored is not None and all(file.has_manifest for file in files):
        return stored, "stated"

    def sample(keys: list[str]) -> Schema:
        return record_files.sample_schema(
            files, keys, _GUESS_RECORDS, _GUESS_BYTES, skip_bad_records=skip
        )

    schema = stored if stored and stored.keys() >= set(keys) else sample(keys)
    if not schema.keys() >= set(keys):
        # Either a name that inference made up, or a mistake, whose error should list all keys.
        schema = sample([])
    return schema, "guessed_keys" if keys else "guessed"


def _index_paths(index: Any, files: int) -> list[bytes]:
    if index is None:
        return [b""] * files
    paths = _arguments.static_paths(index, "index")
    if paths is None or len(paths) != files:
        raise ValueError(f"index must name one file for each of the {files} known data files")
    return paths


def _count(file: RecordFile, given: bytes, *, shuffles: bool, needed: bool) -> tuple[int, bool]:
    """Returns a file's number of records or -1, and whether to announce it as the length.

    A file that is known to be damaged has no length, because Keras would stop at it and so never
    meet the error.
    """
    path = os.fsencode(file.path)
    size = native.file_size(path)
    if shuffles and size is not None:
        native.check_seekable(path)
    if file.has_manifest and file.records is not None:
        return file.records, size == file.size
    if shuffles or needed or file.records is not None:
        # The recipe's count is tied to no file size, so it is checked by counting.
        count, intact = native.count_records(path, given)
        listed = count if file.records is None else file.records
        return listed, intact and listed == count
    indexed, _ = native.find_index(path, given)
    return -1 if indexed is None else indexed, True
