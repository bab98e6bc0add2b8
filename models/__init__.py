"""The shipped models. Each has a card beside it and a recipe under recipes/."""
