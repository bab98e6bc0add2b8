"""The loop that every filter runs: read, batch, work, write."""

import argparse
import fcntl
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from itertools import chain
from typing import Any, BinaryIO, cast

from genepipe import formats
from genepipe.core import Document
from genepipe.core.atomic import is_stream
from genepipe.core.batch import Batch
from genepipe.core.batching import BATCH_CHARS, Batcher, weight
from genepipe.core.workers import InOrder, in_order
from genepipe.errors import DataError, GenepipeError, UsageError
from genepipe.filters import guard
from genepipe.filters.endpoints import input_names, is_endpoint, open_input, open_output, output_file
from genepipe.filters.options import cores, read_options
from genepipe.filters.progress import progress
from genepipe.formats import BaseWriter
from genepipe.formats.folders import uncompressed_name
from genepipe.formats.rows import Cells, TableWriter
from genepipe.formats.source import Deferred, Source

Stage = Callable[[Sequence[Document]], Sequence[Document] | None]  # returns the result, or changes its input in place
Outcome = Sequence[Document]
Queue = InOrder[Sequence[Document], Any]
Runner = Callable[[Callable[[Outcome], None]], AbstractContextManager[Queue]]

_LAST_WORD_SECONDS = 5
_PIPE_BYTES = 1 << 20


def run_filter(
    args: argparse.Namespace,
    stage: Stage | None = None,
    *,
    default_source: str = "conll",
    default_target: str | None = None,
    plain_target: str = "conll",
    batch_chars: int = BATCH_CHARS,
    runner: Runner | None = None,
) -> None:
    """Pass the input through `stage`, or through the queue that `runner` makes.

    With neither --to nor `default_target`, the answer is in the encoding that came in, or else in `plain_target`.
    A command that sets `args.needs_mentions` fails on input that was never tagged or annotated.
    """
    names = input_files(args)
    output: Output = args.sink
    output.open(target_format(args, default_target))
    tagged: set[bool] = set()
    with progress(" documents", quiet=output.is_terminal) as advance, ExitStack() as stack:
        work = _Work(stage, output, advance, getattr(args, "jobs", 1), batch_chars)
        work.start(stack, runner)
        try:
            for name in names:
                with open_input(args, name, read_options(args, len(names)), work.catch_up) as source:
                    source_format = args.source_format or formats.format_of(source, default_source)
                    output.begin(source_format if source_format in formats.STREAM_MARKS else plain_target)
                    # Slower work leaves the reader time enough, and a pipe's records must not be held back.
                    is_quick = batch_chars == BATCH_CHARS and "needs_mentions" not in args and not runner
                    may_defer = is_quick and source.path and source.path.is_file()
                    work.source = source
                    for item in formats.items(source, source_format):
                        if "needs_mentions" in args and True not in tagged:
                            tagged.add(source_format in formats.MAY_OMIT_MENTIONS or _has_layers(item))
                        work.batcher.add(item)
                        del item  # a batch is quickest to free now, and its memory then serves the next
                        if may_defer and work.is_spread:
                            source.defer = work.defer
        except DataError:
            work.catch_up()  # what came before the fault is still good
            raise
        work.catch_up()
        output.begin(plain_target)  # an empty folder has no file to begin with
    if "needs_mentions" in args and tagged == {False}:
        raise DataError(f"read as {source_format}, the input has no mentions to work on; for bare text, use tag")


class _Work:
    """With no number of `jobs`, workers start only after the first batch. They inherit what it taught the caches."""

    def __init__(
        self, stage: Stage | None, output: "Output", advance: Callable[[int], object], jobs: int | None, chars: int
    ) -> None:
        self._stage, self._output, self._advance, self._workers = stage, output, advance, jobs or cores()
        self._chars_here = math.inf if self._workers == 1 else 0 if jobs else chars // 2
        self.batcher, self._has_failed = Batcher(self._submit, chars), False
        self.source = Source.of(b"")

    def start(self, stack: ExitStack, runner: Runner | None) -> None:
        self._chars_here = 0 if runner else self._chars_here
        queue = runner(self._write) if runner else in_order(self._prepare, self._finish, self._workers)
        self._queue: InOrder[Any, Any] = stack.enter_context(queue)

    @property
    def is_spread(self) -> bool:
        return self._chars_here <= 0

    def defer(self, part: Deferred) -> None:
        self.batcher.flush()
        self._queue.submit(part)

    def catch_up(self) -> None:
        if not self._has_failed:
            for batch in self.source.release():
                self.batcher.add(batch)
            self.batcher.flush()
            self._queue.drain()

    def _submit(self, batch: Sequence[Document]) -> None:
        if self.is_spread:
            self._queue.submit(batch)
        else:
            self._chars_here -= weight(batch)
            self._write(self._run(batch))

    def _run(self, batch: Sequence[Document]) -> Outcome:
        return (self._stage and batch and self._stage(batch)) or batch

    def _write(self, documents: Outcome) -> None:
        self._output.write(documents)
        self._advance(len(documents))

    def _prepare(self, job: Sequence[Document] | Deferred) -> tuple[Any, int, DataError | None]:
        """In a worker. A fault in a deferred part is raised after the documents before it are written."""
        batch, fault = _read(job) if isinstance(job, Deferred) else (job, None)
        return self._output.writer.prepare(self._run(batch)), len(batch), fault

    def _finish(self, outcome: tuple[Any, int, DataError | None]) -> None:
        prepared, count, fault = outcome
        self._output.finish(prepared)
        self._advance(count)
        if fault:
            self._has_failed = True
            raise fault


def _has_layers(item: Document | Batch) -> bool:
    return any(document.layers for document in (item.records if isinstance(item, Batch) else [item]))


def _read(part: Deferred) -> tuple[Sequence[Document], DataError | None]:
    documents: list[Document] = []
    try:
        documents += formats.reader(part.format)(part.source())
    except DataError as error:
        return documents, error
    return documents, None


def input_files(args: argparse.Namespace) -> list[str]:
    """The inputs, with each folder replaced by the files in it."""
    files = [file for name in input_names(args) for file in formats.expand(name) if not guard.is_earlier_output(file)]
    for file in files:
        guard.check(file)  # before the work on the others
    return files


def target_format(args: argparse.Namespace, default: str | None) -> str | None:
    chosen: str | None = args.target_format
    name = output_file(args)
    told = formats.format_of_name(name)
    if chosen or told in formats.WRITABLE:
        return chosen or told
    if told not in (None, "text") or uncompressed_name(name).lower().endswith(formats.SHARED_SUFFIXES):
        raise UsageError(f"the name {name} tells no format that can be written; give --to")
    return "tsv" if getattr(args, "columns", None) else default


class Output:
    """A command's output, from its start to its end. It is finished on leaving, or else marked as cut.

    Empty input is no error, so the next stage must hear even of a failure that comes first, such as a missing model.
    """

    writer: BaseWriter

    def __init__(self, args: argparse.Namespace) -> None:
        self._args, self._stack = args, ExitStack()
        self._stream: BinaryIO | None = None
        self._format: str | None = None
        self._tried = self._begun = self._sending = self.is_terminal = False

    def open(self, format: str | None = None, patience: float | None = None) -> BinaryIO:
        self._format, self._tried, name = format, True, output_file(self._args)
        if format == "brat" and name and not name.lower().endswith(".ann") and not self._args.columns:
            from genepipe.formats.brat import writing_folder

            (self._stream, self.writer), self._begun = self._stack.enter_context(writing_folder(name)), True
        else:
            self._stream = self._stack.enter_context(open_output(self._args, patience))
        self.is_terminal = self._stream.isatty()
        # A pipe on Linux: with more room, its two ends seldom wait in turn.
        with suppress(OSError, AttributeError, TypeError):
            fcntl.fcntl(self._stream, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        return self._stream

    def begin(self, default_format: str) -> None:
        """The header goes out at once, so that the next stage knows if this one is killed."""
        if not self._begun:
            self._format = self._format or default_format
            self.writer, self._begun = formats.writer(self._format, getattr(self._args, "columns", None)), True
            self._send(self.writer.header())

    def write(self, documents: Outcome) -> None:
        self.writer.write(documents, self._send)

    def finish(self, prepared: Any) -> None:
        self._send(self.writer.finish(prepared))

    def write_table(self, format: str, kinds: Mapping[str, type], chunks: Iterable[Cells]) -> None:
        """For a command whose rows are not mentions."""
        self.open(format)
        self.writer = writer = cast(TableWriter, formats.writer(format, kinds))
        self._begun = True
        for data in chain([writer.header()], map(writer.rows, chunks)):
            self._send(data)

    def _send(self, data: bytes | bytearray | memoryview) -> None:
        assert self._stream
        view, self._sending = memoryview(data), True
        while view:  # an unbuffered stream may take only a part
            view = view[self._stream.write(view) :]
        self._stream.flush()
        self._sending = False

    def __enter__(self) -> "Output":
        return self

    def __exit__(self, *failure: Any) -> None:
        if failure[0] is None:
            with self._stack:
                if self._begun:
                    self._send(self.writer.footer())
            return
        try:
            if issubclass(failure[0], Exception | KeyboardInterrupt) and "may_print" in self._args:
                with suppress(OSError, GenepipeError):
                    self._abandon()
        finally:
            self._stack.__exit__(*failure)

    def _abandon(self) -> None:
        """A file just does not appear, and an endpoint is told the cause as it closes."""
        args = self._args
        if output_file(args) and not is_stream(args.output):
            return
        if not self._tried:
            self.open(getattr(args, "target_format", None), _LAST_WORD_SECONDS)
        args.columns = None  # they may be what was wrong
        if self._stream and "is_filter" in args and not (is_endpoint(args.output) or self.is_terminal):
            self.begin("conll")  # if the format is not known yet: no reader takes this stream's start for its own
            if self._format not in formats.STREAM_MARKS:
                self._send(b"\n" * self._sending + self.writer.cut_mark)
