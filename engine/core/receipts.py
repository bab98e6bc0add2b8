"""Telling a file that genepipe wrote, and that nobody has changed since, from all others."""

import filecmp
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from genepipe.core.atomic import atomic_write
from genepipe.errors import GenepipeError


def digest(path: Path) -> str:
    """The SHA-256 of a file, or of the names and contents in a folder."""
    if path.is_dir():
        listing = (os.fsencode(f"{part.name}\0{digest(part)}") for part in sorted(path.iterdir()))
        return hashlib.sha256(b"".join(listing)).hexdigest()
    if not path.is_file():
        return ""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _receipt(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def sign(path: Path) -> None:
    if path.is_file():
        with atomic_write(_receipt(path)) as stream:
            stream.write(digest(path).encode())


def is_own(path: Path) -> bool:
    return _receipt(path).is_file() and _receipt(path).read_bytes() == digest(path).encode()


@contextmanager
def replacing_own(path: Path, opening: bytes) -> Iterator[None]:
    """For a file whose name the user did not give. Version 0.1 wrote no receipts: its files are known by their
    `opening`, and are kept as NAME~, since they may have been edited."""
    if path.is_file() and not is_own(path):
        content, kept = path.read_bytes(), Path(f"{path}~")
        if (
            _receipt(path).exists()
            or not content.startswith(opening)
            or (kept.exists() and not filecmp.cmp(path, kept))
        ):
            raise GenepipeError(f"{path} is not as genepipe wrote it, and is kept; move it away to have it made again")
        with atomic_write(kept) as stream:
            stream.write(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    yield
    sign(path)
