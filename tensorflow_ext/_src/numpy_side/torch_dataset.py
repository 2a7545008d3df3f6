"""A source as a PyTorch dataset."""

from __future__ import annotations

import warnings
from collections.abc import Iterator as PythonIterator
from typing import Any

import numpy as np
import torch

from tensorflow_ext._src.engine.request import Request
from tensorflow_ext._src.numpy_side.assembly import Ragged
from tensorflow_ext._src.numpy_side.source import Iterator, cores, length_of, opened

_MAX_WORKERS = 1024


class TorchDataset(torch.utils.data.IterableDataset):
    """What `to_torch()` returns."""

    def __init__(self, request: Request) -> None:
        self._request = request
        # A DataLoader's workers get fresh copies of this object for each pass, so the count of
        # epochs is in shared memory. Worker i of n owns the slots i, i + n and so on: that needs no
        # lock, and all slots agree again after a pass, however many workers it had.
        self._epochs = torch.full([_MAX_WORKERS], request.core.epochs).share_memory_()

    def _share_of(self, worker: int, workers: int) -> Request:
        index, count = self._request.options["shard"] or (0, 1)
        return opened(self._request.changed(shard=[index + count * worker, count * workers]))

    def __iter__(self) -> PythonIterator[Any]:
        info = torch.utils.data.get_worker_info()
        worker, workers = (0, 1) if info is None else (info.id, info.num_workers)
        request = self._share_of(worker, workers)
        request.core.epochs = epochs = int(self._epochs[worker])
        self._epochs[worker::workers] = epochs + (request.options.get("epochs") or 1)
        return map(_as_tensors, Iterator(request, max(cores() // workers, 1)))

    def __len__(self) -> int:
        # With workers, each may end on a short batch, so a pass can have a few more.
        return length_of(self._share_of(0, 1))


def _as_tensors(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype.name == "bfloat16":
            return torch.from_numpy(value.view(np.int16)).view(torch.bfloat16)
        return value if value.dtype == object else torch.from_numpy(value)
    if isinstance(value, dict):
        return {name: _as_tensors(part) for name, part in value.items()}
    if isinstance(value, tuple):
        parts = map(_as_tensors, value)
        return Ragged(*parts) if isinstance(value, Ragged) else tuple(parts)
    return _as_sparse(value)


def _as_sparse(matrix: Any) -> Any:
    splits, ids, values = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
    if matrix.ndim == 1:  # PyTorch's CSR has two dimensions at least.
        return torch.sparse_coo_tensor(ids[None], values, matrix.shape, check_invariants=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        return torch.sparse_csr_tensor(splits, ids, values, matrix.shape, check_invariants=False)
