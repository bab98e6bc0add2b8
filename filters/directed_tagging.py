"""What `tag-fwd` and `tag-bwd` share."""

import argparse
from dataclasses import replace

from genepipe.core import GIVEN
from genepipe.errors import UsageError
from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.filters.tagging_options import add_threshold
from genepipe.tagging.model import TaggerModel
from genepipe.tagging.stages import add_layer

MAX_NBEST = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)
    add_threshold(parser)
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
    model = TaggerModel.load(args.model)
    if args.layer and not any(decoder.backward == backward for decoder in model.decoders):
        raise UsageError(f"{args.model} has no tagger in this direction; use {'tag-fwd' if backward else 'tag-bwd'}")
    changes = {name: value for name in ("viterbi", "threshold") if (value := getattr(args, name)) is not None}
    policy = replace(model.policy, **changes)
    run_filter(args, lambda batch: add_layer(model, batch, backward, name=args.layer, policy=policy, nbest=args.nbest))
