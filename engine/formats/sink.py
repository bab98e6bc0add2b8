"""An output file that appears only when whole. It is compressed if its name says so."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, cast

from genepipe.core.atomic import atomic_write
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
