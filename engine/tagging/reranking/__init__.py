"""Rescoring candidate spans with what the whole document says about them."""
