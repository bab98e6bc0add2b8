"""The model file: a fixed preamble, a JSON header, and arrays that are used where they lie.

magic (8 bytes) | version (u32) | header size (u32) | SHA-256 of all that follows (32) | header | arrays
"""

from __future__ import annotations

import hashlib
import json
import math
import mmap
import os
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from genepipe import models
from genepipe.core.atomic import atomic_write
from genepipe.core.fields import MALFORMED
from genepipe.errors import ModelError

MAGIC = b"\x89GENEPI\n"
VERSION = 2  # version 1 is a part of it, whose absent settings each component fills in
SUFFIX = ".model"
DEFAULT_TAGGER, DEFAULT_PARSER = "gene", "genia"
_PREAMBLE = struct.Struct("<8sII32s")
_ALIGNMENT = 64  # a cache line

Arrays = Mapping[str, NDArray[Any]]
Stored = tuple[dict[str, Any], Arrays]  # what a part of a model puts in its file: settings and arrays


@dataclass(frozen=True)
class ModelFile:
    path: Path
    kind: str
    checksum: str
    settings: dict[str, Any]
    provenance: dict[str, Any]
    arrays: Arrays

    @classmethod
    def open(cls, model: str | os.PathLike[str], kind: str | None = None) -> ModelFile:
        """Read a shipped model by name, or any model by path."""
        path = locate(model)
        content = _read(path)
        _, _, header_size, digest = _PREAMBLE.unpack_from(content)
        # A shipped model is trusted like the code beside it. Hashing it would take a seventh of a short run.
        if model not in shipped_models() and hashlib.sha256(memoryview(content)[_PREAMBLE.size :]).digest() != digest:
            raise ModelError(f"{path}: the model is damaged (wrong checksum); copy or train it again")
        with _reporting_damage(path):
            header = json.loads(content[_PREAMBLE.size : _PREAMBLE.size + header_size])
            body = _aligned(_PREAMBLE.size + header_size)
            arrays = {name: _view(content, body, **entry) for name, entry in header["arrays"].items()}
            opened = cls(path, header["kind"], digest.hex(), dict(header["settings"]), header["provenance"], arrays)
        if kind is not None and opened.kind != kind:
            raise ModelError(f"{path}: this is a {opened.kind} model, and a {kind} model is needed; see --model")
        return opened

    def validating(self) -> AbstractContextManager[None]:
        """Report a missing setting, a wrong shape or a bad index met in this block as a damaged model."""
        return _reporting_damage(self.path)


def checked(arrays: Arrays, name: str, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
    """The named array, if it has this type and shape (None is any length)."""
    array = arrays[name]
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape, strict=True))
    if array.dtype != dtype or not fits:
        raise ValueError(f"array {name} is {array.dtype}{list(array.shape)}")
    return array


def nested(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """A component's arrays under names that cannot clash with another's."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """The inverse of `nested`."""
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}


def write_model(
    path: str | os.PathLike[str], kind: str, settings: Mapping[str, Any], provenance: Mapping[str, Any], arrays: Arrays
) -> None:
    entries, blocks, offset = {}, [], 0
    for name, array in arrays.items():
        stored = array.astype(array.dtype.newbyteorder("<"), copy=False)
        entries[name] = {"dtype": stored.dtype.str, "shape": stored.shape, "offset": offset}
        blocks.append(stored.tobytes().ljust(_aligned(stored.nbytes), b"\0"))
        offset += len(blocks[-1])
    header = json.dumps({"kind": kind, "settings": settings, "provenance": provenance, "arrays": entries}).encode()
    content = b"".join([header.ljust(_aligned(_PREAMBLE.size + len(header)) - _PREAMBLE.size), *blocks])
    with atomic_write(path) as stream:
        stream.write(_PREAMBLE.pack(MAGIC, VERSION, len(header), hashlib.sha256(content).digest()))
        stream.write(content)


def stated_checksum(model: str) -> str:
    """Without reading the rest of the file."""
    with locate(model).open("rb") as stream:
        return bytes(_PREAMBLE.unpack(stream.read(_PREAMBLE.size))[3]).hex()


def joint_checksum(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else hashlib.sha256("".join(parts).encode()).hexdigest()


def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(models.__file__).parent.glob(f"*{SUFFIX}"))}


def locate(model: str | os.PathLike[str]) -> Path:
    """A shipped model's name wins over a file of that name, which is written ./name."""
    shipped = shipped_models()
    if isinstance(model, str) and model in shipped:
        return shipped[model]
    if not Path(model).is_file():
        raise ModelError(f"{model}: no such model; give a model file or one of: {', '.join(shipped)}")
    return Path(model)


def _read(path: Path) -> mmap.mmap:
    """A copy, which forked processes share. A mapped file would kill the process if somebody overwrote it."""
    with path.open("rb") as stream:
        preamble = stream.read(_PREAMBLE.size)
        if len(preamble) < _PREAMBLE.size or not preamble.startswith(MAGIC):
            raise ModelError(f"{path}: not a genepipe model, or damaged at its start; see --model")
        version = _PREAMBLE.unpack(preamble)[1]
        if version > VERSION:
            raise ModelError(f"{path}: model format {version} is newer than this genepipe reads; upgrade genepipe")
        if version < 1:
            raise ModelError(f"{path}: the model is damaged (format 0); copy or train it again")
        copy = mmap.mmap(-1, os.fstat(stream.fileno()).st_size, mmap.MAP_PRIVATE)
        with suppress(AttributeError, OSError):  # far fewer page faults, where the system has this
            copy.madvise(mmap.MADV_HUGEPAGE)
        stream.seek(0)
        stream.readinto(copy)
        return copy


def _view(content: mmap.mmap, body: int, dtype: str, shape: list[int], offset: int) -> NDArray[Any]:
    if np.dtype(dtype).kind not in "biuf" or offset < 0 or offset % _ALIGNMENT or min(shape, default=0) < 0:
        raise ValueError("an array has an impossible type, place or shape")
    array = np.frombuffer(content, dtype, math.prod(shape), body + offset).reshape(shape)
    array.flags.writeable = False
    return array


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except MALFORMED as error:
        raise ModelError(f"{path}: the model is damaged ({error}); copy or train it again") from error
