import pytest

from genepipe.core.trees.treebank import parse_tree
from genepipe.parsing.training import train_parser
from genepipe.parsing.transforms import Transform

TREEBANK = """\
(TOP (S (NP (NN IL-2)) (VP (VBZ activates) (NP (NN T) (NNS cells))) (. .)))
(TOP (S (NP (DT The) (NN kinase)) (VP (VBZ binds) (NP (NP (DT the) (NN promoter)) (PP (IN of) (NP (NN p53))))) (. .)))
(TOP (S (NP (NN IL-1)) (VP (VBZ induces) (NP (DT a) (JJ nuclear) (NN factor)) (PP (IN in) (NP (NNS cells)))) (. .)))
(TOP (S (NP (NNS Monocytes)) (VP (VBP seem) (S (VP (TO to) (VP (VB respond))))) (. .)))
(TOP (NP (NP (NN Regulation)) (PP (IN of) (NP (NP (NN p65)) (CC and) (NP (JJ cellular) (NNS genes)))) (. .)))
(TOP (S (NP (DT The) (JJ viral) (NN protein)) (VP (VBZ inhibits) (NP (NN activation))) (. .)))
"""


@pytest.fixture(scope="session")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "small.ptb"
    path.write_text(TREEBANK)
    return path


@pytest.fixture(scope="session")
def trees():
    return [parse_tree(line) for line in TREEBANK.splitlines()]


@pytest.fixture(scope="session")
def grammar_file(tmp_path_factory, trees):
    path = tmp_path_factory.mktemp("grammar") / "small.model"
    train_parser(path, trees, Transform(vertical=1, horizontal=1))
    return path
