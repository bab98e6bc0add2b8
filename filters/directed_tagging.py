"""What `tag-fwd` and `tag-bwd` share."""

import argparse
from collections.abc import Sequence
from functools import partial
from zlib import crc32

from genepipe.core import GIVEN, Document
from genepipe.errors import UsageError
from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.filters.tagging_options import add_choice
from genepipe.formats.stream_record import Received
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Tag
from genepipe.tagging.merging.sources import DIRECTIONS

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
    model = model.changed(Tag, directions=[backward], **changes)
    is_network = len(model[Tag].taggers.directions) > len({own.backward for own in model[Tag].taggers.decoders})
    run_filter(args, partial(_once, model) if is_network and not args.layer else model.stage)


def _once(model: Pipeline, documents: Sequence[Document]) -> Sequence[Document]:
    """A network sees both sides at once, so its second layer is a copy of its first."""
    tag = model[Tag]
    own, other = DIRECTIONS[tag.directions[0]], DIRECTIONS[not tag.directions[0]]
    maker = f"{crc32(repr((model.checksum, tag.viterbi, tag.threshold, tag.shown, tag.nbest)).encode()):08x}"
    if isinstance(documents, Received) and documents.copy_layer(other, own, maker):
        return documents
    batch = model.stage(documents)
    batch.layers[own].maker = maker
    return batch
