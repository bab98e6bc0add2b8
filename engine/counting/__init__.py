"""Answers from tagged documents: what they mention, and what together. Arrow reads them, and DuckDB counts."""
