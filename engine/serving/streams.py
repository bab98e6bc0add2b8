"""A pipe over ZeroMQ. The reader binds a ROUTER, and one writer connects a DEALER. A message is a word and a value.

writer   open VERSION | data BYTES | end | fail WHY
reader   more (room for one more data) | done | quit (wants no more) | fail WHY | ping
"""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import zmq

from genepipe.errors import DataError, GenepipeError
from genepipe.formats.source import IDLE_SECONDS, RawReader
from genepipe.serving.sockets import Dialer, Listener, Socket, is_readable

VERSION = b"1"
CHUNK_BYTES = 1 << 18
WINDOW = 8  # chunks under way
_PING_MS = 500
_FAREWELL_SECONDS = 2


@contextmanager
def receiving(listener: Listener, patience: float, on_idle: Callable[[], None] | None = None) -> Iterator[io.RawIOBase]:
    """The bytes of the first writer that comes within `patience` seconds."""
    with listener.bound(max_frame=2 * CHUNK_BYTES, high_water=4 * WINDOW, linger=_FAREWELL_SECONDS) as router:
        reader = _Reader(router, listener.address.endpoint, on_idle)
        reader.accept(patience)
        try:
            yield RawReader(reader.readinto)
            while reader.next_chunk():  # only the end mark shows that the writer succeeded
                pass
        except BrokenPipeError:
            reader.say(b"quit")
            raise
        except BaseException as error:
            reader.say(b"fail", _reason(error))
            raise
        reader.say(b"done")


@contextmanager
def sending(dialer: Dialer, patience: float) -> Iterator[io.RawIOBase]:
    """A stream to a reader that comes within `patience` seconds. Leaving waits until it has read everything."""
    with closing(dialer):
        writer = _Writer(dialer)
        writer.connect(patience)
        try:
            yield writer
        except BaseException as error:
            writer.fail(error)
            raise
        writer.finish()


def _reason(error: BaseException) -> bytes:
    return (str(error) or type(error).__name__)[:1000].encode(errors="replace")


class _Reader:
    def __init__(self, router: Socket, name: str, on_idle: Callable[[], None] | None) -> None:
        self._router, self._name, self._on_idle = router, name, on_idle
        self._writer: bytes | None = None
        self._rest = memoryview(b"")
        self._ended = False

    def accept(self, patience: float) -> None:
        due = time.monotonic() + patience
        while self._writer is None:
            if self._router.poll(_PING_MS):
                self._greet(*self._router.recv_multipart())
            elif time.monotonic() > due:
                remedy = "start a filter with this endpoint as its --output, or raise --timeout"
                raise GenepipeError(f"nothing came to {self._name} in {patience:g} s; {remedy}")
        for _ in range(WINDOW):
            self.say(b"more")

    def _greet(self, peer: bytes, *message: bytes) -> None:
        if self._writer is not None:
            self._send(peer, b"fail", b"it already has a writer; give each stream its own endpoint")
        elif message == (b"open", VERSION):
            self._writer = peer
        else:
            self._send(peer, b"fail", b"it reads streams of version %s; use one genepipe at both ends" % VERSION)

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(self.next_chunk())
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def next_chunk(self) -> bytes:
        """Empty only at the end."""
        while not self._ended:
            self._wait()
            match self._router.recv_multipart():
                case [peer, *message] if peer != self._writer:
                    self._greet(peer, *message)
                case [_, b"data", chunk]:
                    self.say(b"more")
                    if chunk:
                        return chunk
                case [_, b"end", *_]:
                    self._ended = True
                case [_, b"fail", why]:
                    raise DataError(f"{self._name}: an earlier stage failed: {why.decode(errors='replace')}")
                case _:
                    raise DataError(f"{self._name}: the writer does not speak genepipe's stream protocol")
        return b""

    def _wait(self) -> None:
        if self._router.poll(round(IDLE_SECONDS * 1000)):
            return
        if self._on_idle:
            self._on_idle()
        while not self._router.poll(_PING_MS):
            if not self.say(b"ping") and not is_readable(self._router):
                raise DataError(f"{self._name}: the stream is cut; an earlier stage was killed, or the network failed")

    def say(self, word: bytes, value: bytes = b"") -> bool:
        """False if the writer is gone."""
        return self._writer is not None and self._send(self._writer, word, value)

    def _send(self, *frames: bytes) -> bool:
        try:
            self._router.send_multipart(frames, zmq.DONTWAIT)
        except zmq.ZMQError as error:
            return error.errno != zmq.EHOSTUNREACH
        return True


class _Writer(io.RawIOBase):
    def __init__(self, dialer: Dialer) -> None:
        self._dialer = dialer
        self._room = 0
        self._is_done = False

    def connect(self, patience: float) -> None:
        dialer, due = self._dialer, time.monotonic() + patience
        dialer.dial()
        dialer.send(b"open", VERSION)
        while not self._room:
            if dialer.is_denied or time.monotonic() > due:
                remedy = "start a filter with this endpoint as its --input, or raise --timeout"
                raise GenepipeError(dialer.absence(patience, remedy))
            self._listen(due - time.monotonic())

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        view = memoryview(data)
        for start in range(0, len(view), CHUNK_BYTES):
            while not self._room:
                self._listen(None)
            self._room -= 1
            self._dialer.send(b"data", view[start : start + CHUNK_BYTES])
            self._listen(0)
        return len(view)

    def finish(self) -> None:
        self._dialer.send(b"end", b"")
        while not self._is_done:
            self._listen(None)

    def fail(self, error: BaseException) -> None:
        if self._dialer.is_connected:
            self._dialer.socket.linger = _FAREWELL_SECONDS * 1000
            self._dialer.send(b"fail", _reason(error))

    def _listen(self, seconds: float | None) -> None:
        dialer = self._dialer
        if seconds != 0:
            dialer.wait(seconds)
        cut = dialer.was_cut()
        # The event can overtake the reader's last words.
        while not self._is_done and dialer.socket.poll(_PING_MS * cut):
            match dialer.socket.recv_multipart():
                case [b"more", _]:
                    self._room += 1
                case [b"ping", _]:
                    pass
                case [b"done", _]:
                    self._is_done = True
                case [b"quit", _]:
                    raise BrokenPipeError
                case [b"fail", why]:
                    raise GenepipeError(f"{dialer.endpoint}: the next stage failed: {why.decode(errors='replace')}")
                case _:
                    raise GenepipeError(f"{dialer.endpoint} is not a filter's --input; for a server, use tag --server")
        if cut and not self._is_done:
            raise GenepipeError(f"{dialer.endpoint}: the next stage was killed, or the network failed")
