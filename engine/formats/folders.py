"""The input files in a folder."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from genepipe.formats.source import COMPRESSED_SUFFIXES

# What lies beside the data in PubMed's, PMC's and brat's folders.
_COMPANIONS = re.compile(
    r".*\.(md5|sha1|sha256|conf|genepipe|jpe?g|png|gif|tiff?|eps|pdf)|(readme|licen[cs]e)(\.txt|\.md)?|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)


def files_in(
    folder: Path, on_error: Callable[[OSError], None] | None = None, skip: Path | None = None
) -> Iterator[Path]:
    """Every input below `folder`, in natural order. A brat document counts once, as its .ann file."""
    seen = {skip} if skip else set()

    def walk(parent: Path) -> Iterator[Path]:
        seen.add(parent.resolve())
        names = {path.name for path in parent.iterdir()}
        for name in sorted(names, key=_natural):
            path = parent / name
            if name.startswith((".", "~$", "__MACOSX")) or name.endswith("~"):
                continue
            try:
                if path.is_dir():
                    if path.resolve() not in seen:
                        yield from walk(path)
                elif not _COMPANIONS.fullmatch(name) and not (path.suffix == ".txt" and f"{path.stem}.ann" in names):
                    yield path
            except OSError as error:
                if on_error is None:
                    raise
                on_error(error)

    return walk(folder)


def _natural(name: str) -> tuple[list[str], str]:
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)], name


def expand(name: str | os.PathLike[str]) -> list[str]:
    """The files that an argument stands for."""
    return [*map(str, files_in(Path(name)))] if name != "-" and Path(name).is_dir() else [os.fspath(name)]


def uncompressed_name(name: str) -> str:
    path = Path(name)
    return path.stem if path.suffix.lower() in COMPRESSED_SUFFIXES else path.name
