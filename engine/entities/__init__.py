"""What is particular to each type of entity, as data and small named functions."""
