"""Readers of the public lists of gene names."""
