"""Grouping documents into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from genepipe.core.columns import Block, block_of, joined, whole_block
from genepipe.core.document import Document

BATCH_CHARS = 500_000
_RECORD_CHARS = 50  # counted for each document, so that empty ones fill a batch too


def weight(document: Document) -> int:
    return len(document.text) + _RECORD_CHARS


class Batcher:
    """Collects documents and hands them on when there are enough, or when told to."""

    def __init__(self, emit: Callable[[list[Document]], None], size: int = BATCH_CHARS) -> None:
        self._emit, self._size = emit, size
        self._held: list[Document] = []
        self._block: Block | None = None
        self._chars = 0

    def add(self, document: Document) -> None:
        if (block := block_of(document.columns)) is not self._block:
            self.flush()  # a batch that is just the one that came in can be passed on as it came
            self._block = block
        self._held.append(document)
        self._chars += weight(document)
        if self._chars >= self._size:
            self.flush()

    def flush(self) -> None:
        held, self._held, self._chars = self._held, [], 0
        if held:
            self._emit(held)


def batches(documents: Iterable[Document], size: int = BATCH_CHARS) -> Iterator[list[Document]]:
    ready: list[list[Document]] = []
    batcher = Batcher(ready.append, size)
    for document in documents:
        batcher.add(document)
        while ready:
            yield ready.pop(0)
    batcher.flush()
    yield from ready


def runs_of_columns(documents: Sequence[Document]) -> Iterator[tuple[Sequence[Document], Block]]:
    """The runs of documents that have the same columns, each with those columns end to end."""
    if block := whole_block([document.columns for document in documents]):
        yield documents, block
        return
    for names, same in groupby(documents, key=lambda document: list(document.columns)):
        run = list(same)
        yield run, Block(names, [], joined([document.columns for document in run], names))
