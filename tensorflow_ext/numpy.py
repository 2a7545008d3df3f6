"""Every source as an iterable of NumPy arrays, for PyTorch, JAX or plain Python.

Each takes the arguments of its namesake in `tensorflow_ext`, and gives the same batches and
messages. Nothing here imports TensorFlow.

A tensor is a writable `numpy.ndarray`, and strings are an object array of `bytes`. A ragged tensor
is a `Ragged`, and a sparse one a `scipy.sparse.csr_array`. Damage raises `DamagedDataError` and a
bad row `DataError`, after which the iterator can go on.
"""

from __future__ import annotations

import operator
import os
import zlib
from typing import Any

import numpy as np

from tensorflow_ext._src.capture.audio import RtpAudioArguments
from tensorflow_ext._src.capture.flows import FlowArguments
from tensorflow_ext._src.capture.packet_arrays import format_ip, packet_bits
from tensorflow_ext._src.capture.packets import PcapArguments
from tensorflow_ext._src.capture.video import RtpVideoArguments
from tensorflow_ext._src.numpy_side.assembly import Ragged, assembler
from tensorflow_ext._src.numpy_side.source import Iterator, NumpySource
from tensorflow_ext._src.record.records import RecordArguments
from tensorflow_ext._src.text.libsvm import LibsvmArguments
from tensorflow_ext._src.text.rows import parse_rows
from tensorflow_ext._src.text.table import TableArguments

__all__ = [
    "FlowDataset",
    "Iterator",
    "LibsvmDataset",
    "PcapDataset",
    "Ragged",
    "RecordDataset",
    "RtpAudioDataset",
    "RtpVideoDataset",
    "TableDataset",
    "format_ip",
    "packet_bits",
    "parse_rows",
]


class PcapDataset(PcapArguments, NumpySource):
    __doc__ = PcapArguments.__doc__


class FlowDataset(FlowArguments, NumpySource):
    __doc__ = FlowArguments.__doc__


class RtpAudioDataset(RtpAudioArguments, NumpySource):
    __doc__ = RtpAudioArguments.__doc__


class RtpVideoDataset(RtpVideoArguments, NumpySource):
    __doc__ = RtpVideoArguments.__doc__


class TableDataset(TableArguments, NumpySource):
    __doc__ = TableArguments.__doc__


class LibsvmDataset(LibsvmArguments, NumpySource):
    __doc__ = LibsvmArguments.__doc__


class RecordDataset(RecordArguments, NumpySource):
    __doc__ = RecordArguments.__doc__

    def __getitem__(self, index: int) -> Any:
        """Returns one record of an unbatched source, as Grain and a map-style `DataLoader` ask."""
        options = self._request.options
        plain = {"batch_size": None, "shuffle": False, "shard": None, "epochs": 1, "start_at": 0}
        for name, value in (plain | {"on_error": "raise"}).items():
            if options[name] != value:
                raise TypeError(f"source[i] needs {name}={value!r}; leave that to the loader")
        position, count = operator.index(index), self.num_records
        if count is None:
            raise TypeError("source[i] needs indexes; run `tensorflow-ext index` on the files")
        if not -count <= position < count:
            raise IndexError(f"the index is {position}, and the dataset has {count} records")
        return self.gather(position % count)

    def __repr__(self) -> str:
        # Grain compares this when it restores a checkpoint, so it must not hold an address.
        names = [os.path.basename(path) for path in self._request.paths or ()]
        return (
            f"RecordDataset(files={len(names)}, names={zlib.crc32(b'/'.join(names)):08x},"
            f" keys={list(self.schema)}, subset={self._request.options['subset']})"
        )

    def gather(self, indices: Any) -> Any:
        """Reads records by their position in the subset, whatever the shuffling and the shard.

        A vector of positions gives one batch, and a scalar one record. A record that cannot be read
        is an error under either `on_error`.
        """
        positions = np.asarray(indices)
        if positions.size > 0 and positions.dtype.kind not in "iu":
            raise TypeError(f"indices must be integers, got {positions.dtype.name}")
        if positions.ndim > 1:
            raise ValueError(f"indices must be a scalar or a vector, got shape {positions.shape}")
        arrays = self._request.core.gather(positions.ravel().tolist(), positions.ndim == 0)
        return assembler(self._request, [None] * positions.ndim)(arrays)
