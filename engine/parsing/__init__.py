"""Constituency parsing: trees, treebank grammars, a neural span model, and CKY for both."""

from genepipe.parsing.parser import DEFAULT_MODEL, Parser
from genepipe.parsing.tree import Tree
from genepipe.parsing.treebank import parse_tree

__all__ = ["DEFAULT_MODEL", "Parser", "Tree", "parse_tree"]
