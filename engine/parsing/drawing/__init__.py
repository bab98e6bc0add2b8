"""Trees for people to look at: alone, or beside the gold tree with their differences marked."""
