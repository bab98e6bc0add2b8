"""Pickling a loaded model as the arguments that load it, so that a job for another process stays small."""

import os
import pickle
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from genepipe.core.model_file import shipped_models
from genepipe.errors import ModelError

_KEPT = 4  # a pool sends the same pickle with every job, and a worker should load it once


class ByReference:
    """A subclass's constructor sets `_arguments`, and the subclass has a `checksum` of its files.

    A copy loads them when it is first used: a pool hangs if unpickling fails, and a scheduler needs no model.
    """

    _arguments: dict[str, Any]

    def __getstate__(self) -> dict[str, bytes]:
        return {"_reference": vars(self).get("_reference") or pickle.dumps((self._arguments, self.checksum))}

    if TYPE_CHECKING:

        @property
        def checksum(self) -> str: ...

    else:  # a type checker would take any name for an attribute

        def __getattr__(self, name: str) -> Any:
            if "_reference" in vars(self) and not name.startswith("__"):
                vars(self).update(vars(_loaded(type(self), self._reference)) | vars(self))
            return object.__getattribute__(self, name)


def portable(model: Any) -> Any:
    """A model's name or path, or a list of them, as a process in another folder must spell it."""
    if isinstance(model, list | tuple):
        return [*map(portable, model)]
    is_path = isinstance(model, str | os.PathLike) and model not in shipped_models()
    return Path(model).absolute() if is_path else model


@lru_cache(_KEPT)
def _loaded(kind: type[ByReference], reference: bytes) -> ByReference:
    arguments, checksum = pickle.loads(reference)
    loaded = kind(**arguments)
    if loaded.checksum != checksum:
        raise ModelError(
            f"this {kind.__name__} was pickled with other model files than those found now; "
            "give every machine the same files and the same genepipe, and make it again"
        )
    return loaded
