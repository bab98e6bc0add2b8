"""Parse each sentence into a constituency tree. A record stream is passed on with its trees; other input gives ptb."""

import argparse
import os

from genepipe.core.model_file import DEFAULT_PARSER, ModelFile
from genepipe.errors import UsageError
from genepipe.filters import options
from genepipe.filters.streaming import run_filter, target_format
from genepipe.formats import WITH_TREES
from genepipe.parsing.parser import BEST_MENTIONS, MENTION_MODES, Parser
from genepipe.parsing.sentence import KIND

_BATCH_CHARS = 80_000  # about 500 sentences: half a second of work for the default model


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_jobs(parser, None)
    parser.add_argument(
        "--model", metavar="NAME|PATH", help=f"default: $GENEPIPE_MODEL if that is a parser, or else {DEFAULT_PARSER}"
    )
    parser.add_argument(
        "--mentions",
        choices=MENTION_MODES,
        help="forbid brackets across the input's mentions, parse each as a word, or neither "
        f"(default: {', '.join(f'{mode} for {method}' for method, mode in BEST_MENTIONS.items())})",
    )


def run(args: argparse.Namespace) -> None:
    if (target := target_format(args, "ptb")) not in WITH_TREES:
        raise UsageError(f"{target} cannot hold trees; give --to one of {', '.join(WITH_TREES)}")
    parser = Parser(args.model or _default_model(), mentions=args.mentions)
    run_filter(args, parser.annotate, default_source="text", plain_target="ptb", batch_chars=_BATCH_CHARS)


def _default_model() -> str:
    """The variable usually names the tagger of the stages before this one."""
    named = os.environ.get("GENEPIPE_MODEL")
    return named if named and ModelFile.open(named).kind == KIND else DEFAULT_PARSER
