"""Running a function over batches, here or in forked processes, with the results in order."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, Protocol, TypeVar

from genepipe.errors import GenepipeError

Job = TypeVar("Job")
Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)

_inherited: Callable[[Any], Any]  # set in each worker, where it comes through fork and needs no pickling


class Promise(Protocol[Result_co]):
    def result(self) -> Result_co: ...


class InOrder(Generic[Job, Result]):
    """Keeps at most `window` jobs under way, and delivers their results in the order given."""

    def __init__(self, start: Callable[[Job], Promise[Result]], deliver: Callable[[Result], None], window: int) -> None:
        self._start, self._deliver, self._window = start, deliver, window
        self._running: deque[Promise[Result]] = deque()

    def submit(self, job: Job) -> None:
        self._running.append(self._start(job))
        self.drain(keep=self._window - 1)

    def drain(self, keep: int = 0) -> None:
        while len(self._running) > keep:
            self._deliver(self._running.popleft().result())


class _Done(Generic[Result]):
    def __init__(self, value: Result) -> None:
        self._value = value

    def result(self) -> Result:
        return self._value


@contextmanager
def in_order(
    function: Callable[[Job], Result], deliver: Callable[[Result], None], jobs: int
) -> Iterator[InOrder[Job, Result]]:
    """The caller drains the queue before leaving; whatever is left then is abandoned."""
    if jobs == 1:
        yield InOrder(lambda job: _Done(function(job)), deliver, 1)
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (function, os.getpid()))
    try:
        yield InOrder(lambda job: pool.submit(_call_inherited, job), deliver, 2 * jobs + 1)
    except BrokenExecutor:
        raise GenepipeError("a worker process died, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any], parent: int) -> None:
    global _inherited
    _inherited = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent(parent)


def _call_inherited(job: Any) -> Any:
    return _inherited(job)


def exit_with_parent(parent: int) -> None:
    """End this process soon after `parent` does, even if that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
