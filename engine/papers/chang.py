"""Chang et al.'s tables on BC2GM, with their own configurations. The `paper` figures are theirs.

Their packages are imitated, with the paper's features and B, I and O labels. Templates, tokens and penalties, which it
leaves open, were chosen on the development sentences. Every tagger gives its best path.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations, combinations_with_replacement

from genepipe.core import Layer, Mention
from genepipe.papers import plots
from genepipe.papers import transitions as by_transition
from genepipe.papers.bench import Bench, System, bc2gm_bench, trained
from genepipe.papers.divergence import Unions
from genepipe.papers.table import Cell, Table
from genepipe.papers.workspace import Workspace
from genepipe.pipeline.components import Tag
from genepipe.pipeline.recipe import Member
from genepipe.scoring import bootstrap
from genepipe.scoring.mentions import Score
from genepipe.tagging.merging import kuo, rules
from genepipe.tagging.merging.expression import Expression
from genepipe.tagging.training.induction import Induction

FIGURES = ["P", "R", "F", "Exact F"]
_PAPER = ["Paper P", "Paper R", "Paper F"]
_LBFGS = Member("crf-lbfgs", l2=0.04, iterations=60, scheme="bio")
_SPLITS = [r"[A-Za-z](?=\d)|\d(?=[A-Za-z])", "[a-z]{2}(?=[A-Z])"]  # p|53, kappa|B
MALLET, CRFPP = System.of("mallet", "F1-mallet", _LBFGS), System.of("crfpp", "F2-crfpp", _LBFGS, splits=_SPLITS)
CTJPGIS = CRFPP.varied("ctjpgis", algorithm="crf-ctjpgis", iterations=150)
YAMCHA = System.of("yamcha", "F2-yamcha", Member("svm-ovo", parameters={"label_pairs": 1}))
MALLET_BACKWARD, CRFPP_BACKWARD, OVO_BACKWARD = (own.varied("bwd", backward=True) for own in (MALLET, CRFPP, YAMCHA))
OVA_BACKWARD = OVO_BACKWARD.varied("ova", algorithm="svm-ova")
# F1 as it stands, with every feature tied to transitions: for counting those, and for inducing the joined cells.
_TIED = Member(l2=0.5, iterations=100, scheme="pairs")
_PAIRS, _INDUCED = System.of("pairs", "F1", _TIED), System.of("pairs-induced", "F1", _TIED, induction=Induction())


def figures(score: Score) -> list[Cell]:
    return [score.precision, score.recall, score.f1, score.exact.f1]


def merged(rule: Callable[[Sequence[Layer]], list[Mention]], *sources: Sequence[Layer]) -> list[Layer]:
    return [Layer(rule(layers)) for layers in zip(*sources, strict=True)]


def p_value(system: Score, baseline: Score) -> Cell:
    """Of the difference in F, by a paired bootstrap over sentences."""
    comparison = bootstrap.compare(system.by_document, baseline.by_document)
    return comparison and f"{comparison.p:.3f}"


def _mallet_intersection(bench: Bench) -> list[Layer]:
    return merged(rules.intersection, bench.layers(MALLET), bench.layers(MALLET_BACKWARD))


def _beside_paper(title: str, bench: Bench, runs: dict[str, tuple[list[Layer], float, float, float]]) -> list[Table]:
    rows = [[name, *figures(bench.score(run[0])), *run[1:]] for name, run in runs.items()]
    return [Table(title, ["System", *FIGURES, *_PAPER], rows)]


def kuo_system(workspace: Workspace) -> list[Table]:
    bench, dictionary = bc2gm_bench(workspace), kuo.read_dictionary()
    tops = zip(bench.evaluation, bench.layers(MALLET, kuo.TOP), bench.layers(MALLET_BACKWARD, kuo.TOP), strict=True)
    integrated = [Layer(kuo.integrate(document, layers, dictionary)) for document, *layers in tops]
    forward, backward = bench.output(MALLET), bench.output(MALLET_BACKWARD)
    runs = {
        "Backward": (backward, 89.30, 83.83, 86.48),
        "Union": (merged(rules.union, forward, backward), 86.10, 87.08, 86.58),
        "Top ten + dictionary": (bench.paired(integrated), 89.30, 84.49, 86.83),
    }
    return _beside_paper("Chang, Table 2: Kuo et al.'s runs", bench, runs)


def huang_system(workspace: Workspace) -> list[Table]:
    bench = bc2gm_bench(workspace)
    members = [bench.output(system) for system in (OVA_BACKWARD, OVO_BACKWARD, CRFPP_BACKWARD)]
    documents = [{"M1": first, "M2": second, "M3": third} for first, second, third in zip(*members, strict=True)]
    paper = {"M1∪M3": (83.27, 89.34, 86.20), "M2∪M3": (82.98, 89.58, 86.15), "(M1∩M2)∪M3": (84.93, 88.28, 86.57)}
    runs = {text: ([*map(Layer, map(Expression(text).evaluate, documents))], *own) for text, own in paper.items()}
    return _beside_paper("Chang, Table 4: Huang et al.'s runs (backward svm-ova, svm-ovo and CRF)", bench, runs)


def feature_sets(workspace: Workspace) -> list[Table]:
    bench = bc2gm_bench(workspace)
    runs = {
        "MALLET, F1": (bench.output(MALLET), 88.88, 83.57, 86.14),
        "MALLET, F1−O": (bench.output(MALLET.varied("less", "drop orthography")), 79.80, 84.64, 82.15),
        "CRF++, F2": (bench.output(CRFPP.varied("more", "each(orthography)")), 90.16, 84.13, 87.04),
        "CRF++, F2−O": (bench.output(CRFPP), 90.15, 84.28, 87.12),
    }
    return _beside_paper("Chang, Table 5: feature sets", bench, runs)


def post_processing(workspace: Workspace) -> list[Table]:
    bench = bc2gm_bench(workspace)
    runs = {
        "MALLET intersection": (_mallet_intersection(bench), 82.82, 83.10),
        "CRF++": (bench.layers(CRFPP), 86.76, 87.12),
        "MALLET": (bench.layers(MALLET), None, None),
        "CTJPGIS": (bench.layers(CTJPGIS), None, None),
        "YamCha": (bench.layers(YAMCHA), None, None),
    }
    rows: list[list[Cell]] = []
    for name, (found, before, after) in runs.items():
        rows.append([name, "no", *figures(bench.score(found)), before])
        rows.append([name, "yes", *figures(bench.score(bench.paired(found))), after])
    return [Table("Chang, Table 6: pairing brackets", ["System", "Paired", *FIGURES, "Paper F"], rows)]


def transitions(workspace: Workspace) -> list[Table]:
    bench, systems = bc2gm_bench(workspace), (_PAIRS, _PAIRS.varied("bwd", backward=True))
    predicates = [
        by_transition.predicates(trained(workspace, system, bench.training)[Tag].taggers) for system in systems
    ]
    scores = [bench.score(bench.layers(system)) for system in systems]
    errors = [by_transition.errors(score, bench.evaluation, score is scores[1]) for score in scores]
    rows: list[list[Cell]] = [
        ["Predicates", *by_transition.differences(*predicates)],
        ["Predicates, paper", -0.1, 25.6, -37.0, -6.7, -18.2, -8.3, 13.4, 3.5, -0.03],
        ["Errors", *by_transition.differences(*errors)],
        ["Errors, paper", 0.4, 1.5, 8.8, 21.7, -3.1, -3.7, 1.9, -4.0, -0.17],
        ["Forward errors, counted", *(errors[0][name] for name in by_transition.TRANSITIONS), errors[0].total()],
    ]
    header = ["Δ%", *by_transition.TRANSITIONS, "Total"]
    return [Table("Chang, Table 7: backward against forward, by transition", header, rows)]


def directions(workspace: Workspace) -> list[Table]:
    bench = bc2gm_bench(workspace)
    packages = {
        "MALLET": (MALLET, MALLET_BACKWARD, (86.14, 86.61, 83.10), (1028, 477, 0.47)),
        "CRF++": (CRFPP, CRFPP_BACKWARD, (87.12, 87.07, 86.79), (100, 46, -0.05)),
    }
    rows: list[list[Cell]] = []
    gaps: list[list[Cell]] = []
    for name, (forward, backward, paper, paper_gaps) in packages.items():
        both = bench.paired(merged(rules.intersection, bench.layers(forward), bench.layers(backward)))
        scores = [bench.score(found) for found in (bench.output(forward), bench.output(backward), both)]
        for direction, score, theirs in zip(("forward", "backward", "intersection"), scores, paper, strict=True):
            rows.append([f"{name}, {direction}", score.total.tp, score.total.fp, *figures(score), theirs])
        one, other, shared = (score.total for score in scores)
        unshared = one.tp + other.tp - 2 * shared.tp, one.fp + other.fp - 2 * shared.fp
        gaps.append([name, *unshared, other.f1 - one.f1, p_value(scores[1], scores[0]), *paper_gaps])
    gap_header = ["System", "Unshared TP", "Unshared FP", "Backward's ΔF", "p", "Paper TP", "Paper FP", "Paper ΔF"]
    return [
        Table("Chang, Table 8: direction", ["System", "TP", "FP", *FIGURES, "Paper F"], rows),
        Table("Chang, Table 8: the difference between directions", gap_header, gaps),
    ]


def unions(workspace: Workspace) -> list[Table]:
    bench = bc2gm_bench(workspace)
    members = {
        "MALLET intersection": bench.paired(_mallet_intersection(bench)),
        **{name: bench.output(s) for name, s in {"CRF++": CRFPP, "CTJPGIS": CTJPGIS, "YamCha": YAMCHA}.items()},
    }
    paper = (83.10, 87.67, 87.51, 85.99, 87.12, 87.39, 86.05, 86.61, 86.03, 83.71)
    rows: list[list[Cell]] = []
    for (one, other), theirs in zip(combinations_with_replacement(members, 2), paper, strict=True):
        score = bench.score(merged(rules.union, members[one], members[other]))
        rows.append([one if one == other else f"{one} ∪ {other}", *figures(score), theirs])
    analysis = Unions({name: bench.score(found) for name, found in members.items()})
    ranked = sorted(members, key=lambda name: -analysis.counts([name]).f1)
    increments = [analysis.increment([better], worse) for better, worse in combinations(ranked, 2)]
    workspace.plot("divergence.svg", partial(plots.plot_divergence, increments))
    changes: list[list[Cell]] = [[row.base, row.added, row.tp, row.fp, row.divergence, row.gain] for row in increments]
    return [
        Table("Chang, Table 9: models and their unions", ["System", *FIGURES, "Paper F"], rows),
        Table("Chang, Figure 2: what a union adds", ["Better", "Added", "ΔTP", "ΔFP", "ΔTP − ΔFP", "ΔF"], changes),
    ]


def induction(workspace: Workspace) -> list[Table]:
    bench = bc2gm_bench(workspace)
    before, after = (bench.score(bench.output(system)) for system in (_PAIRS, _INDUCED))
    rows = [["F1 with `pairs`", *figures(before), None], ["with induction", *figures(after), p_value(after, before)]]
    return [Table("Feature induction", ["System", *FIGURES, "p"], rows)]
