"""Gene mention tagging, linking and parsing of biomedical text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from genepipe.core import Document as Document
    from genepipe.core import Mention as Mention
    from genepipe.errors import GenepipeError as GenepipeError

__version__ = "0.1.0"

# Imported on first use, so that a command pays only for what it runs.
_HOMES = {
    "AsyncClient": "serving.client",
    "Client": "serving.client",
    "Document": "core",
    "GenepipeError": "errors",
    "Linker": "linking",
    "Mention": "core",
    "Parser": "parsing",
    "Tagger": "pipeline",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'genepipe' has no attribute {name!r}")
    return getattr(import_module(f"genepipe.{_HOMES[name]}"), name)
