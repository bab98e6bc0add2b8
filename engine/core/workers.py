"""Running a function over many jobs, here or in forked processes."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, Generic, TypeVar

from genepipe.errors import GenepipeError

Item = TypeVar("Item")
Result = TypeVar("Result")


class InOrder(Generic[Item, Result]):
    """Keeps at most `window` jobs under way, and delivers their results in the order given.

    `start` begins a job, and returns the function that waits for its result.
    """

    def __init__(
        self, start: Callable[[Item], Callable[[], Result]], deliver: Callable[[Result], None], window: int
    ) -> None:
        self._start, self._deliver, self._window = start, deliver, window
        self._running: deque[Callable[[], Result]] = deque()

    def submit(self, item: Item) -> None:
        self._running.append(self._start(item))
        self.drain(keep=self._window - 1)

    def drain(self, keep: int = 0) -> None:
        while len(self._running) > keep:
            self._deliver(self._running.popleft()())


@contextmanager
def in_order(
    function: Callable[[Item], Result], deliver: Callable[[Result], None], jobs: int
) -> Iterator[InOrder[Item, Result]]:
    """The caller drains the queue before leaving; whatever is left then is abandoned."""
    if jobs == 1:
        yield InOrder(lambda item: lambda: function(item), deliver, 1)
        return
    from genepipe.core.pool import Death, Job, Pool

    waiting: deque[Job] = deque()

    def attempt(item: Item) -> Result | GenepipeError:
        try:
            return function(item)
        except GenepipeError as error:  # is raised in its turn, after the results before it
            return error

    def start(item: Item) -> Callable[[], Result]:
        done: list[Any] = []
        waiting.append(Job(item, done.append))
        pool.turn(wait=False)
        if waiting and pool.size < jobs:  # a worker is started only when the others are busy
            pool.size += 1
            pool.turn(wait=False)

        def result() -> Any:
            while not done:
                pool.turn()
            if isinstance(done[0], Death):
                raise GenepipeError("a worker process died, perhaps for lack of memory; try fewer --jobs")
            if isinstance(done[0], GenepipeError):
                raise done[0]
            return done[0]

        return result

    with closing(Pool(attempt, 1, lambda: waiting.popleft() if waiting else None)) as pool:
        yield InOrder(start, deliver, 2 * jobs + 1)


def as_finished(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Generator[tuple[Item, Result | None], None, None]:
    """Each item with its result, which is None if its workers died."""
    from genepipe.core.pool import Death, Job, Pool

    done: deque[tuple[Item, Any]] = deque()
    waiting = (Job(item, lambda result, item=item: done.append((item, result))) for item in items)  # type: ignore[misc]
    with closing(Pool(function, jobs, lambda: next(waiting, None))) as pool:
        pool.dispatch()
        while pool.running or done:
            pool.turn(wait=not done)
            while done:
                item, result = done.popleft()
                yield item, None if isinstance(result, Death) else result
