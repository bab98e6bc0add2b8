"""Clients of `genepipe serve`, blocking and asyncio, with the methods of `Tagger` and `Parser`."""

from __future__ import annotations

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import zmq

from genepipe.core import Document, Mention
from genepipe.core.batching import batches
from genepipe.core.texts import Text, as_documents, one_document
from genepipe.core.workers import InOrder
from genepipe.errors import UsageError
from genepipe.serving import wire
from genepipe.serving.addresses import DEFAULT_ENDPOINT
from genepipe.serving.connection import Call, Connection, Outcome, Patience
from genepipe.serving.keys import KeyFile
from genepipe.serving.protocol import Message, ServerError
from genepipe.serving.sockets import Dialer

if TYPE_CHECKING:
    import asyncio

    from genepipe.core.trees.tree import Tree

__all__ = ["AsyncClient", "Client", "ServerError"]

TIMEOUT = 150.0  # above two attempts at a server's default deadline, so that its own verdict arrives
CONNECT_TIMEOUT = 5.0
WINDOW = 8
_BATCH_CHARS = {"tag": 500_000, "parse": 50_000}

Documents = Sequence[Document]


class _Base:
    def __init__(
        self,
        endpoint: str = DEFAULT_ENDPOINT,
        *,
        timeout: float = TIMEOUT,
        retries: int = 2,
        connect_timeout: float | None = None,
        key: KeyFile | None = None,
        server_key: KeyFile | None = None,
    ) -> None:
        if connect_timeout is None:
            connect_timeout = min(timeout, CONNECT_TIMEOUT)
        if not (timeout > 0 and connect_timeout > 0 and retries >= 0):
            raise UsageError("time-outs are seconds above 0, and retries a number from 0")
        self._patience = Patience(timeout, retries, connect_timeout)
        self._dial = partial(Dialer, endpoint, key, server_key)
        self._start_afresh()
        self._is_closed = False

    def _start_afresh(self) -> None:
        self._connection = Connection(self._dial(), self._patience)
        self._process, self._lock = os.getpid(), threading.RLock()

    def _check_open(self) -> None:
        if self._is_closed:
            raise UsageError("the client is closed; make a new one")
        if self._process != os.getpid():  # ZeroMQ's threads do not survive a fork
            self._start_afresh()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._connection.fail_all("the client was closed before the reply came")
            self._connection.dialer.close()


def _work(documents: Documents, op: str, columns: Collection[str] | None = None, **options: Any) -> Message:
    records = [wire.to_request(document, op, columns) for document in documents]
    return {"op": op, **options, "compact": True, "documents": records}


def _apply(documents: Documents, op: str, reply: Message) -> Documents:
    for document, rows in zip(documents, reply["documents"], strict=True):
        wire.add_result(document, op, rows)
    return documents


def _batches(texts: Iterable[Text], op: str) -> Iterator[Documents]:
    if op not in _BATCH_CHARS:
        raise UsageError(f"op can be {' or '.join(_BATCH_CHARS)}, and not {op!r}")
    return batches(as_documents(texts), _BATCH_CHARS[op])


def _trees(document: Document) -> list[Tree]:
    from genepipe.core.trees.treebank import parse_tree

    return [parse_tree(parse.tree) for parse in document.trees]


class Client(_Base):
    """Threads that share a client take turns; give each its own to work side by side.

    A request that gets no reply in `timeout` seconds, or whose connection breaks, is sent up to `retries` more times.
    A busy server is asked again for `timeout` seconds, and an absent one is awaited for `connect_timeout`. Failures
    raise `ServerError`. `options` are a request's fields: `model`, and for tagging `threshold`, `link`, `species`,
    `types` and `id_threshold`.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def tag(self, text: str, **options: Any) -> list[Mention]:
        return self.start([one_document(text)], **options)()[0].mentions

    def parse(self, text: str, **options: Any) -> list[Tree]:
        return _trees(self.start([one_document(text)], "parse", **options)()[0])

    def annotate(self, documents: Documents, op: str = "tag", **options: Any) -> None:
        """Give each document its found mentions, or its trees."""
        deque(self.pipe(documents, op, **options), maxlen=0)

    def pipe(self, texts: Iterable[Text], op: str = "tag", **options: Any) -> Iterator[Document]:
        """Many texts, in order, with several batches under way."""
        done: list[Document] = []
        queue = InOrder(partial(self.start, op=op, **options), done.extend, WINDOW)
        for batch in _batches(texts, op):
            queue.submit(batch)
            yield from done
            done.clear()
        queue.drain()
        yield from done

    def start(self, documents: Documents, op: str = "tag", **options: Any) -> Callable[[], Documents]:
        """Send one batch without waiting. Returns the function that waits for the documents, annotated."""
        wait = self._send(_work(documents, op, **options))
        return lambda: _apply(documents, op, wait())

    def health(self) -> Message:
        return self.request({"op": "health"})

    def stats(self) -> Message:
        return self.request({"op": "stats"})

    def request(self, request: Message) -> Message:
        """The successful reply to any request."""
        return self._send(request)()

    def _send(self, request: Message) -> Callable[[], Message]:
        outcomes: list[Outcome] = []
        self._check_open()
        with self._lock:
            call = self._connection.submit(request, outcomes.append)
            self._connection.step()
        return partial(self._wait, call, outcomes)

    def _wait(self, call: Call, outcomes: list[Outcome]) -> Message:
        with self._lock:
            try:
                while not outcomes:
                    seconds = self._connection.step()
                    if not outcomes:
                        self._connection.dialer.wait(seconds)
            except BaseException:
                self._connection.cancel(call)
                raise
        if isinstance(outcomes[0], ServerError):
            raise outcomes[0]
        return outcomes[0]


class AsyncClient(_Base):
    """`Client` for asyncio. Any number of tasks of one event loop may use it at once, and may be cancelled."""

    _loop: asyncio.AbstractEventLoop | None = None
    _timer: asyncio.TimerHandle | None = None
    _users = 0

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    async def tag(self, text: str, **options: Any) -> list[Mention]:
        return (await self._annotate([one_document(text)], "tag", options))[0].mentions

    async def parse(self, text: str, **options: Any) -> list[Tree]:
        return _trees((await self._annotate([one_document(text)], "parse", options))[0])

    async def annotate(self, documents: Documents, op: str = "tag", **options: Any) -> None:
        import asyncio

        remaining = _batches(documents, op)

        async def work() -> None:
            for batch in remaining:
                await self._annotate(batch, op, options)

        tasks = [asyncio.create_task(work()) for _ in range(WINDOW)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    async def _annotate(self, documents: Documents, op: str, options: Message) -> Documents:
        return _apply(documents, op, await self.request(_work(documents, op, **options)))

    async def health(self) -> Message:
        return await self.request({"op": "health"})

    async def stats(self) -> Message:
        return await self.request({"op": "stats"})

    async def request(self, request: Message) -> Message:
        import asyncio

        self._check_open()
        loop = asyncio.get_running_loop()
        future: asyncio.Future[Outcome] = loop.create_future()
        call = self._connection.submit(request, lambda outcome: None if future.done() else future.set_result(outcome))
        self._users += 1
        try:
            self._watch(loop)
            self._step()
            outcome = await future
        except BaseException:
            self._connection.cancel(call)
            raise
        finally:
            self._users -= 1
            if not self._users:
                self._watch(None)
        if isinstance(outcome, ServerError):
            raise outcome
        return outcome

    def close(self) -> None:
        self._watch(None)
        super().close()

    def _watch(self, loop: asyncio.AbstractEventLoop | None) -> None:
        if loop is not self._loop:
            dialer = self._connection.dialer
            for descriptor in (int(watched.get(zmq.FD)) for watched in (dialer.socket, dialer.events)):
                if self._loop:
                    self._loop.remove_reader(descriptor)
                if loop:
                    loop.add_reader(descriptor, self._step)
            self._loop = loop

    def _step(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._loop and (seconds := self._connection.step()) < math.inf:
            self._timer = self._loop.call_later(seconds, self._step)
