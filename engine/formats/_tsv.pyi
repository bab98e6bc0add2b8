from collections.abc import Callable
from typing import Any

def rows(columns: list[list[Any] | memoryview], separator: int, escape: Callable[[Any], str]) -> bytes: ...
