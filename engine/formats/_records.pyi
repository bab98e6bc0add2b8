from collections.abc import Iterable
from typing import Any

from genepipe.core import Mention

def mention_records(mentions: Iterable[Mention]) -> list[dict[str, Any]]: ...
