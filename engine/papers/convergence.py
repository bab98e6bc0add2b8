"""How fast the optimisers lower one CRF's loss."""

from functools import cache, partial

from msgspec.structs import replace

from genepipe.papers import plots
from genepipe.papers.bench import bc2gm_bench
from genepipe.papers.table import Cell, Table
from genepipe.papers.workspace import Workspace
from genepipe.pipeline.resources import featurizer_for
from genepipe.pipeline.train import provenance
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.learners.interface import Options, Problem, fit
from genepipe.tagging.training.corpus import Corpus

SENTENCES, PASSES = 4000, 800
_MARKS = (25, 100, 400, PASSES)
_OPTIMISERS = {
    **{name: Options(name) for name in ("crf-gis", "crf-tjpgis", "crf-ctjpgis", "crf-lbfgs")},
    "textbook-lbfgs": Options(parameters={"precondition": 0}),  # as in CRF++, which the paper compares with
}


def convergence(workspace: Workspace) -> list[Table]:
    documents, features = bc2gm_bench(workspace).training[:SENTENCES], FeatureSet.load("F2-O")

    @cache
    def problem() -> Problem:
        corpus = Corpus(documents, featurizer_for(features))
        return corpus.problem(corpus.spans(["gene"]), ["gene"], scheme="bio", threads=workspace.jobs)

    def curve(algorithm: str) -> list[tuple[int, float]]:
        points: list[tuple[int, float]] = []
        options = replace(_OPTIMISERS[algorithm], l2=0.5, iterations=PASSES)
        fit(problem(), options, lambda progress: points.append((progress.passes, progress.loss)))
        return points

    settings = provenance(documents, Options()), features.settings(), PASSES
    curves = {name: workspace.result(name, settings, partial(curve, name)) for name in _OPTIMISERS}
    workspace.plot("convergence.svg", partial(plots.plot_convergence, curves))
    goal = curves["crf-gis"][-1][1]
    rows: list[list[Cell]] = []
    for name, points in curves.items():
        losses = [min((round(loss) for passes, loss in points if passes <= mark), default=None) for mark in _MARKS]
        rows.append([name, *losses, next((passes for passes, loss in points if loss <= goal), None)])
    header = ["Algorithm", *(f"{mark} passes" for mark in _MARKS), "Passes to plain GIS's last loss"]
    return [Table(f"Penalised loss on {len(documents):,} sentences, with F2−O", header, rows)]
