"""Giving mentions their ids and symbols."""

from genepipe.linking.linker import Linker, human_orthologue

__all__ = ["Linker", "human_orthologue"]
