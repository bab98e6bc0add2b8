import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe import formats
from genepipe.core import Document
from genepipe.core.trees.treebank import MAX_DEPTH, trees_of
from genepipe.errors import DataError
from genepipe.formats import Source
from genepipe.parsing import Tree, parse_tree, transforms


def rooted_trees(labels):
    leaves = st.builds(Tree, labels, word=st.text("ab()[]{}κ.", min_size=1, max_size=4))
    nodes = st.recursive(
        leaves, lambda nodes: st.builds(Tree, labels, st.lists(nodes, min_size=1, max_size=5)), max_leaves=15
    )
    return st.builds(Tree, st.just("TOP"), st.lists(nodes, min_size=1, max_size=3))


PLAIN = rooted_trees(st.sampled_from(["S", "NP", "VP"]))
AWKWARD = rooted_trees(st.text("A^@|+%2B", min_size=1, max_size=3))


def read(text):
    return list(formats.reader("ptb")(Source.of(text.encode(), "x.ptb")))


@given(AWKWARD)
def test_a_tree_survives_writing_and_its_brackets(tree):
    assert parse_tree(str(tree)).words() == tree.words()
    assert parse_tree(str(tree)) == Tree.from_brackets(tree.leaves(), tree.brackets()) == tree


@given(PLAIN, st.integers(1, 7), st.none() | st.integers(0, 3))
def test_each_transform_is_reversible(tree, vertical, horizontal):
    assert transforms.unmarkovize(transforms.markovize_vertically(tree, vertical, 2)) == tree
    assert transforms.unbinarize(transforms.binarize(tree, horizontal)) == tree
    assert transforms.expand_unaries(transforms.collapse_unaries(tree)) == tree


@given(AWKWARD, st.integers(1, 7), st.none() | st.integers(0, 3))
def test_the_whole_transform_is_binary_and_reversible_for_any_labels(tree, vertical, horizontal):
    transform = transforms.Transform(vertical, horizontal)
    changed = transform.apply(tree)
    for node in list(changed.nodes())[1:]:
        assert len(node.children) in (0, 2) or (len(node.children) == 1 and node.children[0].word)
    assert transform.undo(changed) == tree


def test_the_transforms_name_their_nodes_as_documented():
    tree = parse_tree("(TOP (S (VP (V a) (NP (D b) (J c) (K d) (N e)))))")
    assert str(transforms.Transform(3, 1).apply(tree)) == (
        "(TOP (S^TOP+VP^S^TOP (V^VP a) (NP^VP^S (D^NP b) (@NP^VP^S|D (J^NP c) (@NP^VP^S|J (K^NP d) (N^NP e))))))"
    )
    assert "(@NP|D|J " in str(transforms.binarize(tree))


def test_a_very_wide_phrase_does_not_overflow_the_stack():
    tree = Tree("TOP", [Tree("NP", [Tree("NN", word="a")] * 3000)])
    assert transforms.Transform.undo(transforms.Transform().apply(tree)) == tree


@pytest.mark.parametrize(
    "text",
    [
        "(TOP (S (NP (NN Ro-LRB-SSA-RRB-)) (VP (VBZ binds))))",
        "\ufeff( (S\r\n  (NP-SBJ-1 (NN\n Ro-LRB-SSA-RRB-) )\r\n\r\n\t(VP=2 (VBZ binds) (NP (-NONE- *T*-1)))) )",
        "(ROOT(S(NP(NN Ro-LRB-SSA-RRB-))(VP(VBZ binds))))",
        "(S1 (S (NP (-NONE- *) (NN Ro-LRB-SSA-RRB-)) (VP (VBZ binds))))\n\n",
        "(S (NP (NN Ro-LRB-SSA-RRB-)) (VP (VBZ binds)))",
    ],
)
def test_dialects_of_the_format_give_the_same_tree(text):
    (document,) = read(text)
    assert document.text == "Ro(SSA) binds"
    assert [document.text[a:b] for a, b in document.trees[0].words if a < b] == ["Ro(SSA)", "binds"]
    assert list(map(str, trees_of([document]))) == ["(TOP (S (NP (NN Ro-LRB-SSA-RRB-)) (VP (VBZ binds))))"]


def test_converting_keeps_function_tags_empty_elements_and_a_branching_root():
    text = "( (NP-SBJ (-NONE- *) (-LRB- -LSB-)) (. .))\n(TOP (X-FALLBACK (NN a)))\n"
    documents = read(text)
    assert formats.writer("ptb").dumps(documents).decode() == text
    assert [document.trees[0].fallback for document in documents] == [False, True]
    assert str(next(trees_of(documents))) == "(TOP (NP (-LRB- -LSB-)) (. .))"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("(TOP (S (NN a))\n(TOP (NN b))", "lacks a '\\)'"),
        ("( (S (NN a))\n( (NN b))", "lacks a '\\)'"),
        ("(TOP (S\n(NN a)", "lacks 2"),
        ("(TOP (NN a)))", "closes nothing"),
        ("(TOP (NP))", "is empty"),
        ("(TOP (NN a b))", "no tag of its own"),
        ("(TOP (NP (NN a) b))", "no tag of its own"),
        ("(TOP (NN Ro(SSA)))", "-LRB-"),
        ("IL-2 binds", "outside any tree"),
        ("(TOP (-NONE- *))", "only empty"),
        pytest.param("(A " * (MAX_DEPTH + 2), "limit", id="deep"),
    ],
)
def test_a_malformed_treebank_is_refused_at_its_line(bad, cause):
    with pytest.raises(DataError, match=f"x.ptb, line 3: .*{cause}"):
        read(f"(TOP (NN fine))\n\n{bad}\n")


def test_text_without_trees_is_not_written_as_nothing():
    with pytest.raises(DataError, match="parse-cky"):
        formats.writer("ptb").dumps([Document("1", "IL-2 binds.")])
    assert formats.writer("ptb").dumps([Document("1", " ")]) == b""
