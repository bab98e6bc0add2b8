"""Search a feature set for its best subset by hill climbing, or measure the loss of each template (--ablate).

Every trial goes into the log. The same command resumes from it.
"""

import argparse
import re
import time
from collections.abc import Mapping
from pathlib import Path

from genepipe.errors import GenepipeError, UsageError
from genepipe.filters import endpoints, options
from genepipe.filters.progress import progress
from genepipe.filters.training_options import add_corpus, add_learner, member_of, read_corpus
from genepipe.papers import selection
from genepipe.papers.table import Cell, Table
from genepipe.papers.trial_log import TrialLog
from genepipe.papers.trials import Outcome, Subset, Trials
from genepipe.pipeline.recipe import Recipe
from genepipe.pipeline.resources import featurizer_for
from genepipe.tagging.features.feature_set import FeatureSet

_HOLDOUT, _TRIALS = 0.1, 100


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser)
    add_learner(parser, "maxent", "maxent-all")
    add = parser.add_argument
    add("--log", type=Path, required=True, metavar="CSV", help="a row for each trial")
    endpoints.add_output(parser)
    add("--permanent", action="append", metavar="TEMPLATE", help="in every set; repeatable (default: word)")
    meaning = "overall F, or the sum of each type's F (default: %(default)s)"
    add("--objective", choices=selection.OBJECTIVES, default="sum", help=meaning)
    add("--trials", type=options.positive, metavar="N", help=f"in the whole log (default: {_TRIALS}, or by the time)")
    add("--time-budget", type=_duration, metavar="TIME", help="start no trial after this long, as in 90s, 30m or 8h")
    add("--ablate", action="store_true", help="leave out each template in turn")


def run(args: argparse.Namespace) -> None:
    started = time.monotonic()
    features, member = FeatureSet.load(args.features), member_of(args)
    permanent = _permanent(args, features)
    args.holdout = _HOLDOUT if args.holdout is None and not (args.dev or args.dev_ids) else args.holdout
    documents, development, plain = read_corpus(args)
    recipe = Recipe([member], plain=plain, keep_words=args.keep_words)
    trials = Trials(documents, development, featurizer_for(features), recipe)
    with args.log.open("a+b") as stream, progress(" trials") as advance:
        log = TrialLog(args.log, stream, trials)
        limit = args.trials or (None if args.time_budget or args.ablate else _TRIALS)
        begun = len(log.outcomes)

        def go_on() -> bool:
            nonlocal begun
            begun += 1
            advance(1)
            in_time = args.time_budget is None or time.monotonic() - started < args.time_budget
            return begun == 1 or (in_time and (limit is None or begun <= limit))

        if args.ablate:
            subsets = selection.leave_one_out(trials.templates, permanent)
            log.run(subsets.values(), args.jobs, go_on)
            text = _ablation(trials, subsets, log.outcomes)
        else:
            objective = selection.OBJECTIVES[args.objective]
            log.run(
                selection.hill_climb(trials.templates, permanent, log.outcomes, objective, args.seed), args.jobs, go_on
            )
            text = _feature_file(trials.features, selection.best_of(log.outcomes, permanent, objective), log.outcomes)
    args.sink.open().write(text.encode())


def _permanent(args: argparse.Namespace, features: FeatureSet) -> Subset:
    present = frozenset(map(str, features.templates))
    try:
        wanted = frozenset(map(str, FeatureSet.parse(*args.permanent or ["word"]).templates))
    except ValueError as error:
        raise UsageError(f"--permanent: {error}") from None
    if args.permanent and wanted - present:
        raise UsageError(f"--permanent {min(wanted - present)} is not in the feature set {args.features}")
    return wanted & present


def _feature_file(features: FeatureSet, best: Subset, outcomes: Mapping[Subset, Outcome]) -> str:
    if not (outcome := outcomes.get(best)):
        raise GenepipeError("no trial in the log has the permanent templates; raise --trials or --time-budget")
    lines = [
        f"# The best of {len(outcomes)} trials: F {outcome.f1:.2f}, summed over types {sum(outcome.by_type):.2f}",
        *(f"column {name} = {pattern}" for name, pattern in features.patterns.items()),
        *(f"lexicon {name} = {path.resolve()}" for name, path in features.lexicon_files.items()),
        *(f"{t} * {scale:g}".removesuffix(" * 1") for t, scale in features.templates.items() if str(t) in best),
    ]
    return "\n".join(lines) + "\n"


def _ablation(trials: Trials, subsets: Mapping[str | None, Subset], outcomes: Mapping[Subset, Outcome]) -> str:
    if left := sum(subset not in outcomes for subset in subsets.values()):
        raise GenepipeError(f"the budget ran out with {left} trials to go; run the command again with a new one")
    figures = {name: outcomes[subset] for name, subset in subsets.items()}
    whole, *others = ((own.accuracy, own.f1, *own.by_type) for own in figures.values())
    rows: list[list[Cell]] = [["(none)", *whole]]
    for name, own in zip(list(figures)[1:], others, strict=True):
        rows.append([name, *(f"{after - before:+.2f}" for before, after in zip(whole, own, strict=True))])
    return Table("Change in scores without each template", ["Removed", "Accuracy", "F", *trials.types], rows).markdown()


def _duration(text: str) -> float:
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smh]?)", text)) or not float(match[1]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 90s, 30m or 8h")
    return float(match[1]) * {"m": 60, "h": 3600}.get(match[2], 1)
