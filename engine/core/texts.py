"""The ways in which a Python program may hand over its texts."""

import reprlib
from collections.abc import Iterable, Iterator

from genepipe.core.document import Document
from genepipe.errors import DataError

Text = str | tuple[str, object] | Document  # a pair is a text and its id


def as_documents(texts: Iterable[Text]) -> Iterator[Document]:
    """A text without an id gets its number, from 1."""
    if isinstance(texts, str):
        raise TypeError("this takes many texts; tag() and parse() take one")
    if hasattr(texts, "columns"):  # looping over a data frame gives the names of its columns
        raise TypeError(
            'this takes texts, and not a whole table; give table["text"] or zip(table["text"], table["id"])'
        )
    for number, item in enumerate(texts, 1):
        if isinstance(item, Document):
            yield item
            continue
        text, id = item if isinstance(item, tuple | list) and len(item) == 2 else (item, number)
        if not isinstance(text, str):
            raise _not_text(text, f"row {number} (counting from 1{'' if text is item else f'; id {id!s:.60}'})")
        yield Document(str(id), str(text))  # the kernels take no subclass, such as numpy's


def one_document(text: str) -> Document:
    if not isinstance(text, str):
        raise _not_text(text, "the text")
    return Document("1", str(text))


def _not_text(value: object, place: str) -> DataError:
    shown = reprlib.repr(value if not isinstance(value, float) else float(value))
    if shown in ("nan", "None", "<NA>"):
        return DataError(f'{place} is missing ({shown}); fill empty cells with .fillna(""), or drop their rows')
    return DataError(f"{place} is {shown}, which is no string; give a str, or for many texts (text, id) pairs")
