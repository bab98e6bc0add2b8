"""One run: every model on every corpus, each score held against its floor and the last accepted run."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache

from genepipe import __version__
from genepipe.core.batching import batches
from genepipe.errors import DataError, GenepipeError, UsageError
from genepipe.monitoring.config import Config, Corpus, Model
from genepipe.monitoring.history import ACCEPTED, BELOW_FLOOR, IDS, MENTIONS, REGRESSED, Baseline, History
from genepipe.parsing import Parser
from genepipe.pipeline import Tagger
from genepipe.scoring import Counts, Score
from genepipe.scoring.bootstrap import compare, intervals
from genepipe.scoring.links import id_counts, id_signature
from genepipe.scoring.scorer import AnyScore, Scorer
from genepipe.scoring.summary import Summary, summarize


@dataclass
class Result:
    model: str
    corpus: str
    score: AnyScore
    summary: Summary
    floor: float | None
    verdict: str = ACCEPTED
    change: float | None = None  # in F1, since the last accepted run
    messages: list[str] = field(default_factory=list)  # for whoever reads cron's mail


@dataclass
class Failure:
    subject: str
    error: Exception


def load_model(model: Model) -> Tagger | Parser:
    return Parser(model.source) if model.parser else Tagger(model.source, **model.settings)


def run(config: Config, history: History, *, accept: bool = False) -> Iterator[Result | Failure]:
    """Adds each score to `history`. What cannot be scored is a failure, and does not keep the rest from running.

    `accept` takes a significant drop for the new standard. It does not lift a floor.
    """
    time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    annotator = cache(lambda name: load_model(config.models[name]))
    for title, corpus in config.corpora.items():
        try:
            scorer = Scorer(corpus.rules())
            names = _models_for(corpus, scorer, config)
        except (GenepipeError, OSError) as error:
            yield Failure(title, error)
            continue
        for name in names:
            try:
                score = _score(annotator(name), scorer)
            except (GenepipeError, OSError) as error:
                yield Failure(f"{name} on {title}", error)
                continue
            floors = dict(zip((MENTIONS, IDS), corpus.floors(name), strict=True))
            result = Result(name, title, score, summarize(score), floors[MENTIONS])
            entry = {"time": time, "model": name, "corpus": title, "basis": _basis(score, scorer)}
            measures = {MENTIONS: score.by_document}
            if isinstance(score, Score) and (id_basis := id_signature(score.pairs)):
                entry["id_basis"], measures[IDS] = id_basis, {pair.id: id_counts(pair) for pair in score.pairs}
            elif floors[IDS]:
                yield Failure(f"{name} on {title}", DataError("the gold has no ids for id_floor; check the file"))
            for measure, counts in measures.items():
                baseline, earlier = history.baseline(entry, measure), history.series(name, title)
                changed = not baseline and measure == MENTIONS and earlier and earlier[-1]["basis"] != entry["basis"]
                if changed or (measure == IDS and baseline and baseline.gold not in (None, entry["id_basis"])):
                    baseline = None
                    result.messages.append(f"the gold or the rules changed, so {measure} is not compared with before")
                _judge(result, measure, counts, baseline, floors[measure], 0 if accept else config.significance)
            origin = {"checksum": annotator(name).checksum, "settings": config.models[name].settings}
            history.add(
                {**entry, "verdict": result.verdict, **result.summary, **origin, "genepipe": __version__}, measures
            )
            yield result


def _models_for(corpus: Corpus, scorer: Scorer, config: Config) -> list[str]:
    parses = scorer.scheme == "parseval"
    fitting = [name for name, model in config.models.items() if bool(model.parser) == parses]
    if not fitting or not set(corpus.models) <= set(fitting):
        raise UsageError(f"the scheme {scorer.scheme} scores a {'parser' if parses else 'tagger'}; check its models")
    return corpus.models or fitting


def _score(annotator: Tagger | Parser, scorer: Scorer) -> AnyScore:
    documents = scorer.unannotated()
    for batch in batches(documents):
        annotator.annotate(batch)
    score = scorer.score_documents(documents)
    if not score.total.tp + score.total.fn:
        raise DataError(f"{scorer.rules.gold} has nothing to score against; check the file, ids and types")
    return score


def _basis(score: AnyScore, scorer: Scorer) -> str:
    """The signature without any predictions, for a model that breaks down can change which types are scored."""
    return (scorer.score_documents([]) if isinstance(score, Score) else score).signature


def _judge(
    result: Result,
    measure: str,
    counts: dict[str, Counts],
    baseline: Baseline | None,
    floor: float | None,
    alpha: float,
) -> None:
    f1 = Counts.total(counts.values()).f1
    before = Counts.total(baseline.by_document.values()).f1 if baseline else 0
    if baseline and measure == MENTIONS:
        result.change = f1 - before
    if floor is not None and f1 < floor:
        result.verdict = BELOW_FLOOR
        result.messages.append(f"{measure} {f1:.2f} is below its floor of {floor:g}")
    elif baseline and f1 < before:
        # One document allows no test, so there any drop is one to look at. A bare total is held against the interval.
        test = compare(counts, baseline.by_document) if baseline.gold else None
        spread = None if baseline.gold else intervals(counts)
        if (test.p if test else bool(spread and before <= spread.f1[1])) < alpha:
            result.verdict = REGRESSED if result.verdict == ACCEPTED else result.verdict
            drop = f"fell to {f1:.2f} from {baseline.time[:10]}'s {before:.2f}" + (
                f" (p = {test.p:.3f})" if test else ""
            )
            result.messages.append(f"{measure} {drop}; if intended, run --accept")
