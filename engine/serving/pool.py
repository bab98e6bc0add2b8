"""Keeping a fixed number of workers: handing out jobs, and replacing those that die, overrun or hold old models."""

import logging
import signal
import time
from collections import deque
from collections.abc import Callable

import zmq

from genepipe.serving import protocol
from genepipe.serving.protocol import Reply
from genepipe.serving.queues import FairQueue, Job
from genepipe.serving.worker import Worker

log = logging.getLogger(__name__)

_ATTEMPTS = 2
_FORK_PAUSE_SECONDS = 1


class Pool:
    def __init__(
        self,
        answer: Callable[[bytes], Reply],
        size: int,
        deadline: float,
        poller: zmq.Poller,
        finish: Callable[[Job, Reply], None],
    ) -> None:
        self._answer, self._size, self._deadline, self._poller, self._finish = answer, size, deadline, poller, finish
        self._workers: dict[int, Worker] = {}  # by descriptor
        self._ready: list[Worker] = []  # the last to finish is the first to get work, for its caches are warm
        self._busy: dict[Worker, tuple[Job, float]] = {}  # with the time when each is due
        self._outdated: set[Worker] = set()
        self._retries: deque[Job] = deque()
        self._next_fork = 0.0
        self.restarts = 0

    @property
    def pids(self) -> list[int]:
        return [worker.pid for worker in self._workers.values()]

    @property
    def running(self) -> int:
        return len(self._busy) + len(self._retries)

    def renew(self, answer: Callable[[bytes], Reply]) -> None:
        """Every job from now on is answered by `answer`. A busy worker finishes first."""
        self._answer = answer
        self._outdated = set(self._busy)
        for worker in list(self._ready):
            self._remove(worker)

    def dispatch(self, queue: FairQueue) -> None:
        self._fill()
        while self._ready and (self._retries or queue):
            if self._retries:  # to the newest worker: whatever killed the last one may have struck the others too
                worker, job = self._ready.pop(0), self._retries.popleft()
            else:
                worker, job = self._ready.pop(), queue.take()
            self._busy[worker] = job, time.monotonic() + self._deadline
            worker.begin(job.payload)
            self._watch(worker)

    def attend(self, descriptor: int) -> None:
        """Go on with the worker whose socket is ready."""
        worker = self._workers[descriptor]
        if worker.is_sending:
            worker.send()
            self._watch(worker)
        try:
            reply = worker.receive()
        except ConnectionError:
            self._replace(worker, overran=False)
            return
        if reply:
            self._finish(self._busy.pop(worker)[0], reply)
            if worker in self._outdated:
                self._remove(worker)
            else:
                self._ready.append(worker)

    def enforce_deadlines(self, now: float) -> None:
        for worker in [worker for worker, (_, due) in self._busy.items() if now > due]:
            self._replace(worker, overran=True)

    def close(self) -> None:
        for worker in list(self._workers.values()):
            self._remove(worker)

    def _fill(self) -> None:
        while len(self._workers) < self._size and time.monotonic() >= self._next_fork:
            try:
                worker = Worker(self._answer, self._deadline)
            except OSError as error:
                log.error("cannot start a worker (%s); trying again", error.strerror)
                self._next_fork = time.monotonic() + _FORK_PAUSE_SECONDS
            else:
                self._workers[worker.descriptor] = worker
                self._ready.insert(0, worker)
                self._watch(worker)

    def _watch(self, worker: Worker) -> None:
        self._poller.register(worker.descriptor, zmq.POLLIN | zmq.POLLOUT if worker.is_sending else zmq.POLLIN)

    def _replace(self, worker: Worker, overran: bool) -> None:
        job, _ = self._busy.pop(worker, (None, 0))
        status = self._remove(worker)
        self.restarts += 1
        if overran:
            code, cause = protocol.DEADLINE, f"overran the deadline of {self._deadline:g} s"
        else:
            how = signal.strsignal(-status) if status < 0 else f"status {status}"
            code, cause = protocol.WORKER_DIED, f"died ({how})"
        doing = f"with a request of {job.size:,} bytes" if job else "while idle"
        log.warning("worker %d %s %s; replacing it", worker.pid, cause, doing)
        if job:
            job.failures += 1
            if job.failures < _ATTEMPTS:
                self._retries.append(job)
            else:
                message = f"the request failed twice: its worker {cause}; send fewer or shorter documents"
                self._finish(job, protocol.failure(code, message))

    def _remove(self, worker: Worker) -> int:
        self._poller.unregister(worker.descriptor)
        del self._workers[worker.descriptor]
        self._outdated.discard(worker)
        if worker in self._ready:
            self._ready.remove(worker)
        return worker.end()
