from collections.abc import Container
from typing import Any

from genepipe.formats.markup import Element
from genepipe.formats.sections import Part

class Sections:
    parts: list[Part]
    def __init__(self, blocks: dict[str, str | None], floating: Container[str], skipped: Container[str]) -> None: ...
    def add(self, element: Element, name: str, meta: dict[str, Any], depth: int) -> None: ...
