from typing import Any


class Reranker:
    def __init__(self, *a: Any) -> None: ...
