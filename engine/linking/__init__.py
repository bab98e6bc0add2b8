"""Giving gene mentions their ids and official symbols."""

from genepipe.linking.linker import Linker

__all__ = ["Linker"]
