"""What `tag-fwd` and `tag-bwd` share."""

import argparse

from genepipe.core import GIVEN
from genepipe.errors import UsageError
from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.filters.tagging_options import add_choice
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Tag

MAX_NBEST = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)
    add_choice(parser)
    parser.add_argument("--layer", metavar="NAME", help="the new layer's name (default: fwd or bwd)")
    parser.add_argument(
        "--nbest", type=options.positive, default=0, metavar="N", help="add each sentence's N best paths"
    )
    parser.add_argument(
        "--viterbi",
        action=argparse.BooleanOptionalAction,
        help="the mentions of the best path, not the likeliest spans (default: as the model says)",
    )
    options.add_jobs(parser)


def run(args: argparse.Namespace, backward: bool) -> None:
    if args.nbest > MAX_NBEST:
        raise UsageError(f"--nbest {args.nbest} is past the limit of {MAX_NBEST}")
    if args.layer == GIVEN:
        raise UsageError(f"the layer {GIVEN!r} holds the input's own annotations; choose another --layer")
    model = Pipeline.load(args.model).showing(args.types).only(Tag)
    if args.layer and backward not in model[Tag].taggers.directions:
        raise UsageError(f"{args.model} has no tagger in this direction; use {'tag-fwd' if backward else 'tag-bwd'}")
    changes = {name: getattr(args, name) for name in ("viterbi", "threshold", "layer", "nbest")}
    run_filter(args, model.changed(Tag, directions=[backward], **changes).stage)
