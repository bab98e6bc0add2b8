"""Constituency trees, their Penn Treebank brackets, and the words at their leaves."""
