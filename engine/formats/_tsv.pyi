from collections.abc import Callable

from genepipe.core.mentions import MentionTable

def rows(table: MentionTable, ids: list[str], deletions: dict[int, bytes], escape: Callable[[str], str]) -> bytes: ...
