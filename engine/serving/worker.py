"""A forked process that answers one request at a time, and the server's end of its socket, which never blocks.

Workers do not use ZeroMQ: a plain socket shows at once that its other end died, and needs no thread in between.
"""

import gc
import math
import os
import signal
import socket
import struct
from collections.abc import Callable
from typing import NoReturn

from genepipe.core.workers import exit_with_parent
from genepipe.serving.protocol import Reply

_REQUEST = struct.Struct("<Q")  # size
_REPLY = struct.Struct("<QI16s")  # size, documents, error code
_READ_BYTES = 1 << 16
_ORPHAN_SECONDS = 10


class Worker:
    def __init__(self, answer: Callable[[bytes], Reply], deadline: float) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            parent = os.getpid()
            self.pid = os.fork()
            if not self.pid:
                _live(theirs, answer, parent, deadline)
        self._socket.setblocking(False)
        self.descriptor = self._socket.fileno()
        self._unsent = memoryview(b"")
        self._received = bytearray()

    @property
    def is_sending(self) -> bool:
        return bool(self._unsent)

    def begin(self, payload: bytes) -> None:
        self._unsent = memoryview(_REQUEST.pack(len(payload)) + payload)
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

    def receive(self) -> Reply | None:
        """The reply once it is whole. Raises ConnectionError if the process has died."""
        received = self._received
        try:
            while len(received) < _REPLY.size or len(received) < _REPLY.size + _REPLY.unpack_from(received)[0]:
                if not (piece := self._socket.recv(_READ_BYTES)):
                    raise ConnectionError
                received += piece
        except BlockingIOError:
            return None
        self._received = bytearray()
        _, documents, code = _REPLY.unpack_from(received)
        return Reply(bytes(memoryview(received)[_REPLY.size :]), code.rstrip(b"\0").decode(), documents)

    def end(self) -> int:
        """The exit status, or minus the signal."""
        os.kill(self.pid, signal.SIGKILL)
        self._socket.close()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def _live(link: socket.socket, answer: Callable[[bytes], Reply], parent: int, deadline: float) -> NoReturn:
    try:
        # These reach the whole process group, and it is the server that decides what they mean.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        gc.freeze()  # a collection would write to, and so copy, the pages shared with the server
        gc.set_threshold(200_000)
        # The server's sockets would stay open, and its port taken, for as long as a worker held them.
        os.closerange(3, link.fileno())
        os.closerange(link.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        exit_with_parent(parent)
        stream = link.makefile("rb")
        while header := stream.read(_REQUEST.size):
            # Ends an orphan that is stuck in a kernel, where its watching thread cannot run.
            signal.alarm(min(math.ceil(deadline) + _ORPHAN_SECONDS, 2**31 - 1))
            payload, code, documents = answer(stream.read(*_REQUEST.unpack(header)))
            signal.alarm(0)
            link.sendall(_REPLY.pack(len(payload), documents, code.encode()) + payload)
    finally:
        os._exit(1)
