"""Gene mention tagging, linking and parsing of biomedical text."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = ["AsyncClient", "Client", "Document", "GenepipeError", "Linker", "Mention", "Parser", "Tagger"]

if TYPE_CHECKING:
    from genepipe.core import Document, Mention
    from genepipe.errors import GenepipeError
    from genepipe.linking import Linker
    from genepipe.parsing import Parser
    from genepipe.pipeline import Tagger
    from genepipe.serving.client import AsyncClient, Client
else:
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

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'genepipe' has no attribute {name!r}")
        return getattr(import_module(f"genepipe.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
