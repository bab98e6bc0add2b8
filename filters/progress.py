"""Progress on standard error, for a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(unit: str, total: int | None = None, *, quiet: bool = False) -> Iterator[Callable[[int], object]]:
    """Yields the function that reports more work done. With a `total`, the time left is shown."""
    if quiet or not sys.stderr.isatty():
        yield lambda count: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would not survive a fork
    with tqdm(total=total, unit=unit, unit_scale=True, delay=1, leave=False) as bar:
        yield bar.update
