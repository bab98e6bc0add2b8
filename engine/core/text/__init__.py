"""Sentences, tokens and normalised words."""
