"""The input files in a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from genepipe.formats.source import COMPRESSED_SUFFIXES

# What lies beside the data in PubMed's, PMC's and brat's folders.
_COMPANIONS = re.compile(
    r".*\.(md5|sha1|sha256|conf|genepipe|jpe?g|png|gif|tiff?|eps|pdf)|(readme|licen[cs]e)(\.\w+)?|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX")) or name.endswith("~")


def files_in(folder: Path, skip: Path | None = None) -> Iterator[Path]:
    """Every input below `folder`, in natural order. A brat document counts once, as its .ann file."""
    return _walk(folder, {skip.resolve()} if skip else set())


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    names = {path.name for path in folder.iterdir()}
    for name in sorted(names, key=_natural):
        path = folder / name
        if is_hidden(name):
            continue
        if path.is_dir():
            if path.resolve() not in seen:
                yield from _walk(path, seen)
        elif not _COMPANIONS.fullmatch(name) and not (path.suffix == ".txt" and f"{path.stem}.ann" in names):
            yield path


def _natural(name: str) -> tuple[list[str], str]:
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)], name


def expand(name: str | os.PathLike[str]) -> list[str]:
    """The files that an argument stands for."""
    return [*map(str, files_in(Path(name)))] if name != "-" and Path(name).is_dir() else [os.fspath(name)]


def uncompressed_name(name: str) -> str:
    path = Path(name)
    return path.stem if path.suffix.lower() in COMPRESSED_SUFFIXES else path.name
