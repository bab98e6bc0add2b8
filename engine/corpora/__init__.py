"""Fetching the public corpora into the folder that the model recipes and `reproduce` read."""
