"""Every source as a `tf.data.Dataset`."""

from __future__ import annotations

import functools
from typing import Any

import tensorflow as tf

from tensorflow_ext._src.capture.audio import RtpAudioArguments
from tensorflow_ext._src.capture.flows import FlowArguments
from tensorflow_ext._src.capture.packets import PcapArguments
from tensorflow_ext._src.capture.video import RtpVideoArguments
from tensorflow_ext._src.record.records import RecordArguments
from tensorflow_ext._src.text.libsvm import LibsvmArguments
from tensorflow_ext._src.text.table import TableArguments
from tensorflow_ext._src.tfdata.row_ops import gather_rows
from tensorflow_ext._src.tfdata.source import TfSource, on_host
from tensorflow_ext._src.tfdata.tf_compat import unconverted
from tensorflow_ext.errors import DamagedDataError


class PcapDataset(PcapArguments, TfSource):
    __doc__ = PcapArguments.__doc__


class FlowDataset(FlowArguments, TfSource):
    __doc__ = FlowArguments.__doc__


class RtpAudioDataset(RtpAudioArguments, TfSource):
    __doc__ = RtpAudioArguments.__doc__


class RtpVideoDataset(RtpVideoArguments, TfSource):
    __doc__ = RtpVideoArguments.__doc__


class TableDataset(TableArguments, TfSource):
    __doc__ = TableArguments.__doc__


class LibsvmDataset(LibsvmArguments, TfSource):
    __doc__ = LibsvmArguments.__doc__


class RecordDataset(RecordArguments, TfSource):
    __doc__ = RecordArguments.__doc__

    _always_mapped = True

    @functools.wraps(RecordArguments.__init__)  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        # Records are looked at when the dataset is made, so damage can show that early.
        try:
            super().__init__(*arguments, **options)
        except DamagedDataError as error:
            raise tf.errors.DataLossError(None, None, str(error)) from None

    @unconverted
    def gather(self, indices: Any) -> Any:
        """Reads records by their position in the subset, whatever the shuffling and the shard.

        A vector of positions gives one batch, a scalar one record, and a dataset of either gives
        a dataset. A record that cannot be read is an error under either `on_error`.
        """
        if isinstance(indices, tf.data.Dataset):
            return indices.map(self.gather)
        positions = tf.convert_to_tensor(indices, dtype_hint=tf.int64)
        if not positions.dtype.is_integer:
            raise TypeError(f"indices must be integers, got {positions.dtype.name}")
        with on_host():
            return gather_rows(self._request, self._kernel, tf.cast(positions, tf.int64))
