"""Combining the layers of several taggers into one, and repairing its mentions."""
