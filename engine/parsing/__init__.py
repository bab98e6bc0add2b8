"""Constituency parsing: trees, treebank grammars, a neural span model, and CKY for both."""

from genepipe.core.trees.tree import Tree
from genepipe.core.trees.treebank import parse_tree
from genepipe.parsing.parser import Parser

__all__ = ["Parser", "Tree", "parse_tree"]
