"""An output's name: its input's, with as much of the path as it takes to be different from all others."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from genepipe import formats
from genepipe.formats.folders import uncompressed_name


class Input(NamedTuple):
    path: Path  # absolute
    name: str  # as it was given
    within: Path  # its place below the folder that was given, or just its file name
    key: str  # how the manifest knows it


def _stem(name: str) -> str:
    plain = uncompressed_name(name)
    known = [end for entry in formats.FORMATS.values() for end in entry.suffixes] + [*formats.SHARED_SUFFIXES]
    end = max((end for end in known if plain.lower().endswith(end)), key=len, default="")
    return plain[: len(plain) - len(end)] or plain


def _candidates(item: Input) -> list[Path]:
    short = item.within.with_name(_stem(item.within.name))
    above = item.path.parents[min(len(item.within.parts), len(item.path.parents)) - 1].name.lstrip(".")
    digest = hashlib.sha256(os.fsencode(item.key)).hexdigest()[:12]
    return [short, above / short, item.within, short.with_name(f"{short.name[:150]}-{digest}")]


def assign(inputs: Sequence[Input], suffix: str, taken: Iterable[str]) -> list[str]:
    """A name for each input. Letter case makes no difference, as on many file systems."""
    used = {name.casefold() for name in taken}
    names: dict[int, str] = {}
    waiting = {n: [f"{path.as_posix()}{suffix}" for path in _candidates(item)] for n, item in enumerate(inputs)}
    while waiting:
        wishes = Counter(wished[0].casefold() for wished in waiting.values())
        for n, wished in list(waiting.items()):
            name = wished.pop(0)
            if not wished or (wishes[name.casefold()] == 1 and name.casefold() not in used):
                names[n] = name
                used.add(name.casefold())
                del waiting[n]
    return [names[n] for n in range(len(inputs))]
