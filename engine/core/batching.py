"""Grouping documents into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from genepipe.core.batch import Batch
from genepipe.core.document import Document

BATCH_CHARS = 1_000_000
RECORD_CHARS = 50  # counted for each document, so that empty ones fill a batch too


def weight(documents: Sequence[Document]) -> int:
    return sum(map(len, Batch.of(documents).texts)) + RECORD_CHARS * len(documents)


class Batcher:
    """Collects documents and hands them on when there are enough, or when told to."""

    def __init__(self, emit: Callable[[Sequence[Document]], None], size: int = BATCH_CHARS) -> None:
        self._emit, self._size = emit, size
        self._held: list[Document] = []
        self._chars = 0

    def add(self, item: Document | Batch) -> None:
        """A stream's own batch stays as it is, unless it is larger than one that would be made here."""
        if isinstance(item, Document):
            self._held.append(item)
            self._chars += len(item.text) + RECORD_CHARS
            if self._chars >= self._size:
                self.flush()
        elif weight(item) - len(item.texts[-1]) - RECORD_CHARS < self._size:
            self.flush()
            self._emit(item)
        else:
            for document in item:
                self.add(document)

    def flush(self) -> None:
        held, self._held, self._chars = self._held, [], 0
        if held:
            self._emit(held)


def batches(items: Iterable[Document | Batch], size: int = BATCH_CHARS) -> Iterator[Sequence[Document]]:
    ready: list[Sequence[Document]] = []
    batcher = Batcher(ready.append, size)
    for item in items:
        batcher.add(item)
        while ready:
            yield ready.pop(0)
    batcher.flush()
    yield from ready
