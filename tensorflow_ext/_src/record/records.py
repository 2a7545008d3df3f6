"""TFRecord files of Examples as a dataset."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.engine import numbered_shards
from tensorflow_ext._src.engine.request import Request, Source, given
from tensorflow_ext._src.record import elements, record_files
from tensorflow_ext._src.record.record_files import RecordFile
from tensorflow_ext._src.record.schema import Schema, as_schema, schema_options

# A guess reads this much, which takes about a second at most.
_GUESS_RECORDS = 100_000
_GUESS_BYTES = 256 << 20
# These decide how the files are looked at, so they are checked before that.
_SETTINGS = ("batch_size", "drop_remainder", "shard", "on_error", "shuffle")


class RecordArguments(Source):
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
        keys: Read only these fields. `"a"` stands for all of a nested dict, and `"a/b"` for a part.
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
        max_errors: With `"skip"`, raise at the fault after so many in one iteration.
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
        max_errors: int | None = None,
        index: Any = None,
    ) -> None:
        options = given(locals(), but=["schema", "keys", "label", "pad", "index"])
        native.check_settings({name: options[name] for name in _SETTINGS})
        labels = [] if label is None else checks.names("label", label)
        chosen = [] if keys is None else list(dict.fromkeys(checks.names("keys", keys) + labels))
        fields = None if schema is None else as_schema(schema)
        names = checks.static_paths(filenames)
        files = [] if names is None else record_files.resolve(names)
        if names is not None and fields is None:
            fields, options["schema_origin"] = _find_schema(files, chosen, on_error == "skip")
            record_files.require_fields(fields, names)
        if fields is None:
            raise ValueError("file names that are known only at run time need schema=")
        elements.chosen(fields, labels)
        self._fields = elements.chosen(fields, chosen or fields)
        options |= schema_options(self._fields, pad)

        reporter = native.Reporter()
        index_paths = _index_paths(index, len(files))
        equal_shards = bool(drop_remainder) and (options["shard"] or (0, 1))[1] > 1
        facts = [
            _count(file, path, reporter, shuffles=bool(shuffle), needed=equal_shards)
            for file, path in zip(files, index_paths, strict=True)
        ]
        counts = [count for count, _ in facts]
        self._num_records = None if names is None or -1 in counts else sum(counts)
        is_trusted = names is not None and all(trusted for _, trusted in facts)
        options |= {
            "counts": counts,
            "index_paths": index_paths,
            "has_length": is_trusted and on_error == "raise",
        }
        arrangement = elements.arrangement(
            self._fields, label if isinstance(label, str | None) else tuple(labels)
        )
        request = Request("records", options, arrangement, reporter)
        paths = [os.fsencode(file.path) for file in files]
        numbered_shards.warn_of_missing(names or [], paths, reporter)
        self._open(request.of_files(filenames) if names is None else request.of_paths(paths))

    @property
    def schema(self) -> Schema:
        """The fields that are read."""
        return dict(self._fields)

    @property
    def num_records(self) -> int | None:
        """How many records the files hold, or None if no manifest or index says."""
        return self._num_records


def _find_schema(files: list[RecordFile], keys: list[str], skip: bool) -> tuple[Schema, str]:
    """Returns a schema, and how far it can be trusted: the option `schema_origin`."""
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
    paths = checks.static_paths(index, "index")
    if paths is None or len(paths) != files:
        raise ValueError(f"index must name one file for each of the {files} known data files")
    return paths


def _count(
    file: RecordFile, index: bytes, reporter: native.Reporter, *, shuffles: bool, needed: bool
) -> tuple[int, bool]:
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
        count, intact = native.count_records(path, index, reporter)
        listed = count if file.records is None else file.records
        return listed, intact and listed == count
    indexed, _ = native.find_index(path, index)
    return -1 if indexed is None else indexed, True
