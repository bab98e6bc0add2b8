"""The tuned path, held to plain sums over spelled-out features."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe import Tagger
from genepipe.core import FOUND, Column, Document, Layer, Mention
from genepipe.core._spans import join
from genepipe.core.columns import packed
from genepipe.core.mentions import MentionTable
from genepipe.core.text.tokenizer import cut_tokens
from genepipe.core.text.word_types import WordCache
from genepipe.formats import tsv
from genepipe.tagging.decoding.decoder import CrfDecoder
from genepipe.tagging.decoding.states import States
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.learners.design import build_design
from genepipe.tagging.learners.interface import Fitted
from genepipe.tagging.training.corpus import Corpus

TEXTS = st.lists(
    st.lists(st.sampled_from(["IL", "-", "2", "κB", "binds", "(", ")", ". The", " "])).map("".join), max_size=4
)
FEATURES = FeatureSet.parse(
    "word[-2..2] * 0.5",
    "ngrams(padded[0..1], 2..3)",
    "bag(lower[-3..-1])",
    "each(lexicon[-1..0])",
    "vector(shape)",
    "spacing[1]",
    "word[-1]/spacing[0]/shape[2] * 2",
)
FEATURIZER = Featurizer(FEATURES, [Lexicon.build({"own": ["IL-2", "kappaB"]})])


def random_model(texts, quantize):
    corpus = Corpus([Document("", text) for text in [*texts, "IL-2"]], FEATURIZER)
    random = np.random.default_rng(0)
    members = [
        Fitted(
            0.2 * random.normal(size=(corpus.design.features, len(states))).astype(np.float32),
            CrfDecoder.of(states, np.zeros(states.allowed.shape)),
        )
        for states in (States.of("bioes", ["x"]), States.of("edges", ["x"], True))
    ]
    return corpus, np.hstack([m.weights for m in members]), corpus.taggers(members, quantize=quantize)


@given(TEXTS, st.booleans())
def test_cached_rows_give_the_design_matrix_times_the_weights(texts, quantize):
    corpus, weights, model = random_model(texts, quantize)
    expected = corpus.design.matrix().toarray() @ weights
    scores = model.scorer.from_tokens(corpus.tokens, {})[:, :11]
    assert scores == pytest.approx(expected, abs=0.15 if quantize else 1e-3, rel=0.02 if quantize else 1e-4)
    assert corpus.design.scores(weights) == pytest.approx(expected, abs=1e-3)


@given(TEXTS)
def test_scores_from_a_streams_columns_are_the_same_to_the_last_bit(texts):
    corpus, _, model = random_model(texts, True)
    direct = model.scorer.from_tokens(corpus.tokens, {})
    shared = FEATURIZER.columns(corpus.tokens)
    apart = {name: Column.of(column.cells()) for name, column in shared.items()}
    sent = [{name: (packed(values), codes) for name, (values, codes) in table.items()} for table in (shared, apart)]
    for columns in (*sent, shared, apart):
        assert np.array_equal(model.scorer.from_columns(columns, corpus.tokens.sentence_bounds), direct)


def test_the_design_holds_exactly_the_features_that_the_templates_spell():
    words, bounds = ["a", "b", "a", "a", "b"], np.array([0, 3, 5], np.int32)
    design, _ = build_design(FeatureSet.parse("word[-1..0]", "word[0]/word[1]"), {"word": Column.of(words)}, bounds)
    spelled = [
        {"0=a", "a/b"},
        {"0=b", "-1=a", "b/a"},
        {"0=a", "-1=b", "a/end"},
        {"0=a", "a/b"},
        {"0=b", "-1=a", "b/end"},
    ]
    matrix = design.matrix().toarray()
    assert (matrix @ matrix.T).tolist() == [[len(one & other) for other in spelled] for one in spelled]


def test_a_full_cache_starts_afresh_and_stays_right():
    cache, lengths = WordCache(budget=1000), lambda new: np.array([*map(len, new)], int)
    for round in range(30):
        words = [f"w{'x' * (n + round)}" for n in range(7)]
        tokens = cut_tokens([Document("", " ".join(words))], word_types=cache.current())
        assert tokens.word_types.facts(lengths)[tokens.types].tolist() == list(map(len, words))
        assert tokens.types.max() < 25


def test_a_step_that_comes_late_is_told_of_the_words_that_were_packed_away():
    cache, lengths = WordCache(), lambda new: np.array([*map(len, new)], int)
    for round in range(6):
        words = [f"{'é' * round}w{n}" for n in range(1500)] + ["w7"]
        tokens = cut_tokens([Document("", " ".join(words))], word_types=cache.current())
        if round in (2, 5):
            assert tokens.word_types.facts(lengths)[tokens.types].tolist() == list(map(len, words))
    assert tokens.words().cells() == words


@given(st.lists(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 3), st.integers(0, 1)), unique=True), min_size=1))
def test_joining_tables_is_a_sorted_union(tables):
    tables = [sorted(((a, a + n, kind) for a, n, kind in table), key=lambda span: span[0]) for table in tables]
    spans, posteriors = join(
        [np.array(table, np.int32).reshape(-1, 3) for table in tables],
        [np.arange(1, len(table) + 1, dtype=np.float32)[:, None] for table in tables],
    )
    expected = sorted({span for table in tables for span in table})
    assert list(map(tuple, spans.tolist())) == expected
    assert posteriors.tolist() == [[t.index(span) + 1 if span in t else 0 for t in tables] for span in expected]


def test_a_sentence_longer_than_the_kernels_block():
    corpus, weights, model = random_model(["IL-2 binds (κB) " * 200, "binds. The IL " * 150], quantize=False)
    scores = model.scorer.from_tokens(corpus.tokens, {})[:, :11]
    assert scores == pytest.approx(corpus.design.matrix() @ weights, abs=1e-3)


@given(
    st.text(max_size=8), st.text(max_size=8), st.none() | st.floats(-1, 2), st.lists(st.text(max_size=3), max_size=2)
)
def test_the_kernels_tsv_is_the_plain_one(name, text, score, ids):
    document = Document(name, text, layers={FOUND: Layer([Mention(0, 120, text, "gene", score, tuple(ids), name)])})
    shown = "" if score is None else f"{score:.4f}"
    cells = [tsv.cell(name), "0", "120", tsv.cell(text), "gene", shown, tsv.cell(",".join(ids)), tsv.cell(name)]
    assert tsv.Writer().render([document]).decode() == "\t".join(cells) + "\n"


def test_a_mention_made_by_the_kernel_has_every_field():
    (made,) = MentionTable(["p53"], np.int32([0, 1]), np.int32([[0, 3, 0]]), ["gene"], np.array([0.5])).objects()
    assert made == [Mention(0, 3, "p53", "gene", 0.5)]


def test_the_rerankers_evidence_is_the_same_in_any_pieces(monkeypatch):
    text = (Path(__file__).parents[2] / "docs/example.txt").read_text()
    texts = [text * 3, "IL-2-" * 40, "", "Tumour necrosis factor (TNF) and TNF bind. " * 9]
    whole = [document.mentions for document in Tagger(types="all", threshold=0.01).pipe(texts)]
    monkeypatch.setattr("genepipe.tagging.reranking.reranker._SPANS_AT_ONCE", 3)
    assert [document.mentions for document in Tagger(types="all", threshold=0.01).pipe(texts)] == whole
