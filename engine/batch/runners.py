"""Where the files are worked on: in local processes, or on a Dask cluster."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from functools import partial
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

from genepipe import __version__
from genepipe.batch.job import Job, Product, Task, process
from genepipe.core.workers import exit_with_parent
from genepipe.errors import DataError, GenepipeError, UsageError

if TYPE_CHECKING:
    from concurrent.futures import Future

Results = Generator[tuple[Task, Product | Exception], None, None]  # in the order in which they finish
Runner = Callable[[Job, Sequence[Task]], Results]

CONNECT_SECONDS = 10
_IDLE_SECONDS = 3


def attempt(job: Job, task: Task, version: str = __version__) -> Product | Exception:
    """One file's failure, whatever it is, must not cost the other files."""
    try:
        return process(job, task, version)
    except (GenepipeError, OSError, MemoryError) as error:
        return error
    except Exception as error:
        return DataError(f"{task.name}: genepipe failed on it with {error!r}; please report this")


def _died(task: Task) -> DataError:
    return DataError(f"{task.name}: every worker that took it died, perhaps for lack of memory; try fewer workers")


def on_processes(jobs: int) -> Runner:
    def run(job: Job, tasks: Sequence[Task]) -> Results:
        waiting = deque(tasks)
        while waiting:
            # A death takes the whole pool with it, so the files under way get a second chance, each alone.
            for suspect in (yield from _pool(job, waiting, min(jobs, len(waiting)))):
                if (yield from _pool(job, deque([suspect]), 1)):
                    yield suspect, _died(suspect)

    return run


def _pool(job: Job, waiting: deque[Task], size: int) -> Generator[tuple[Task, Product | Exception], None, list[Task]]:
    """Work through `waiting` until it is empty or a worker dies. Returns the tasks that were lost."""
    import multiprocessing
    from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ProcessPoolExecutor, wait

    others = set(multiprocessing.active_children())
    running: dict[Future[Product | Exception], Task] = {}
    with ProcessPoolExecutor(size, multiprocessing.get_context("fork"), _start_worker, (os.getpid(),)) as pool:
        try:
            while waiting or running:
                while waiting and len(running) < size:
                    future = pool.submit(attempt, job, waiting[0])
                    running[future] = waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    result = future.result()
                    yield running.pop(future), result
        except BrokenExecutor:
            return list(running.values())
        finally:
            if running:  # leaving the pool would wait for whole files
                for worker in set(multiprocessing.active_children()) - others:
                    worker.kill()
    return []


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    exit_with_parent(parent)


def on_dask(address: str, say: Callable[[str], None] = lambda message: None) -> Runner:
    """The workers read and write the files themselves, so all machines must see them under the same paths."""
    try:
        distributed: Any = import_module("distributed")
    except ImportError:
        raise UsageError("--scheduler needs Dask; install it with: pip install distributed") from None

    def run(job: Job, tasks: Sequence[Task]) -> Results:
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise GenepipeError(f"cannot reach a Dask scheduler at {address} ({error}); check --scheduler") from None
        try:
            with client:
                yield from work(client, job, tasks)
        except Exception as error:
            remedy = "check the scheduler, and that its workers have genepipe; then run again"
            raise GenepipeError(f"the Dask cluster at {address} failed or was lost ({error!r}); {remedy}") from None

    def work(client: Any, job: Job, tasks: Sequence[Task]) -> Results:
        # Not pure: a result is a file in this run's staging folder.
        pending = dict(
            zip(client.map(partial(attempt, job, version=__version__), tasks, pure=False), tasks, strict=True)
        )
        finished: SimpleQueue[Any] = SimpleQueue()
        for future in pending:
            future.add_done_callback(finished.put)
        has_workers = True
        while pending:
            try:
                future = finished.get(timeout=_IDLE_SECONDS)
                result = future.result()
            except distributed.KilledWorker:
                result = _died(pending[future])
            except Empty:
                had_workers, has_workers = has_workers, bool(client.nthreads())
                if had_workers and not has_workers:
                    say(f"the Dask cluster at {address} has no workers; waiting for some")
                continue
            yield pending.pop(future), result

    return run
