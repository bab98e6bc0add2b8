"""What the engine raises. A message is one line: the place, the cause and the remedy."""


class GenepipeError(Exception):
    """A failure that the user can act on."""


class DataError(GenepipeError):
    """Input that is malformed, cut short or past a limit."""


class ModelError(GenepipeError):
    """A model that is missing, damaged, too new or of the wrong kind."""


class UsageError(GenepipeError):
    """Options that are wrong, or that contradict each other."""
