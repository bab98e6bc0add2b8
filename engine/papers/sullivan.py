"""Sullivan and Vantimitta's tables, on JNLPBA. Theirs are on a GENIA split that was never published."""

from genepipe.core.labels import iob2_labels
from genepipe.papers.bench import Bench, System, jnlpba_bench
from genepipe.papers.chang import p_value
from genepipe.papers.table import Cell, Table
from genepipe.papers.workspace import Workspace
from genepipe.pipeline.recipe import Member
from genepipe.scoring.counts import Counts, percent

_MAXENT = Member("maxent", l2=0.5, iterations=50)
BEST, BASELINE, TUNED, CLIMBED, PLUS = (
    System.of(f"maxent-{name}", f"maxent-{name}", _MAXENT, keep_words=True)
    for name in ("best", "baseline", "tuned", "climbed", "plus")
)
_TYPES = ("DNA", "RNA", "cell_line", "cell_type", "protein")

# Each feature of Table 2.3.1, its template, and the change in the paper's overall F without it.
_REMOVALS = {
    "COMMA": ("each(comma[0])", -1.40),
    "DASH": ("each(dash[0])", -2.82),
    "FIRST_CHAR_CAP": ("each(first_char_cap[0])", -2.45),
    "FIRST_WORD": ("each(first_word[0])", -1.01),
    "GREEK_CHAR_CONTAINS": ("each(greek_char_contains[0])", -1.67),
    "GREEK_CHAR_INDIV_CONTAINS": ("each(greek_char_indiv_contains[0])", -2.42),
    "NEXT_NEXT_NEXT_NEXT_WORD": ("word[4]", -0.86),
    "NEXT_NEXT_NEXT_WORD": ("word[3]", -1.82),
    "NEXT_NEXT_WORD": ("word[2]", -3.72),
    "NEXT_WORD": ("word[1]", -9.21),
    "NUM_ON_END": ("each(num_on_end[0])", -2.21),
    "PREV_PREV_PREV_WORD": ("word[-3]", -2.24),
    "PREV_PREV_WORD": ("word[-2]", -2.52),
    "PREV_WORD": ("word[-1]", -3.96),
}


def _accuracy(bench: Bench, system: System) -> float:
    """Of each word's type: the paper's labels have no B and I."""
    right = words = 0
    for document, layer in zip(bench.evaluation, bench.layers(system), strict=True):
        assert document.words is not None
        gold, found = (iob2_labels(document.words, mentions) for mentions in (document.given, layer.mentions))
        right, words = right + sum(a[2:] == b[2:] for a, b in zip(gold, found, strict=True)), words + len(gold)
    return percent(right, words)


def _counts(bench: Bench, system: System) -> dict[str, Counts]:
    score = bench.score(bench.layers(system))
    return {"Overall": score.total, **{name: score.by_type.get(name, Counts()) for name in _TYPES}}


def _by_type(title: str, bench: Bench, system: System, accuracy: float, paper: tuple[float, ...]) -> list[Table]:
    rows: list[list[Cell]] = [
        [name, counts.tp + counts.fp, counts.precision, counts.recall, counts.f1, theirs]
        for (name, counts), theirs in zip(_counts(bench, system).items(), paper, strict=True)
    ]
    rows.append(["Word accuracy", None, None, None, _accuracy(bench, system), accuracy])
    return [Table(title, ["Type", "Found", "P", "R", "F", "Paper"], rows)]


def best_set(workspace: Workspace) -> list[Table]:
    bench, paper = jnlpba_bench(workspace), (67.38, 59.60, 59.92, 57.91, 69.60, 70.63)
    return [
        *_by_type("Sullivan, Table 2.3.1a: our best set of its features", bench, TUNED, 90.57, paper),
        *_by_type("Sullivan, Table 2.3.1a: the paper's own best set", bench, BEST, 90.57, paper),
    ]


def baseline(workspace: Workspace) -> list[Table]:
    paper = (40.40, 17.56, 6.12, 27.02, 46.42, 47.32)
    return _by_type("Sullivan, Table 2.3.1b: the baseline", jnlpba_bench(workspace), BASELINE, 83.72, paper)


def ablation(workspace: Workspace) -> list[Table]:
    bench = jnlpba_bench(workspace)

    def figures(system: System) -> list[float]:
        return [_accuracy(bench, system), *(counts.f1 for counts in _counts(bench, system).values())]

    whole, rows = figures(BEST), list[list[Cell]]()
    for name, (template, paper) in _REMOVALS.items():
        without = figures(BEST._replace(name=f"maxent-without-{name.lower()}", without=template))
        rows.append([name, *(after - before for before, after in zip(whole, without, strict=True)), paper])
    header = ["Removed", "Accuracy", "F", *_TYPES, "Paper F"]
    return [Table("Sullivan, Table 2.3.1: change in scores without each feature", header, rows)]


def improvements(workspace: Workspace) -> list[Table]:
    bench = jnlpba_bench(workspace)
    systems = {
        "The paper's best set": BEST,
        "with two labels of history": BEST.varied("history-2", parameters={"history": 2}),
        "with three labels of history": BEST.varied("history-3", parameters={"history": 3}),
        "with a second pass": System.of("second-pass", "maxent-best", _MAXENT, keep_words=True, second_pass=True),
        "`maxent-climbed`": CLIMBED,
        "`maxent-plus`": PLUS.varied("fwd", l2=1.0),
        "`maxent-plus`, backward": PLUS.varied("bwd", l2=1.0, backward=True),
        "`lookahead`, on fine tokens": System.of("maxent-default", "lookahead", Member("maxent")),
    }
    base, rows = bench.score(bench.layers(BEST)), list[list[Cell]]()
    for name, system in systems.items():
        score = bench.score(bench.layers(system))
        rows.append([name, score.precision, score.recall, score.f1, None if system is BEST else p_value(score, base)])
    return [Table("The proposed improvements, and other features", ["maxent", "P", "R", "F", "p"], rows)]
