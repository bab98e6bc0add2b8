"""An output file or folder that appears only when whole. A file is compressed if its name says so."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, cast

from genepipe.core.atomic import PARTIAL_SUFFIX, atomic_write
from genepipe.errors import UsageError
from genepipe.formats.source import COMPRESSED_SUFFIXES


@contextmanager
def open_sink(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    library = COMPRESSED_SUFFIXES.get(Path(path).suffix.lower())
    with atomic_write(path) as file:
        if library is None:
            yield file
        elif library == "gzip":
            import gzip

            # No name or time in the header, so that equal content gives equal bytes.
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            with import_module(library).open(file, "wb") as packed:
                yield packed


@contextmanager
def open_folder(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A folder to fill. One that already holds files is refused: they may be somebody's annotations."""
    import shutil

    target = Path(path).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{path} is in the way of the new folder; name one that is empty or does not exist")
    partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}{PARTIAL_SUFFIX}")
    try:
        partial.mkdir(parents=True)
        if target.exists():
            shutil.copymode(target, partial)
        yield partial
        partial.replace(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
