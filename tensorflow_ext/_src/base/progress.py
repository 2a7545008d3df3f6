"""Progress bars."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def progress_bar(
    show: bool | None, description: str, total: int | None, unit: str
) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the amount done. `show=None` means on a terminal only."""
    if not (sys.stderr is not None and sys.stderr.isatty() if show is None else show):
        yield lambda done: None
        return
    from tqdm import tqdm

    in_bytes = unit == "B"
    with tqdm(
        desc=description, total=total, unit=unit, unit_scale=in_bytes, leave=not in_bytes
    ) as bar:

        def advance(done: int) -> None:
            bar.update(done - bar.n)

        yield advance
