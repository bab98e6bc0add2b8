"""Annotating many files, so that a run can be killed at any moment and taken up again."""

from genepipe.batch.job import Job
from genepipe.batch.runners import Runner, on_dask, on_processes
from genepipe.batch.session import Batch, Outcome, open_batch

__all__ = ["Batch", "Job", "Outcome", "Runner", "on_dask", "on_processes", "open_batch"]
