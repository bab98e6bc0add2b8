"""Sullivan and Vantimitta, sections 3 and 4: CKY parsing of GENIA, alone and after a tagger."""

import time
from functools import lru_cache
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import msgspec

from genepipe.core import Document
from genepipe.core.model_file import DEFAULT_PARSER
from genepipe.core.trees.treebank import is_fallback, trees_of
from genepipe.papers.bench import System, trained
from genepipe.papers.table import Cell, Table
from genepipe.papers.workspace import Workspace
from genepipe.parsing import Parser, Tree
from genepipe.parsing.training import train_parser
from genepipe.parsing.transforms import Transform
from genepipe.pipeline import Tagger
from genepipe.pipeline.recipe import Member
from genepipe.scoring.bootstrap import compare
from genepipe.scoring.files import read_ids, read_with
from genepipe.scoring.parseval import Parseval, SentenceCounts, count_sentence, score_parses

TRAINING = "genia/train.ptb"
SHORT = 20
# The paper's F and seconds by vertical order, and its milliseconds by sentence length.
PAPER_SHORT = {1: (75.36, 4), 2: (83.98, 6), 3: (84.28, 12), 4: (81.91, 20), 5: (81.34, 31), 6: (79.53, 33)}
PAPER_ALL = {1: (68.91, 66), 2: (76.96, 123), 3: (77.23, 211), 4: (75.49, 325)}
PAPER_MILLISECONDS = {6: 6, 10: 14, 15: 48, 20: 125, 25: 212, 30: 432, 35: 635, 40: 1319, 45: 1615, 51: 2034, 59: 3154}
TAGGER = System.of("tagger-for-parsing", "plain", Member(iterations=50))


class _Parsed(NamedTuple):
    counts: SentenceCounts
    seconds: float
    is_fallback: bool


def speed(workspace: Workspace) -> list[Table]:
    """The paper does not say which grammar it timed. The sum of its times fits order 1."""
    runs = [_parsed(workspace, order, None) for order in (1, 2, 3)]
    rows: list[list[Cell]] = []
    for length, paper in PAPER_MILLISECONDS.items():
        times = [[own.seconds for own in run if own.counts.length == length] for run in runs]
        rows += [[length, len(times[0]), paper, *(1000 * mean(own) for own in times)]] if times[0] else []
    header = ["Words", "Sentences", "Paper", "Order 1", "Order 2", "Order 3"]
    return [Table("Sullivan Table 3.1: CPU milliseconds to parse a sentence", header, rows)]


def short_sentences(workspace: Workspace) -> list[Table]:
    return [_by_order(workspace, f"Sullivan Table 3.3a: sentences of up to {SHORT} words", PAPER_SHORT, SHORT)]


def all_sentences(workspace: Workspace) -> list[Table]:
    return [_by_order(workspace, "Sullivan Table 3.3b: all sentences", PAPER_ALL, None)]


def combination(workspace: Workspace) -> list[Table]:
    """The tagger, of JNLPBA's five types, has seen only abstracts of the treebank's training part."""
    unseen = read_with(read_ids, workspace.corpus_file("jnlpba/outside-treebank-train.ids"))
    seen = [document for document in _documents(workspace, "jnlpba/train.iob2") if document.id not in unseen]
    tagger = Tagger(trained(workspace, TAGGER, seen))
    gold, documents = (_documents(workspace, _part(workspace)) for _ in range(2))
    tagger.annotate(documents)
    rows: list[list[Cell]] = []
    for name, model in (("Order 2", _grammar(workspace, 2)), (DEFAULT_PARSER, DEFAULT_PARSER)):
        scores: dict[str, Parseval] = {}
        for mode in ("ignore", "constrain", "collapse"):
            Parser(model, mentions=mode).annotate(documents)
            scores[mode] = score = score_parses(documents, gold)
            change = None if mode == "ignore" else compare(score.by_document, scores["ignore"].by_document)
            told = change and f"{change.difference:+.2f} ({change.interval[0]:+.2f} to {change.interval[1]:+.2f})"
            rows.append([name, mode, *_rates(score), told])
    header = ["Parser", "Mentions", "P", "R", "F", "Exact", "Change in F (95% interval)"]
    return [Table("Sullivan section 4: parsing with a tagger's mentions", header, rows)]


def _by_order(workspace: Workspace, title: str, paper: dict[int, tuple[float, int]], longest: int | None) -> Table:
    rows: list[list[Cell]] = []
    for order, published in paper.items():
        run = _parsed(workspace, order, longest)
        fallbacks, seconds = sum(own.is_fallback for own in run), float(sum(own.seconds for own in run))
        rows.append([order, *_rates(Parseval([own.counts for own in run])), fallbacks, seconds, *published])
    return Table(title, ["Order", "P", "R", "F", "Exact", "Fallbacks", "CPU s", "Paper F", "Paper s"], rows)


def _rates(score: Parseval) -> list[Cell]:
    rates = score.as_dict()
    return [rates[key] for key in ("precision", "recall", "f1", "exact_match")]


def _part(workspace: Workspace) -> str:
    return "genia/dev.ptb" if workspace.development else "genia/test.ptb"


def _documents(workspace: Workspace, name: str) -> list[Document]:
    return workspace.limited(workspace.documents(name))


@lru_cache(maxsize=2)
def _trees(workspace: Workspace, name: str) -> list[Tree]:
    return list(trees_of(_documents(workspace, name)))


def _grammar(workspace: Workspace, order: int) -> Path:
    def write(path: Path) -> None:
        train_parser(path, _trees(workspace, TRAINING), Transform(vertical=order))

    return workspace.file(f"grammar-{order}", ".model", workspace.checksum(TRAINING), write)


def _parsed(workspace: Workspace, order: int, longest: int | None) -> list[_Parsed]:
    parser, part = Parser(_grammar(workspace, order)), _part(workspace)

    def timed(gold: Tree) -> _Parsed:
        words, start = gold.words(), time.process_time()
        (tree,) = parser.parse_words([words])
        seconds = time.process_time() - start
        return _Parsed(count_sentence(tree, gold), seconds, is_fallback(tree))

    def compute() -> list[_Parsed]:
        return [timed(gold) for gold in _trees(workspace, part) if longest is None or len(gold.leaves()) <= longest]

    rows = workspace.result(f"parsed-{order}", (parser.checksum, longest, workspace.checksum(part)), compute)
    return msgspec.convert(rows, list[_Parsed])
