import inspect
import pickle
from itertools import pairwise

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

from genepipe import Document, Tagger, formats
from genepipe.spacy_component import Component, _split_tokens

TEXT = "We met Ada. BRAFV600E and siSTAT3 act on JAK2/STAT3 in 🧬 melanoma. p53-null human cells die."


@pytest.fixture(scope="module")
def nlp():
    made = spacy.blank("en")
    made.add_pipe("sentencizer")
    made.add_pipe("genepipe", config={"types": "all"})
    return made


def found(spans):
    return [(span.start_char, span.end_char, span.label_, span.kb_id_) for span in spans]


def expected(mentions):
    return [(m.start, m.end, m.type, ",".join(m.ids)) for m in mentions]


def test_every_mention_is_an_entity_with_its_id(nlp):
    doc, mentions = nlp(TEXT), Tagger(types="all").tag(TEXT)
    assert found(doc.ents) == found(doc.spans["genepipe"]) == expected(mentions)
    assert ("BRAF", "NCBIGene:673") in [(entity.text, entity.kb_id_) for entity in doc.ents]
    assert [entity._.genepipe["score"] for entity in doc.ents] == [mention.score for mention in mentions]
    assert len(doc) > len(nlp.make_doc(TEXT))
    assert doc.text == TEXT
    assert [sentence[0].text for sentence in doc.sents] == ["We", "BRAF", "p53"]


def test_the_options_are_the_taggers():
    assert inspect.signature(Tagger).parameters.keys() <= inspect.signature(Component).parameters.keys()


def test_other_entities_and_spans_stay_in_place(nlp):
    doc = nlp.make_doc("BRAFV600E was found in Paris.")
    doc.ents = doc.spans["other"] = [Span(doc, 0, 1, "ORG"), Span(doc, 4, 5, "GPE", kb_id="Q90")]
    before = found(doc.spans["other"])
    nlp(doc)
    assert [(entity.text, entity.label_) for entity in doc.ents] == [
        ("BRAF", "gene"),
        ("V600E", "variant"),
        ("Paris", "GPE"),
    ]
    assert found(doc.spans["other"]) == before


def test_a_parse_survives_the_cuts(nlp):
    words, tags = ["BRAFV600E", "binds", "siSTAT3", ".", "JAK2/STAT3"], ["NN", "VBZ", "NN", ".", "NNP"]
    deps = ["nsubj", "ROOT", "obj", "punct", "ROOT"]
    doc = nlp.get_pipe("genepipe")(Doc(nlp.vocab, words, tags=tags, heads=[1, 1, 1, 1, 4], deps=deps))
    assert [f"{token} {token.tag_} {token.dep_} {token.head}" for token in doc] == [
        *("BRAF NN nsubj binds", "V600E NN dep BRAF", "binds VBZ ROOT binds", "si NN obj binds", "STAT3 NN dep si"),
        *(". . punct binds", "JAK2 NNP ROOT JAK2", "/ NNP dep JAK2", "STAT3 NNP dep JAK2"),
    ]
    assert [len(sentence) for sentence in doc.sents] == [6, 3]


@given(st.text("ab. \n🧬", min_size=1), st.data())
def test_any_edges_become_token_edges(nlp, text, data):
    edges = sorted(data.draw(st.sets(st.integers(0, len(text)))))
    doc, document = nlp.get_pipe("sentencizer")(nlp.make_doc(text)), Document("", text)
    mentions = [document.mention(*span) for span in pairwise(edges) if text[slice(*span)].strip() == text[slice(*span)]]
    sentences = [sentence.text for sentence in doc.sents]
    _split_tokens(doc, mentions)
    assert [doc.char_span(m.start, m.end).text for m in mentions] == [m.text for m in mentions]
    assert (doc.text, [sentence.text for sentence in doc.sents]) == (text, sentences)


def test_a_pipeline_and_its_results_can_be_stored_and_shipped(nlp, tmp_path):
    wanted = [found(nlp(text).ents) for text in (TEXT, "")]
    nlp.to_disk(tmp_path)
    assert found(spacy.load(tmp_path)(TEXT).ents) == found(pickle.loads(pickle.dumps(nlp))(TEXT).ents) == wanted[0]
    docs = list(nlp.pipe([TEXT, ""] * 3, n_process=2, batch_size=1))
    assert [found(doc.ents) for doc in docs] == wanted * 3
    (stored,) = DocBin().from_bytes(DocBin(store_user_data=True, docs=docs[:1]).to_bytes()).get_docs(nlp.vocab)
    assert "BRAF" in [span._.genepipe.get("symbol") for span in stored.spans["genepipe"]]


def test_no_mention_of_real_abstracts_is_lost(nlp, shared):
    texts = [document.text for document in formats.read(shared / "samples/pubmed-1551-articles.xml.gz")][:300]
    for doc, document in zip(nlp.pipe(texts), Tagger(types="all").pipe(texts), strict=True):
        assert found(doc.ents) == expected(document.mentions)
