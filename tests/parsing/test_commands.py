import json
import os
import shutil
from xml.etree import ElementTree

import pytest
from support import failure, output

from genepipe.parsing import Parser, parse_tree
from genepipe.parsing.drawing.figure import Figure
from genepipe.parsing.drawing.svg import draw_svg
from genepipe.parsing.drawing.terminal import draw_text

SENTENCE = "IL-2 activates T cells ."
TREE = "(TOP (S (NP (NN IL-2)) (VP (VBZ activates) (NP (NN T) (NNS cells))) (. .)))"
OTHER = "(TOP (S (NP (NN IL-2)) (VP (VBZ activates) (ADJP (JJ T)) (NNS cells)) (. .)))"


def test_tokens_give_a_tree_a_line_while_the_environment_names_a_tagger():
    found = output(
        "parse-cky", "--from", "tokens", stdin=f"{SENTENCE}\r\n\n" * 2, env={**os.environ, "GENEPIPE_MODEL": "gene"}
    )
    assert found.decode() == f"{Parser().parse_words([SENTENCE.split()])[0]}\n" * 2


def test_the_environment_may_name_a_parser_but_the_option_not_a_tagger(grammar_file):
    found = output("parse-cky", stdin="of of", env={**os.environ, "GENEPIPE_MODEL": str(grammar_file)})
    assert found.decode() == f"{Parser(grammar_file).parse('of of')[0]}\n" != f"{Parser().parse('of of')[0]}\n"
    assert "parser model is needed" in failure("parse-cky", "--model", "gene")


@pytest.mark.parametrize("encoding", ["conll", "msgpack"])
def test_trees_are_added_to_a_stream_of_fine_tokens(encoding, grammar_file):
    tokens = output("tokenize", "--to", encoding, stdin="IL-2 activates T cells.")
    parsed = output("parse-cky", "--model", grammar_file, stdin=tokens)
    assert parsed[:10] == tokens[:10]
    assert output("convert", "--to", "ptb", stdin=parsed).decode() == f"{TREE}\n"


def test_a_format_that_would_lose_the_trees_is_refused():
    assert "cannot hold trees" in failure("parse-cky", "--to=tsv", stdin=SENTENCE, status=2)


def test_jobs_give_the_same_trees_in_order(grammar_file):
    lines = "".join(f"IL-{number} activates {'x' * 1000} cells .\n" for number in range(150))
    one, two = (output("parse-cky", "--model", grammar_file, "--from=tokens", "-j", jobs, stdin=lines) for jobs in "12")
    assert one == two
    assert [parse_tree(line).words()[0] for line in two.decode().splitlines()] == [f"IL-{n}" for n in range(150)]


@pytest.mark.parametrize("method", [["--vertical=4", "--horizontal=all"], ["--method=neural", "--epochs=2"]])
def test_training_then_parsing_then_scoring(treebank, tmp_path, method):
    output("train-grammar", treebank, "-o", tmp_path / "m", *method)
    output("parse-cky", "--model", tmp_path / "m", treebank, "-o", tmp_path / "p.ptb")
    score = json.loads(output("evaluate", "--scheme=parseval", "--json", "--gold", treebank, tmp_path / "p.ptb"))
    assert score["tp"] + score["fn"] == 33
    assert (score["f1"] == 100) == (method[0] == "--vertical=4")


def test_training_refuses_bad_input_and_leaves_the_files_alone(treebank, tmp_path):
    assert "line 2" in failure("train-grammar", "-o", tmp_path / "m", stdin=f"{TREE}\n{TREE[:-1]}\n{TREE}\n")
    assert "no tree" in failure("train-grammar", "-o", tmp_path / "m")
    assert "--epochs" in failure("train-grammar", "--epochs=3", "-o", tmp_path / "m", status=2)
    assert "replace the input" in failure("train-grammar", treebank, "-o", treebank, status=2)
    assert not list(tmp_path.iterdir())


def test_draw_puts_gold_beside_predicted_and_stars_the_differences(tmp_path):
    (tmp_path / "gold").write_text(f"{TREE}\n{TREE}\n")
    assert output("draw", "--gold", tmp_path / "gold", "--differing", stdin=f"{TREE}\n{OTHER}\n").decode() == (
        "Tree 2: 3 brackets matched, 1 missed, 1 wrong\n"
        "gold                     predicted\n"
        "TOP─S┬NP─NN IL-2         TOP─S┬NP─NN IL-2\n"
        "     ├VP┬VBZ activates        ├VP┬VBZ activates\n"
        "     │  └*NP┬*NN T            │  ├*ADJP─*JJ T\n"
        "     │      └NNS cells        │  └NNS cells\n"
        "     └. .                     └. .\n\n"
    )
    assert "no tree 3" in failure("draw", "--tree=3", tmp_path / "gold")
    output("draw", tmp_path / "gold", "-o", tmp_path / "trees.svg")
    assert ElementTree.parse(tmp_path / "trees.svg").getroot().tag.endswith("svg")


def test_svg_marks_the_differences_and_words_stay_text():
    tree, gold = (parse_tree(text.replace("IL-2", "<b>&\x1b")) for text in (OTHER, TREE))
    figure = Figure.of(1, tree, gold)
    texts = ElementTree.fromstring(draw_svg([figure])).findall(".//{*}text")
    shown = {kind: [text.text for text in texts if text.get("class") == kind] for kind in ("missed", "wrong", "word")}
    assert shown["missed"][1:] == ["NN", "NP"]
    assert shown["wrong"][1:] == ["JJ", "ADJP"]
    assert shown["word"][0] == "<b>&\ufffd"
    assert "\x1b" not in draw_text(figure)


def test_reproduce_gives_a_row_for_each_order(treebank, tmp_path):
    (tmp_path / "genia").mkdir()
    for part in ("train", "test"):
        shutil.copy(treebank, tmp_path / "genia" / f"{part}.ptb")
    tables = ["sullivan-3.1", "sullivan-3.3a", "sullivan-3.3b"]
    printed = output("reproduce", *tables, "--corpora", tmp_path, "--out-dir", tmp_path / "out").decode()
    assert printed.count("### ") == 3
    assert "| 6 | 100.00 | 100.00 | 100.00 | 100.00 | 0 |" in printed
