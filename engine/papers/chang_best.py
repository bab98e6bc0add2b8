"""The best systems found under the paper's rule of no lexicon and no unlabelled text.

Their features, settings and thresholds were chosen on the development sentences.
"""

from genepipe.papers.bench import System, bc2gm_bench
from genepipe.papers.chang import FIGURES, figures, merged
from genepipe.papers.table import Table
from genepipe.papers.workspace import Workspace
from genepipe.pipeline.recipe import Member
from genepipe.tagging.merging.rules import union

_CRF = Member(l2=0.5, iterations=100, parameters={"margin": 1.0}, scheme="edges")
FORWARD, SVM = (
    System.of("best", "plain-pos", _CRF),
    System.of("best-svm", "plain-pos", Member("svm-ovo", backward=True)),
)
BACKWARD = FORWARD.varied("bwd", backward=True, parameters={"margin": 1.5})
SHORTEST = FORWARD.varied("shortest", mentions="shortest")


def best_systems(workspace: Workspace) -> list[Table]:
    bench = bc2gm_bench(workspace)
    with_forward = merged(union, bench.output(BACKWARD, 0.4), bench.output(FORWARD, 0.45))
    with_shortest = merged(union, bench.output(BACKWARD, 0.5), bench.output(SHORTEST, 0.7))
    runs = {
        "One backward CRF": (bench.output(BACKWARD, 0.35), 87.12),
        "Its union with a forward CRF": (with_forward, 87.67),
        "Its union with a forward CRF of the shortest alternatives": (with_shortest, 87.67),
        "Backward svm-ovo": (bench.output(SVM), 83.71),
    }
    rows = [[name, *figures(bench.score(found)), paper] for name, (found, paper) in runs.items()]
    return [Table("The best without a lexicon or unlabelled text", ["System", *FIGURES, "Paper F"], rows)]
