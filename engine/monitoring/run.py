"""One run: every model on every corpus, each score held against its floor and the last accepted run."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from typing import Protocol

from genepipe import __version__
from genepipe.core import Document
from genepipe.core.batching import batches
from genepipe.errors import DataError, GenepipeError, UsageError
from genepipe.monitoring.config import Config, Corpus, Model
from genepipe.monitoring.history import ACCEPTED, BELOW_FLOOR, REGRESSED, History
from genepipe.scoring import Counts, Score
from genepipe.scoring.bootstrap import compare
from genepipe.scoring.scorer import AnyScore, Scorer
from genepipe.scoring.summary import Summary, summarize


class Annotator(Protocol):
    @property
    def checksum(self) -> str: ...

    def annotate(self, documents: list[Document], /) -> object: ...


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


def load_model(model: Model) -> Annotator:
    if model.parses:
        from genepipe.parsing import Parser

        return Parser(model.source)
    from genepipe.pipeline import Tagger

    return Tagger(model.source, **model.settings)


def run(config: Config, history: History, *, accept: bool = False) -> Iterator[Result | Failure]:
    """Adds each score to `history`. What cannot be scored is a failure, and does not keep the rest from running.

    `accept` takes a significant drop for the new standard. It does not lift a floor.
    """
    time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    annotator = cache(lambda name: load_model(config.models[name]))
    for corpus in config.corpora:
        try:
            scorer = Scorer(corpus.rules)
            names = _models_for(corpus, scorer, config)
        except (GenepipeError, OSError) as error:
            yield Failure(corpus.name, error)
            continue
        for name in names:
            try:
                score = _score(annotator(name), scorer)
            except (GenepipeError, OSError) as error:
                yield Failure(f"{name} on {corpus.name}", error)
                continue
            result = Result(name, corpus.name, score, summarize(score), corpus.floors.get(name))
            basis = _basis(score, scorer)
            _judge(result, history, basis, 0 if accept else config.significance)
            about = {"time": time, "model": name, "corpus": corpus.name, "basis": basis, "verdict": result.verdict}
            origin = {"checksum": annotator(name).checksum, "settings": config.models[name].settings}
            history.add({**about, **result.summary, **origin, "genepipe": __version__}, score.by_document)
            yield result


def _models_for(corpus: Corpus, scorer: Scorer, config: Config) -> list[str]:
    parses = scorer.scheme == "parseval"
    fitting = [name for name, model in config.models.items() if model.parses == parses]
    if not fitting or not set(corpus.models or []) <= set(fitting):
        raise UsageError(f"the scheme {scorer.scheme} scores a {'parser' if parses else 'tagger'}; check its models")
    return corpus.models or fitting


def _score(annotator: Annotator, scorer: Scorer) -> AnyScore:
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


def _judge(result: Result, history: History, basis: str, significance: float) -> None:
    f1 = result.score.total.f1
    baseline = history.baseline(result.model, result.corpus, basis)
    earlier = history.series(result.model, result.corpus)
    if baseline:
        before = Counts.total(baseline.by_document.values()).f1
        result.change = f1 - before
        test = compare(result.score.by_document, baseline.by_document)
        # One document allows no test, so there any drop is one to look at.
        if f1 < before and (test.p if test else 0) < significance:
            result.verdict = REGRESSED
            evidence = f" (p = {test.p:.3f})" if test else ""
            result.messages.append(
                f"F1 fell to {f1:.2f} from {baseline.time[:10]}'s {before:.2f}{evidence}; if intended, run --accept"
            )
    elif earlier and earlier[-1]["basis"] != basis:
        result.messages.append(f"the gold or the rules changed, so F1 {f1:.2f} is not compared with earlier runs")
    if result.floor is not None and f1 < result.floor:
        result.verdict = BELOW_FLOOR
        result.messages = [f"F1 {f1:.2f} is below its floor of {result.floor:g}"]
