"""Lists of names: reading them, and finding their names in text."""
