"""A forked process that does one job at a time, and its parent's end of their socket, which never blocks.

A plain socket shows at once that its other end died, and needs no thread in between.
"""

import gc
import io
import math
import os
import pickle
import signal
import socket
import struct
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

_SIZE = struct.Struct("<Q")
_READ_BYTES = 1 << 18
_ROOM_BYTES = 1 << 20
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
        self._unsent = memoryview(b"")
        self._received = bytearray()

    @property
    def is_sending(self) -> bool:
        return bool(self._unsent)

    def begin(self, job: object) -> None:
        self._unsent = _framed(job)
        self.send()

    def send(self) -> None:
        try:
            while self._unsent:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]
        except BlockingIOError:
            return
        except ConnectionError:  # `receive` reports the death
            pass
        self._unsent = memoryview(b"")

    def receive(self) -> tuple[Any, Exception | None] | None:
        """The result or the job's exception, once it is whole. Raises ConnectionError if the process has died."""
        received = self._received
        try:
            while len(received) < _SIZE.size or len(received) < _SIZE.size + _SIZE.unpack_from(received)[0]:
                if not (piece := self._socket.recv(_READ_BYTES)):
                    raise ConnectionError
                received += piece
        except BlockingIOError:
            return None
        self._received = bytearray()
        outcome: tuple[Any, Exception | None] = pickle.loads(memoryview(received)[_SIZE.size :])
        return outcome

    def end(self) -> int:
        """The exit status, or minus the signal."""
        os.kill(self.pid, signal.SIGKILL)
        self._socket.close()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def _framed(message: object) -> memoryview:
    stream = io.BytesIO()
    stream.seek(_SIZE.size)
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    _SIZE.pack_into(view := stream.getbuffer(), 0, len(view) - _SIZE.size)
    return view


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
        while header := stream.read(_SIZE.size):
            # Ends an orphan that is stuck in a kernel, where its watching thread cannot run.
            signal.alarm(math.ceil(min(deadline + _ORPHAN_SECONDS, 2**31 - 1)))
            try:
                outcome: tuple[Any, Exception | None] = work(pickle.loads(stream.read(*_SIZE.unpack(header)))), None
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                outcome = None, error
            signal.alarm(0)
            link.sendall(_framed(outcome))
    finally:
        os._exit(1)


def exit_with_parent(parent: int) -> None:
    """End this process soon after `parent` does, even if that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
