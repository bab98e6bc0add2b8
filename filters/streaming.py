"""The loop that every filter runs: read, batch, work, write."""

import argparse
import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from io import BytesIO
from typing import BinaryIO

from genepipe import formats
from genepipe.core import Document
from genepipe.core.batching import BATCH_CHARS, Batcher
from genepipe.core.workers import InOrder, in_order
from genepipe.errors import DataError, GenepipeError, UsageError
from genepipe.filters.endpoints import input_names, open_input, open_output
from genepipe.filters.options import read_options
from genepipe.filters.progress import progress
from genepipe.formats import BaseWriter
from genepipe.formats.folders import uncompressed_name
from genepipe.formats.sink import open_folder

Stage = Callable[[list[Document]], Sequence[Document] | None]  # returns the result, or changes its input in place
Outcome = list[Document] | bytes  # a finished batch, or its output if a worker rendered it
Queue = InOrder[list[Document], Outcome]
Runner = Callable[[Callable[[Outcome], None]], AbstractContextManager[Queue]]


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
    """
    names = input_files(args)
    # Records hold no cycles, and collecting the young ones again and again is wasted time.
    gc.set_threshold(200_000)
    with open_target(args, default_target) as output, progress(" documents", quiet=output.is_terminal) as advance:

        def work(batch: list[Document]) -> Outcome:
            done = (stage and stage(batch)) or batch
            return output.writer.render(done) if output.writer.stateless else list(done)

        def submit(batch: list[Document]) -> None:
            queue.submit(batch)
            advance(len(batch))

        def catch_up() -> None:
            batcher.flush()
            queue.drain()

        batcher = Batcher(submit, batch_chars)
        with runner(output.write) if runner else in_order(work, output.write, getattr(args, "jobs", 1)) as queue:
            try:
                for name in names:
                    with open_input(args, name, read_options(args, len(names)), catch_up) as source:
                        source_format = args.source_format or formats.format_of(source, default_source)
                        output.begin(source_format if source_format in formats.STREAM_MARKS else plain_target)
                        args.has_written = True
                        for document in formats.reader(source_format)(source):
                            batcher.add(document)
            except DataError:
                catch_up()  # what came before the fault is still good
                raise
            catch_up()
        output.begin(plain_target)  # an empty folder has no file to begin with


def input_files(args: argparse.Namespace) -> list[str]:
    """The inputs, with each folder replaced by the files in it."""
    return [file for name in input_names(args) for file in formats.expand(name)]


def target_format(args: argparse.Namespace, default: str | None) -> str | None:
    chosen: str | None = args.target_format
    name = args.output or ""
    told = formats.format_of_name(name)
    if chosen or told in formats.WRITABLE:
        return chosen or told
    if told not in (None, "text") or uncompressed_name(name).lower().endswith(formats.SHARED_SUFFIXES):
        raise UsageError(f"the name {name} tells no format that can be written; give --to")
    return default


@contextmanager
def open_target(args: argparse.Namespace, default: str | None) -> Iterator["Output"]:
    """The output, which is finished on leaving, or marked as cut after a failure."""
    format = target_format(args, default)
    with ExitStack() as stack:
        if format == "brat" and args.output not in (None, "-") and not args.output.lower().endswith(".ann"):
            from genepipe.formats.brat import FolderWriter

            output = Output(BytesIO(), format, FolderWriter(stack.enter_context(open_folder(args.output))))
        else:
            output = Output(stack.enter_context(open_output(args)), format)
        try:
            yield output
        except BaseException:
            with suppress(OSError, GenepipeError):
                output.abandon()
            raise
        output.finish()


class Output:
    """A stream and its writer. The header goes out at once, so that the next stage knows if this one dies."""

    writer: BaseWriter

    def __init__(self, stream: BinaryIO, format: str | None, writer: BaseWriter | None = None) -> None:
        self._stream, self._format, self._chosen = stream, format, writer
        self._begun = self._written = False
        self.is_terminal = stream.isatty()

    def begin(self, default_format: str) -> None:
        if not self._begun:
            self._begun = True
            self.writer = self._chosen or formats.writer(self._format or default_format)
            self._send(self.writer.header())

    def write(self, outcome: Outcome) -> None:
        data = outcome if isinstance(outcome, bytes) else self.writer.render(outcome)
        self._written |= bool(data)
        self._send(data)

    def _send(self, data: bytes) -> None:
        view = memoryview(data)
        while view:  # an unbuffered stream may take only a part
            view = view[self._stream.write(view) :]
        self._stream.flush()

    def finish(self) -> None:
        self._send(self.writer.footer())

    def abandon(self) -> None:
        if self._written and not self.is_terminal:
            self._send(self.writer.cut_mark)
