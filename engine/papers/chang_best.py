"""The best systems found under the paper's rule of no lexicon and no unlabelled text.

Their features, settings and thresholds were chosen on the development sentences.
"""

from genepipe.core import Layer
from genepipe.papers.bench import System, bc2gm_bench
from genepipe.papers.chang import FIGURES, figures, merged
from genepipe.papers.table import Table
from genepipe.papers.workspace import Workspace
from genepipe.pipeline.recipe import Member, Recipe
from genepipe.tagging.merging.rules import union

_FEATURES = ("include plain-pos",)


def _crf(name: str, margin: float, backward: bool, shortest: bool = False) -> System:
    member = Member(l2=0.5, iterations=100, parameters={"margin": margin}, backward=backward, scheme="edges")
    return System(name, _FEATURES, Recipe([member]), shortest=shortest)


BACKWARD, FORWARD = _crf("best-bwd", 1.5, backward=True), _crf("best-fwd", 1.0, backward=False)
SHORTEST = _crf("best-shortest", 1.0, backward=False, shortest=True)
SVM = System("best-svm", _FEATURES, Recipe([Member("svm-ovo", backward=True)]))


def best_systems(workspace: Workspace) -> list[Table]:
    bench = bc2gm_bench(workspace)

    def output(system: System, threshold: float | None = None) -> list[Layer]:
        return bench.paired(bench.layers(system, threshold=threshold))

    runs = {
        "One backward CRF": (output(BACKWARD, 0.35), 87.12),
        "Its union with a forward CRF": (merged(union, output(BACKWARD, 0.4), output(FORWARD, 0.45)), 87.67),
        "Its union with a forward CRF of the shortest alternatives": (
            merged(union, output(BACKWARD, 0.5), output(SHORTEST, 0.7)),
            87.67,
        ),
        "Backward svm-ovo": (output(SVM), 83.71),
    }
    rows = [[name, *figures(bench.score(found)), paper] for name, (found, paper) in runs.items()]
    return [Table("The best without a lexicon or unlabelled text", ["System", *FIGURES, "Paper F"], rows)]
