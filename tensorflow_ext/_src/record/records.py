"""TFRecord files of Examples as a dataset."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping, Sequence
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.engine import numbered_shards
from tensorflow_ext._src.engine.request import Request, Source, given
from tensorflow_ext._src.record import counting, elements, record_files, tfds
from tensorflow_ext._src.record.record_files import RecordFile
from tensorflow_ext._src.record.schema import Schema, as_schema, field_options, schema_options
from tensorflow_ext._src.remote import stores

# A guess reads this much, which takes about a second at most.
_GUESS_RECORDS = 100_000
_GUESS_BYTES = 256 << 20
# These decide how the files are looked at, so they are checked before that.
_SETTINGS = ("batch_size", "drop_remainder", "shard", "on_error", "shuffle", "subset")
# These the core does not take as they are.
_NOT_OPTIONS = ("schema", "keys", "label", "pad", "pad_value", "index", "split", "subset_by")
_ONE_WHOLE_EPOCH = {
    **dict.fromkeys(["batch_size", "shard", "bucket_by", "blocks"]),
    **{"epochs": 1, "start_at": 0, "has_length": True},
}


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
        pad: As for `parse_records`, like `pad_to_multiple`, `shapes`, `pad_value` and `truncate`.
        shuffle: Read each epoch in another permutation of the whole dataset, after building the
            indexes of files that have none. Remote files, and those that other programs have
            compressed, are shuffled in blocks.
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
        split: Which split to read of a TensorFlow Datasets directory.
        subset: `(start, end)` within 0 and 1. `(0, 0.8)` and `(0.8, 1)` share no record and miss
            none, whatever the shuffle, shards and batch size.
        subset_by: A key with one integer or string, whose equal values fall into the same subset.
            `None` draws each record by itself.
        start_at: How many records of the first epoch all workers together have used. The rest of
            it is divided among the shards that there are now.
        bucket_by: A key whose size varies. Within a window of 64 batches, records of like size
            share a batch, and the batches come in random order.
        shuffle_bytes: How much memory the blocks that are mixed may take. `None` permutes single
            records even if they are remote, at a request for each.
        storage_options: For fsspec's client of a URL: its keys or endpoint, say.
        cache_dir: A local directory that keeps what was fetched from URLs.
    """

    # The last subset that was counted, and its size. A copy of the dataset may have another.
    _counted: tuple[Any, int | None] = (None, None)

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
        pad_value: float | Mapping[str, Any] = 0,
        truncate: bool = False,
        split: str | None = None,
        subset: tuple[float, float] | None = None,
        subset_by: str | None = None,
        start_at: int = 0,
        bucket_by: str | None = None,
        shuffle_bytes: int | None = 2**28,
        storage_options: Mapping[str, Any] | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        options = given(locals(), but=[*_NOT_OPTIONS, *stores.ARGUMENTS])
        native.check_settings({name: options[name] for name in _SETTINGS})
        labels = [] if label is None else checks.names("label", label)
        chosen = [] if keys is None else list(dict.fromkeys(checks.names("keys", keys) + labels))
        drawn = [] if subset_by is None else checks.names("subset_by", [subset_by])
        fields = None if schema is None else as_schema(schema)
        given_names = checks.static_paths(filenames)
        if given_names is None and fields is None:
            raise ValueError("file names that are known only at run time need schema=")

        reporter = native.Reporter()
        with stores.opening(given_names, storage_options, cache_dir) as (store, names):
            listed = tfds.find(names, split)
            files = listed.files if listed else record_files.resolve(names)
            if fields is None:
                wanted = list(dict.fromkeys(chosen + drawn)) if chosen else []
                if listed:
                    fields = listed.fields(wanted)
                else:
                    fields, options["schema_origin"] = _find_schema(
                        files, wanted, on_error == "skip"
                    )
                record_files.require_fields(fields, names)
            elements.chosen(fields, labels)
            self._fields = elements.chosen(fields, chosen or fields)
            options |= schema_options(self._fields, pad, pad_value)
            options["subset_by"] = [
                field_options(key, fields[checks.choice("subset_by", key, fields)]) for key in drawn
            ]
            remote = any(store.serves(file.path) for file in files)
            indexed = list(zip(files, _index_paths(index, len(files)), strict=True))
            options |= _order_options(options, indexed, reporter, remote=remote)
        if options["shuffle_bytes"] is None:
            del options["shuffle_bytes"]
        counts = options["counts"]
        self._num_records = None if given_names is None or -1 in counts else sum(counts)
        options["has_length"] &= given_names is not None

        label = label if isinstance(label, str | None) else tuple(labels)
        request = Request("records", options, elements.arrangement(self._fields, label), reporter)
        request.use_store(store)
        paths = [os.fsencode(file.path) for file in files]
        numbered_shards.warn_of_missing([] if listed else names, paths, reporter)
        self._open(request.of_files(filenames) if given_names is None else request.of_paths(paths))
        if start_at and self.num_records is not None and options["start_at"] > self.num_records:
            raise ValueError(f"start_at is {start_at}, and an epoch has {self.num_records} records")

    @property
    def schema(self) -> Schema:
        """The fields that are read."""
        return dict(self._fields)

    @property
    def num_records(self) -> int | None:
        """How many records the files hold in the subset, or None if no manifest or index says."""
        request: Request = self._request  # type: ignore[attr-defined]
        if self._num_records is None or request.options["subset"] is None or not request.paths:
            return self._num_records
        if self._counted[0] != request.options["subset"]:
            whole = request.changed(**_ONE_WHOLE_EPOCH)
            whole.core.open(request.paths, request.reporter, "")
            self._counted = (request.options["subset"], whole.core.length())
        return self._counted[1]


def _order_options(
    options: dict[str, Any],
    files: list[counting.Indexed],
    reporter: native.Reporter,
    *,
    remote: bool,
) -> dict[str, Any]:
    """Returns the options that say how to go through these files, and what is known of them."""
    start_at = checks.integer("start_at", options["start_at"])
    equal_shards = bool(options["drop_remainder"]) and (options["shard"] or (0, 1))[1] > 1
    blocks = None
    if options["shuffle"]:
        # Blocks differ in their number of records, so shards of blocks do too.
        reason = "drop_remainder=True on shards" if equal_shards else ""
        reason = "shuffle_bytes=None" if options["shuffle_bytes"] is None else reason
        blocks = counting.blocks(files, remote=remote, needs_positions=reason)
    if start_at and options["bucket_by"] is not None:
        raise ValueError(
            "start_at cannot tell which records bucket_by has used; resume from a checkpoint"
        )
    if start_at and blocks:
        raise ValueError(
            "these files are shuffled in blocks, in an order that depends on the shards, so"
            " start_at cannot tell which records were used; resume from a checkpoint, or give both"
            " the first job and this one shuffle_bytes=None"
        )
    needed = equal_shards or (bool(options["shuffle"]) and not blocks)
    count = functools.partial(counting.count, reporter=reporter, needed=needed)
    facts = counting.for_each(count, files, remote=remote)
    # To count a subset by its key means reading all files, which would fetch them twice.
    is_costly = remote and bool(options["subset_by"])
    is_trusted = all(trusted for _, trusted in facts) and options["on_error"] == "raise"
    return {
        "blocks": blocks,
        # Only the first epoch starts late, so a second iteration must be another.
        "counts_epochs": start_at > 0,
        "counts": [records for records, _ in facts],
        "index_paths": [index for _, index in files],
        "has_length": is_trusted and not is_costly,
    }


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
