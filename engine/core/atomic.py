"""Writing a file so that it appears whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def partial_name(target: Path) -> Path:
    return target.with_name(f".{target.name}.{os.urandom(4).hex()}.partial")


def is_stream(path: str | os.PathLike[str]) -> bool:
    """A device or a pipe. /dev/stdout counts too, even where it leads to a file that the shell has opened."""
    target = Path(path).absolute()
    return target.exists() and (not target.is_file() or str(target).startswith(("/dev/std", "/dev/fd/", "/proc/")))


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Write under a hidden temporary name, and rename on success. A stream is written in place."""
    target = Path(path)
    if is_stream(target):
        with target.open("ab") as stream:
            yield stream
        return
    target = target.resolve()
    partial = partial_name(target)
    try:
        with partial.open("xb") as stream:
            if target.exists():
                partial.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        if error.filename == str(partial):
            error.filename = os.fspath(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
