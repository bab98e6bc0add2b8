import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core import FOUND, GIVEN, Document, Layer, Mention
from genepipe.errors import DataError, UsageError
from genepipe.scoring import Pair, Score, score_bc2gm, score_documents
from genepipe.scoring.entity_types import parse_types
from genepipe.scoring.links import score_links
from genepipe.scoring.mistakes import mistakes

TEXT = "TNF and IL-2 receptor cause sepsis in mice"
offsets = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 3)).map(lambda p: (p[0], sum(p))), max_size=5)


def document(layer, *marks, id="d", text=TEXT):
    mentions = [Mention(text.index(words), text.index(words) + len(words), words, kind) for words, kind in marks]
    return Document(id, text, layers={layer: Layer(mentions)})


@given(offsets, offsets, offsets)
def test_bc2gm_counts_as_its_rule_is_worded(gold, alternatives, predicted):
    def accepted(span):
        return [span, *(other for other in alternatives if other[0] <= span[1] and span[0] <= other[1])]

    tp = sum(any(span in predicted for span in accepted(wanted)) for wanted in gold)
    fp = sum(span not in gold + alternatives for span in predicted)
    score = score_bc2gm({"s": predicted}, {"s": gold}, {"s": alternatives})
    assert score.total == (tp, fp, len(gold) - tp)
    assert score.exact.total.fp == sum(span not in gold for span in predicted)


@given(offsets, offsets)
def test_every_error_is_listed(gold, predicted):
    score = score_bc2gm({"s": predicted}, {"s": gold})
    listed = list(mistakes(score))
    assert len({id(mistake.gold) for mistake in listed if mistake.gold}) == score.total.fn
    assert len({id(mistake.predicted) for mistake in listed if mistake.predicted}) == score.total.fp
    for mistake in listed:
        if mistake.kind == "boundary":
            assert mistake.gold.start < mistake.predicted.end and mistake.predicted.start < mistake.gold.end


def test_an_error_s_context_is_whole_words():
    text = "abcdefg " * 20 + "TNF" + " abcdefg" * 20
    (mistake,) = mistakes(score_documents([document(FOUND, text=text)], [document(GIVEN, ("TNF", "A"), text=text)]))
    assert mistake.context == "abcdefg " * 7 + "TNF" + " abcdefg" * 7
    assert text.startswith(mistake.context, mistake.context_start)


def test_errors_have_four_kinds():
    gold = document(GIVEN, ("TNF", "A"), ("IL-2 receptor", "A"), ("sepsis", "B"))
    predicted = document(FOUND, ("IL-2", "A"), ("sepsis", "A"), ("mice", "B"))
    score = score_documents([predicted], [gold])
    assert [mistake.kind for mistake in mistakes(score)] == ["missed", "boundary", "type", "spurious"]
    assert score.by_type == {"A": (0, 2, 2), "B": (0, 1, 1)}


@pytest.mark.parametrize("ours", ["gene", "Gene"])
def test_a_gene_tagger_is_scored_on_genes_and_families_alone(ours):
    gold = document(GIVEN, ("TNF", "Gene"), ("IL-2 receptor", "FamilyName"), ("sepsis", "Disease"))
    predicted = document(FOUND, ("TNF", ours), ("IL-2 receptor", ours), ("sepsis", ours))
    score = score_documents([predicted], [gold])
    assert score.by_type == {"gene": (2, 1, 0)}
    assert "left out Disease" in score.notes[0]
    assert score_documents([predicted], [gold], types=parse_types(["gene=Gene"])).total == (1, 2, 0)


def test_types_that_cannot_be_matched_are_refused():
    gold, predicted = document(GIVEN, ("TNF", "protein"), ("IL-2", "DNA")), document(FOUND, ("TNF", "gene"))
    with pytest.raises(DataError, match="DNA, protein and the predictions have gene"):
        score_documents([predicted], [gold])
    assert score_documents([predicted], [gold], types=parse_types(["gene=protein, DNA"])).total == (1, 0, 1)
    with pytest.raises(DataError, match="there is DNA"):
        score_documents([predicted], [gold], types=parse_types(["gene=protein,dna"]))


@pytest.mark.parametrize("rules", [["gene="], ["=Gene"], ["a,b=c"], ["a=x", "b=x"]])
def test_malformed_type_rules(rules):
    with pytest.raises(UsageError):
        parse_types(rules)


def test_a_repeated_span_counts_once():
    gold = document(GIVEN, ("TNF", "Gene"), ("TNF", "FamilyName"))
    assert score_documents([document(FOUND, ("TNF", "gene"), ("TNF", "gene"))], [gold]).total == (1, 0, 0)


def test_annotations_that_came_along_are_not_taken_for_predictions():
    gold = [document(GIVEN, ("TNF", "gene"), id=id) for id in "ab"]
    predicted = [document(FOUND, ("TNF", "gene"), id="a"), document(GIVEN, ("TNF", "gene"), id="b")]
    assert score_documents(predicted, gold).total == (1, 0, 1)


def test_texts_may_be_spaced_differently_but_not_worded_so():
    gold = document(GIVEN, ("IL - 2", "gene"), text="( IL - 2 ) binds")
    assert score_documents([document(FOUND, ("IL-2", "gene"), text="(IL-2) binds")], [gold]).total == (1, 0, 0)
    with pytest.raises(DataError, match="same corpus"):
        score_documents([document(FOUND, text="(IL-3) binds")], [gold])


def test_calibration_error_weighs_each_bin_by_its_size():
    predicted = [Mention(n, n + 1, "", score=0.9 if n < 4 else 0.25) for n in range(5)]
    score = Score("spans", [Pair("d", "", predicted[:2], predicted)])
    assert score.ece == pytest.approx(4 / 5 * (0.9 - 0.5) + 1 / 5 * 0.25)
    predicted[0].score = None
    assert score.ece is None


def test_ids_by_mention_and_by_document():
    def linked(*ids):
        return [Mention(n, n + 1, "", ids=tuple(filter(None, [id]))) for n, id in enumerate(ids)]

    gold = linked("1", "2,3", "4(Tax:10090)", "5", "-", "7")
    predicted = linked("NCBIGene:1", "NCBIGene:3", "NCBIGene:40", "", "NCBIGene:6")
    pairs = [Pair("d", "", gold, predicted)]
    assert score_links(pairs) == (4, 3, 2, 1, (2, 2, 4), None)
    assert score_links(pairs).accuracy == 50
    assert score_links([Pair("d", "", gold, linked("", ""))]) is None


def test_the_signature_follows_the_gold_and_not_the_system():
    gold = {"a": [(0, 2)], "b": [(1, 2)]}
    plain = score_bc2gm({"a": [(0, 2)]}, gold).signature
    assert score_bc2gm({"b": [(0, 2)], "c": [(0, 1)]}, dict(reversed(gold.items()))).signature == plain
    others = [
        score_bc2gm({}, gold, ids=["a"]),
        score_bc2gm({}, gold, {"a": [(0, 1)]}),
        score_bc2gm({}, {"a": [(0, 3)]}),
    ]
    assert len({plain, *(score.signature for score in others)}) == 4
