"""What the engine raises. A message is one line: the place, the cause and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class GenepipeError(Exception):
    """A failure that the user can act on."""


class DataError(GenepipeError):
    """Input that is malformed, cut short or past a limit."""


class ModelError(GenepipeError):
    """A model that is missing, damaged, too new or of the wrong kind."""


class UsageError(GenepipeError):
    """Options that are wrong, or that contradict each other."""


@contextmanager
def needing(purpose: str, *libraries: str) -> Iterator[None]:
    """Around the import of what an extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in libraries:
            raise
        remedy = f"install it with: pip install {' '.join(libraries)}"
        raise UsageError(f"{purpose} needs {' and '.join(libraries)}; {remedy}") from None
