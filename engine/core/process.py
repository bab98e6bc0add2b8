"""A forked process that does one job at a time, and its parent's end of their socket, which never blocks.

A plain socket shows at once that its other end died, and needs no thread in between.
"""

import gc
import math
import os
import pickle
import signal
import socket
import struct
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn

_SIZE = struct.Struct("<Q")
_ROOM_BYTES = 4 << 20
_ORPHAN_SECONDS = 10


class Worker:
    """`work` comes through the fork, with all that it holds. Jobs and results are pickled."""

    def __init__(self, work: Callable[[Any], Any], deadline: float) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            for end in (self._socket, theirs):  # with more room, the two seldom wait in turn
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _ROOM_BYTES)
            parent = os.getpid()
            self.pid = os.fork()
            if not self.pid:
                _live(theirs, work, parent, deadline)
        self._socket.setblocking(False)
        self.descriptor = self._socket.fileno()
        self._unsent: deque[memoryview] = deque()
        self._expect(_SIZE.size)

    @property
    def is_sending(self) -> bool:
        return bool(self._unsent)

    def begin(self, job: object) -> None:
        self._unsent = deque(_framed(job))
        self.send()

    def send(self) -> None:
        try:
            while self._unsent:
                self._unsent[0] = rest = self._unsent[0][self._socket.send(self._unsent[0]) :]
                if not rest:
                    self._unsent.popleft()
        except BlockingIOError:
            pass
        except ConnectionError:  # `receive` reports the death
            self._unsent.clear()

    def _expect(self, size: int) -> None:
        self._received = self._missing = memoryview(bytearray(size))

    def receive(self) -> tuple[Any, Exception | None] | None:
        """The result or the job's exception, once it is whole. Raises ConnectionError if the process has died."""
        try:
            while self._missing:
                if not (count := self._socket.recv_into(self._missing)):
                    raise ConnectionError
                self._missing = self._missing[count:]
                if not self._missing and len(self._received) == _SIZE.size:  # no pickle is so short
                    self._expect(*_SIZE.unpack(self._received))
        except BlockingIOError:
            return None
        outcome: tuple[Any, Exception | None] = pickle.loads(self._received)
        self._expect(_SIZE.size)
        return outcome

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def end(self) -> int:
        """The exit status, or minus the signal."""
        self.kill()
        self._socket.close()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def _framed(message: object) -> list[memoryview]:
    """Its size, and its pickle in pieces. Large bytes are among them as they are, so they are never copied."""
    pieces: list[Any] = []
    pickle.dump(message, SimpleNamespace(write=pieces.append), pickle.HIGHEST_PROTOCOL)
    views = [pickle.PickleBuffer(piece).raw() for piece in pieces]  # an array comes in its own shape
    return [memoryview(_SIZE.pack(sum(map(len, views))) + views[0]), *views[1:]]


def _live(link: socket.socket, work: Callable[[Any], Any], parent: int, deadline: float) -> NoReturn:
    try:
        # These reach the whole process group, and it is the parent that decides what they mean.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        gc.freeze()  # a collection would write to, and so copy, the pages shared with the parent
        gc.set_threshold(200_000)
        # The parent's pipes and sockets would stay open, and a server's port taken, for as long as a worker held them.
        os.closerange(3, link.fileno())
        os.closerange(link.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        exit_with_parent(parent)
        stream = link.makefile("rb")
        while stream.read(_SIZE.size):
            job = pickle.load(stream)
            # Ends an orphan that is stuck in a kernel, where its watching thread cannot run.
            signal.alarm(math.ceil(min(deadline + _ORPHAN_SECONDS, 2**31 - 1)))
            try:
                outcome: tuple[Any, Exception | None] = work(job), None
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                outcome = None, error
            signal.alarm(0)
            for piece in _framed(outcome):
                link.sendall(piece)
    finally:
        os._exit(1)


def exit_with_parent(parent: int) -> None:
    """End this process soon after `parent` does, even if that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
