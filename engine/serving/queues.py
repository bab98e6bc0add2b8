"""The server's two bounded queues. In both, the client that causes an overflow is the one that pays for it."""

import logging
import time
from collections import Counter, deque
from dataclasses import dataclass

import zmq

from genepipe.serving.sockets import Socket

log = logging.getLogger(__name__)

_MESSAGE_BYTES = 256  # counted for each held reply, so that small ones fill the outbox too


@dataclass(slots=True)
class Job:
    envelope: list[bytes]  # the client's identity, then the frames that came before the request
    payload: bytes
    size: int
    arrived: float

    @property
    def client(self) -> bytes:
        return self.envelope[0]


class FairQueue:
    """Jobs that wait for a worker. Clients take turns."""

    def __init__(self, length: int, size: int) -> None:
        self._max_length, self._max_size = length, size
        self._lines: dict[bytes, deque[Job]] = {}  # in the order of their turns
        self._sizes: Counter[bytes] = Counter()
        self._length = self._size = 0

    def __len__(self) -> int:
        return self._length

    def add(self, job: Job) -> list[Job]:
        """Returns the jobs that there is no room for: the newest of whoever holds most, which may be this one."""
        self._lines.setdefault(job.client, deque()).append(job)
        self._count(job, 1)
        refused = []
        while self._length > self._max_length or self._size > self._max_size:
            weigh = self._sizes.__getitem__ if self._size > self._max_size else lambda client: len(self._lines[client])
            heaviest = max([job.client, *self._lines] if job.client in self._lines else self._lines, key=weigh)
            refused.append(self._lines[heaviest].pop())
            self._count(refused[-1], -1)
        return refused

    def take(self) -> Job:
        client = next(iter(self._lines))
        self._lines[client] = line = self._lines.pop(client)
        job = line.popleft()
        self._count(job, -1)
        return job

    def forget(self, client: bytes) -> int:
        """Drop a client's jobs, and tell how many there were."""
        before = self._length
        while client in self._lines:
            self._count(self._lines[client].pop(), -1)
        return before - self._length

    def _count(self, job: Job, change: int) -> None:
        self._length += change
        self._size += change * job.size
        self._sizes[job.client] += change * job.size
        if not self._lines[job.client]:
            del self._lines[job.client], self._sizes[job.client]


class Outbox:
    """Sends replies, and holds those of a client that is not reading. ZeroMQ counts messages, and this counts bytes."""

    def __init__(self, router: Socket, size: int) -> None:
        self._router, self._max_size = router, size
        self._held: dict[bytes, deque[list[bytes]]] = {}
        self._sizes: Counter[bytes] = Counter()
        self.size = self.undelivered = 0
        self.last_progress = 0.0

    def backlog(self, client: bytes) -> int:
        return self._sizes[client]

    def send(self, frames: list[bytes]) -> bool:
        """False if the client is gone."""
        client = frames[0]
        if client not in self._held:
            self._held[client], self.last_progress = deque(), time.monotonic()
        self._held[client].append(frames)
        self._count(frames, 1)
        is_there = self._flush(client)
        while self.size > self._max_size:
            [(worst, _)] = self._sizes.most_common(1)
            log.warning("dropped %d replies to a client that does not read", self._drop(worst))
        return is_there

    def retry(self) -> None:
        for client in list(self._held):
            self._flush(client)

    def _flush(self, client: bytes) -> bool:
        held = self._held[client]
        try:
            while held:
                self._router.send_multipart(held[0], zmq.DONTWAIT)
                self._count(held.popleft(), -1)
                self.last_progress = time.monotonic()
        except zmq.Again:
            return True
        except zmq.ZMQError as error:
            if error.errno != zmq.EHOSTUNREACH:
                raise
        return not self._drop(client)

    def _count(self, frames: list[bytes], change: int) -> None:
        size = change * (sum(map(len, frames)) + _MESSAGE_BYTES)
        self._sizes[frames[0]] += size
        self.size += size

    def _drop(self, client: bytes) -> int:
        count = len(self._held.pop(client))
        self.size -= self._sizes.pop(client)
        self.undelivered += count
        return count
