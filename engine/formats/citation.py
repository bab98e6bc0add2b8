"""What `meta` says of a publication. Formats that hold only text, such as BioC and CSV, give the values as strings."""

import re
from collections.abc import Callable
from typing import Any

from genepipe.core import Document

_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_BETWEEN = "; "  # MeSH headings and publication types hold commas


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return _BETWEEN.join(map(str, value)) if isinstance(value, list) else str(value)


def year_in(date: Any) -> int | None:
    """The first year of a date such as `1998 Dec-1999 Jan`."""
    return int(found[0]) if (found := _YEAR.search(str(date))) else None


def _text(value: Any) -> str | None:
    return None if value is None else as_text(value)


def _texts(value: Any) -> list[str]:
    return [*map(str, value)] if isinstance(value, list) else str(value).split(_BETWEEN) if value else []


FIELDS: dict[str, Callable[[Any], Any]] = {
    "year": year_in,
    **dict.fromkeys(("journal", "doi", "pmid", "pmcid"), _text),
    **dict.fromkeys(("mesh", "publication_types"), _texts),
    "retracted": lambda value: value is True or value == "true",
}


def field(document: Document, name: str) -> Any:
    """One of FIELDS, or any other key as text. NCBI's BioC has them on the first passage."""
    value = document.meta.get(name)
    if value is None and document.sections:
        first = document.sections[0].meta
        value = first.get(name, first.get(f"article-id_{name}"))
    return FIELDS[name](value) if name in FIELDS else _text(value)


def known(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
