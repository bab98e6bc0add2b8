"""The input files in a folder."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from genepipe.core import receipts
from genepipe.errors import DataError
from genepipe.formats.source import COMPRESSED_SUFFIXES

MANIFEST = Path(".genepipe/manifest")  # in the output folder of a batch

# What lies beside the data in PubMed's, PMC's and brat's folders.
_COMPANIONS = re.compile(
    r".*\.(md5|sha1|sha256|conf|genepipe|jpe?g|png|gif|tiff?|eps|pdf)|(readme|licen[cs]e)(\.txt|\.md)?|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)


def files_in(folder: Path, on_error: Callable[[OSError], None] | None = None, skip: Path | None = None) -> list[Path]:
    """Every input below `folder`, in natural order. A brat document counts once, as its .ann file.

    What genepipe has written there is left out, unless there is nothing else.
    """
    seen = {skip} if skip else set()
    outputs: set[Path] = set()
    left_out = []

    def walk(parent: Path) -> Iterator[Path]:
        seen.add(parent.resolve())
        names = {path.name for path in parent.iterdir()}
        if MANIFEST.parent.name in names:
            # A batch's own folder, if it is named, stands for the outputs that were made from files outside it.
            outputs.update(_batch_outputs(parent, _is_from_inside if parent == folder else bool))
        for name in sorted(names, key=_natural):
            path = parent / name
            if name.startswith((".", "~$", "__MACOSX")) or name.endswith("~"):
                continue
            try:
                if path.is_dir():
                    if path.resolve() not in seen:
                        yield from walk(path)
                elif _COMPANIONS.fullmatch(name):
                    left_out.append(name)
                elif not (path.suffix == ".txt" and f"{path.stem}.ann" in names):
                    outputs.update([path] * (f".{name}.sha256" in names and receipts.is_own(path)))
                    yield path
            except OSError as error:
                if on_error is None:
                    raise
                on_error(error)

    files = list(walk(folder))
    if left_out and not files:
        raise DataError(
            f"{folder}: it holds only files like {left_out[0]}, which are not read; save them as text or XML"
        )
    return (outputs and [file for file in files if file not in outputs and file.parent not in outputs]) or files


def _batch_outputs(folder: Path, wanted: Callable[[Any], bool]) -> Iterator[Path]:
    with suppress(OSError, ValueError, LookupError, TypeError):  # the batch itself tells of a damaged manifest
        for entry in map(json.loads, (folder / MANIFEST).read_bytes().splitlines()[1:]):
            if entry["fingerprint"] and wanted(entry):
                yield folder / entry["output"]


def _is_from_inside(entry: Any) -> bool:
    return os.pardir not in Path(entry["input"]).parts


def numbered_outputs(folder: Path) -> Iterator[Path]:
    """Those of a batch's outputs whose ids are line numbers, which start again in each."""
    return _batch_outputs(folder, lambda entry: entry["settings"]["from"] in ("lines", "tokens"))


def _natural(name: str) -> tuple[list[str], str]:
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)], name


def expand(name: str | os.PathLike[str]) -> list[str]:
    """The files that an argument stands for."""
    return [*map(str, files_in(Path(name)))] if name != "-" and Path(name).is_dir() else [os.fspath(name)]


def uncompressed_name(name: str) -> str:
    path = Path(name)
    return path.stem if path.suffix.lower() in COMPRESSED_SUFFIXES else path.name
