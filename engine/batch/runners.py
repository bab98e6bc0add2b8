"""Where the files are worked on: in local processes, or on a Dask cluster."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any

from genepipe import __version__
from genepipe.batch.job import Job, Product, Task, process
from genepipe.core.workers import as_finished
from genepipe.errors import DataError, GenepipeError, needing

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
        with closing(as_finished(partial(attempt, job), tasks, min(jobs, len(tasks)))) as results:
            yield from ((task, _died(task) if result is None else result) for task, result in results)

    return run


def on_dask(address: str, say: Callable[[str], None] = lambda message: None) -> Runner:
    """The workers read and write the files themselves, so all machines must see them under the same paths."""
    with needing("--scheduler", "distributed"):
        distributed: Any = import_module("distributed")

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
        futures = client.map(partial(attempt, job, version=__version__), tasks, pure=False)
        pending = dict(zip(futures, tasks, strict=True))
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
