"""Add the feature columns that a model reads, or those of a feature set."""

import argparse

from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Featurize
from genepipe.tagging.features.feature_set import FeatureSet, named_sets


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)
    parser.add_argument("--features", metavar="SET|FILE", help=f"instead of the model's: {', '.join(named_sets())}")


def run(args: argparse.Namespace) -> None:
    if args.features:
        from genepipe.pipeline.resources import featurizer_for

        model = Pipeline([Featurize(featurizer_for(FeatureSet.load(args.features)))])
    else:
        model = Pipeline.load(args.model).only(Featurize)
    run_filter(args, model.stage)
