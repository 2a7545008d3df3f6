"""The packets of captures as a dataset."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import Any

from tensorflow_ext._src.capture.labels import LabelledSource, LabelRule
from tensorflow_ext._src.engine.request import Arrangement, given

# The most that `packet_bytes` gives of one packet.
MAX_EXCERPT_BYTES = 1 << 28


class PacketStatus(enum.IntEnum):
    """How far a packet could be decoded. The fields before that point are set in any case."""

    OK = 0
    NOT_IP = 1
    TRUNCATED = 2
    MALFORMED = 3
    UNSUPPORTED_LINK = 4


class PcapArguments(LabelledSource):
    """The packets of pcap, pcapng, snoop and NetMon files, plain or compressed.

    ```python
    for timestamps, packets in tfe.PcapDataset("captures/*.pcap", 4096):
        ...
    ```

    Args:
        filenames: A path, pattern, directory or URL, a list of them, or a string tensor. Also a
            FIFO, `"-"` for standard input, or the value of `sniff`.
        batch_size: Packets in a batch. `None` or 0 gives single packets.
        fields: Yield a dict of these in place of `(timestamp, data)`: `timestamp`,
            `timestamp_ns`, `data`, `bytes`, `captured_length`, `wire_length`, `link_type`,
            `interface`, `file_index`, and those of `decode_packets`.
        labels: Adds the field `label`, a position in `class_names` or -1. `"file"` makes a class
            of each file's name, and `"directory"` of its folder's name; subfolders are then
            searched. In a list of `LabelRule`, the first that fits wins.
        label: Yield `(the other fields, this one)`, as `model.fit` takes them.
        subset: A stretch of [0, 1). `(0, 0.8)` and `(0.8, 1)` share nothing and leave nothing out.
        subset_by: What stays together in a subset: a `"flow"`, a pair of `"hosts"` or a `"file"`.
        filter: A tcpdump expression. It needs libpcap.
        tunnels: `"inner"` decodes the innermost packet of a tunnel.
        merge: Read all files as one capture in the order of time, as `mergecap` does.
        max_wait_ms: On a stream, how long a packet waits for its batch to fill.
        drop_remainder: Leave out a last short batch, which makes the batch size static.
        shard: `(index, count)` or a `tf.distribute.InputContext`. Packets are dealt in turn, so
            every shard reads all bytes.
        on_error: `"raise"` delivers what precedes damage and raises `DataLossError`. `"skip"`
            reports it on standard error and goes on.
        max_errors: With `"skip"`, raise at the fault after so many in one iteration.
        batch: tensorflow-io's name for `batch_size`.
        storage_options: For fsspec's client of a URL: its keys or endpoint, say.
        cache_dir: A local directory that keeps what was fetched from URLs.
    """

    def __init__(
        self,
        filenames: Any,
        batch_size: int | None = None,
        *,
        fields: Sequence[str] | None = None,
        labels: str | Sequence[LabelRule] | None = None,
        label: str | None = None,
        subset: tuple[float, float] | None = None,
        subset_by: str = "flow",
        filter: str | None = None,
        tunnels: str = "outer",
        merge: bool = False,
        max_wait_ms: int | None = None,
        drop_remainder: bool = False,
        shard: Any = None,
        on_error: str = "raise",
        max_errors: int | None = None,
        batch: int | None = None,
        storage_options: dict[str, Any] | None = None,
        cache_dir: Any = None,
    ) -> None:
        options = given(locals(), but=["batch", "labels", "label"])
        if batch is not None:
            if batch_size is not None:
                raise TypeError("batch is another name for batch_size; give only one")
            options["batch_size"] = batch
        if fields is None and (labels is not None or label is not None):
            raise ValueError('labels and label need fields, such as fields=["data"]')
        arrangement = Arrangement(label=label, as_tuple=fields is None)
        self._open_labelled("packets", filenames, options, labels, arrangement)
