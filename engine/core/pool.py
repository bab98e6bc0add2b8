"""A fixed number of workers: handing out jobs, and replacing those that die, overrun or are outdated."""

import math
import select
import signal
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from genepipe.core.memory import keep_freed_memory
from genepipe.core.process import Worker

_ATTEMPTS = 2
_FORK_PAUSE_SECONDS = 1


class Death(NamedTuple):
    """Stands for the result of a job that cost two workers."""

    cause: str
    overran: bool


@dataclass(slots=True)
class Job:
    payload: Any  # what the workers' function is given
    finish: Callable[[Any], None]  # is given its result, or a Death
    failures: int = 0


class Pool:
    """`take` gives the next job, if there is one. An exception in a worker is raised by `attend`.

    A caller that waits for other things too gives its own `poller`, with that poller's flags for reading and writing.
    """

    def __init__(
        self,
        work: Callable[[Any], Any],
        size: int,
        take: Callable[[], Job | None],
        deadline: float = math.inf,
        poller: tuple[Any, int, int] | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        self._work, self.size, self._take, self._deadline, self._warn = work, size, take, deadline, warn
        self._poller: Any
        self._poller, self._readable, self._writable = poller or (select.poll(), select.POLLIN, select.POLLOUT)
        self._workers: dict[int, Worker] = {}  # by descriptor
        self._ready: list[Worker] = []  # the last to finish is the first to get work, for its caches are warm
        self._busy: dict[Worker, tuple[Job, float]] = {}  # with the time when each is due
        self._outdated: set[Worker] = set()
        self._retries: deque[Job] = deque()
        self._next_fork = 0.0
        self.restarts = 0
        keep_freed_memory()

    @property
    def pids(self) -> list[int]:
        return [worker.pid for worker in self._workers.values()]

    @property
    def running(self) -> int:
        return len(self._busy) + len(self._retries)

    def renew(self, work: Callable[[Any], Any]) -> None:
        """Every job from now on is done by `work`. A busy worker finishes first."""
        self._work, self._outdated = work, set(self._busy)
        for worker in list(self._ready):
            self._remove(worker)

    def dispatch(self) -> None:
        self._fill()
        while self._ready and (job := self._retries.popleft() if self._retries else self._take()):
            # A retry goes to the newest worker: whatever killed the last one may have struck the others too.
            worker = self._ready.pop(0 if job.failures else -1)
            self._busy[worker] = job, time.monotonic() + self._deadline
            worker.begin(job.payload)
            self._watch(worker)

    def turn(self, wait: bool = True) -> None:
        """For a pool with a poller of its own: attend to the workers, and leave none of them short of its job."""
        self.dispatch()
        while True:
            is_sending = any(worker.is_sending for worker in self._busy)
            ready = self._poller.poll(None if is_sending or (wait and self._busy) else 0)
            for descriptor, _ in ready:
                self.attend(descriptor)
            self.dispatch()
            if not ready:
                return
            wait = False

    def attend(self, descriptor: int) -> None:
        """Go on with the worker whose socket is ready."""
        worker = self._workers[descriptor]
        if worker.is_sending:
            worker.send()
            self._watch(worker)
        try:
            outcome = worker.receive()
        except ConnectionError:
            self._replace(worker, overran=False)
            return
        if outcome:
            job, (result, error) = self._busy.pop(worker)[0], outcome
            if worker in self._outdated:
                self._remove(worker)
            else:
                self._ready.append(worker)
            if error:
                raise error
            job.finish(result)

    def enforce_deadlines(self, now: float) -> None:
        for worker in [worker for worker, (_, due) in self._busy.items() if now > due]:
            self._replace(worker, overran=True)

    def close(self) -> None:
        for worker in self._workers.values():  # all first, so that their memory is freed side by side
            worker.kill()
        for worker in list(self._workers.values()):
            self._remove(worker)

    def _fill(self) -> None:
        while len(self._workers) < self.size and time.monotonic() >= self._next_fork:
            try:
                worker = Worker(self._work, self._deadline)
            except OSError as error:
                if not self._warn:
                    raise
                self._warn(f"cannot start a worker ({error.strerror}); trying again")
                self._next_fork = time.monotonic() + _FORK_PAUSE_SECONDS
            else:
                self._workers[worker.descriptor] = worker
                self._ready.insert(0, worker)
                self._watch(worker)

    def _watch(self, worker: Worker) -> None:
        self._poller.register(worker.descriptor, self._readable | self._writable * worker.is_sending)

    def _replace(self, worker: Worker, overran: bool) -> None:
        job, _ = self._busy.pop(worker, (None, 0))
        status = self._remove(worker)
        self.restarts += 1
        how = signal.strsignal(-status) if status < 0 else f"status {status}"
        cause = f"overran the deadline of {self._deadline:g} s" if overran else f"died ({how})"
        if self._warn:
            doing = f"with a request of {len(job.payload):,} bytes" if job else "while idle"
            self._warn(f"worker {worker.pid} {cause} {doing}; replacing it")
        if job:
            job.failures += 1
            if job.failures < _ATTEMPTS:
                self._retries.append(job)
            else:
                job.finish(Death(cause, overran))

    def _remove(self, worker: Worker) -> int:
        self._poller.unregister(worker.descriptor)
        del self._workers[worker.descriptor]
        self._outdated.discard(worker)
        if worker in self._ready:
            self._ready.remove(worker)
        return worker.end()
