"""What every source shares on the NumPy side."""

from __future__ import annotations

import os
import uuid
from typing import Any

from tensorflow_ext._src.base.core import native
from tensorflow_ext._src.engine.report import Report, report_of
from tensorflow_ext._src.engine.request import Request, Source
from tensorflow_ext._src.numpy_side.assembly import assembler


def cores() -> int:
    """Returns the number of cores that this process may use."""
    return len(os.sched_getaffinity(0))


class Iterator:
    """One pass over a source. It reads ahead on other threads, and waits without the GIL.

    After a `DataError` it has moved past the fault, and `next()` goes on.
    """

    def __init__(self, request: Request, threads: int) -> None:
        self._core = native.Iterator(request.core, threads)
        self._assemble = assembler(request, request.core.batch_shape())

    def __iter__(self) -> Iterator:
        return self

    def __next__(self) -> Any:
        arrays = self._core.next()
        if arrays is None:
            raise StopIteration
        return self._assemble(arrays)

    def get_state(self) -> bytes:
        """Returns the place after the last element that was handed out."""
        return self._core.get_state()

    def set_state(self, state: bytes) -> None:
        """Moves to a place that `get_state` returned, in any process, for a source like this one.

        Raises:
            DataError: The state is damaged, or of other files, another shard or another seed.
        """
        if not isinstance(state, bytes | bytearray | memoryview):
            raise TypeError(f"state must be the bytes from get_state(), got {type(state).__name__}")
        self._core.set_state(bytes(state))


def opened(request: Request) -> Request:
    """Makes a request ready to be iterated, and returns it."""
    if request.paths is None:
        raise TypeError("filenames must be known now; a symbolic tensor needs the tf.data source")
    request.core.open(request.paths, request.reporter, uuid.uuid4().hex)
    return request


class NumpySource(Source):
    """An iterable of batches. It can be iterated again, and pickled."""

    def _open(self, request: Request) -> None:
        self._request = opened(request)

    def __iter__(self) -> Iterator:
        return Iterator(self._request, cores())

    def __len__(self) -> int:
        return length_of(self._request)

    def __bool__(self) -> bool:
        return True

    def __getstate__(self) -> tuple[dict[str, Any], int]:
        return self.__dict__, self._request.core.epochs

    def __setstate__(self, state: tuple[dict[str, Any], int]) -> None:
        self.__dict__.update(state[0])
        # `copy.copy` shares the request, and the copy must count its own epochs.
        self._open(self._request.changed())
        self._request.core.epochs = state[1]

    def report(self) -> Report:
        """Returns what this process's iterations of the dataset have skipped or warned of."""
        return report_of(self._request.reporter.summary())

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        """Returns a pass as an Arrow stream, which `pyarrow.table`, Polars and DuckDB take.

        It needs pyarrow (the extra `arrow`). Each output is a column, and addresses are text.
        """
        schema, batches = arrow_batches_of(self)
        import pyarrow

        reader = pyarrow.RecordBatchReader.from_batches(schema, batches)
        return reader.__arrow_c_stream__(requested_schema)

    def to_torch(self) -> Any:
        """Returns a `torch.utils.data.IterableDataset` of tensors that share the batches' memory.

        Use it with `DataLoader(batch_size=None, num_workers=n)`. The workers split the data among
        them, within any `shard=`, and each pass is the next epoch. A `Ragged` holds tensors, a
        sparse matrix is a `torch.sparse_csr` tensor, and strings stay an array of `bytes`.
        """
        try:
            from tensorflow_ext._src.numpy_side.torch_dataset import TorchDataset
        except ModuleNotFoundError as error:
            if error.name != "torch":
                raise
            raise ImportError("to_torch() needs PyTorch. Run: pip install torch") from None
        return TorchDataset(self._request)


def arrow_batches_of(source: NumpySource) -> tuple[Any, Any]:
    """Returns a source's Arrow schema, and a pass over it as record batches."""
    try:
        from tensorflow_ext._src.numpy_side.arrow_export import arrow_batches
    except ModuleNotFoundError as error:
        if error.name != "pyarrow":
            raise
        raise ImportError(
            "exporting needs pyarrow. Run: pip install 'tensorflow-ext[arrow]'"
        ) from None
    return arrow_batches(source._request)


def length_of(request: Request) -> int:
    """Returns the number of elements in a pass. `len()` takes a TypeError for "it has none"."""
    length = request.core.length()
    if length is None or length < 0:
        raise TypeError(f"the dataset's length is {'unknown' if length is None else 'infinite'}")
    return length
