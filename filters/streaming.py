"""The loop that every filter runs: read, batch, work, write."""

import argparse
import gc
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import BinaryIO

from genepipe import formats
from genepipe.errors import DataError
from genepipe.filters.endpoints import input_names, open_input, open_output
from genepipe.filters.options import read_options
from genepipe.filters.progress import progress
from genepipe.formats import BaseWriter
from genepipe.records import Document
from genepipe.records.batching import Batcher
from genepipe.workers import InOrder, in_order

Stage = Callable[[list[Document]], None]  # changes a batch in place
Outcome = list[Document] | bytes  # a finished batch, or its output if a worker rendered it
Queue = InOrder[list[Document], Outcome]
Runner = Callable[[Callable[[Outcome], None]], AbstractContextManager[Queue]]


def run_filter(
    args: argparse.Namespace,
    stage: Stage | None = None,
    *,
    default_source: str = "conll",
    default_target: str | None = None,
    runner: Runner | None = None,
) -> None:
    """Pass the input through `stage`, or through the queue that `runner` makes.

    With neither --to nor `default_target`, the answer is in the encoding that came in, or else in CoNLL.
    """
    names = input_names(args)
    # Records hold no cycles, and collecting the young ones again and again is wasted time.
    gc.set_threshold(200_000)
    with open_output(args) as stream, progress(" documents", quiet=stream.isatty()) as advance:
        output = Output(stream, target_format(args, default_target))

        def work(batch: list[Document]) -> Outcome:
            if stage:
                stage(batch)
            return output.writer.render(batch) if output.writer.stateless else batch

        def submit(batch: list[Document]) -> None:
            queue.submit(batch)
            advance(len(batch))

        def catch_up() -> None:
            batcher.flush()
            queue.drain()

        batcher = Batcher(submit)
        with runner(output.write) if runner else in_order(work, output.write, getattr(args, "jobs", 1)) as queue:
            try:
                for name in names:
                    with open_input(args, name, read_options(args, len(names)), catch_up) as source:
                        source_format = args.source_format or formats.format_of(source, default_source)
                        output.begin(source_format)
                        for document in formats.reader(source_format)(source):
                            batcher.add(document)
            except DataError:
                catch_up()  # what came before the fault is still good
                raise
            catch_up()
        output.finish()


def target_format(args: argparse.Namespace, default: str | None) -> str | None:
    told = formats.format_of_name(args.output or "")
    chosen: str | None = args.target_format or (told if told in formats.WRITABLE else default)
    return chosen


class Output:
    """A stream and its writer. The header goes out at once, so that the next stage knows if this one dies."""

    writer: BaseWriter

    def __init__(self, stream: BinaryIO, format: str | None) -> None:
        self._stream, self._format = stream, format
        self._begun = False

    def begin(self, source_format: str) -> None:
        if not self._begun:
            self._begun = True
            self.writer = formats.writer(self._format or ("msgpack" if source_format == "msgpack" else "conll"))
            self.write(self.writer.header())

    def write(self, outcome: Outcome) -> None:
        data = memoryview(outcome if isinstance(outcome, bytes) else self.writer.render(outcome))
        while data:  # an unbuffered stream may take only a part
            data = data[self._stream.write(data) :]
        self._stream.flush()

    def finish(self) -> None:
        self.write(self.writer.footer())
