import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core import Document
from genepipe.core.trees.words import cut_words, sentence_words
from genepipe.parsing.mentions import align


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("IL-2 and NF-kappa B (NF-κB), e.g. in E. coli.", "IL-2 and NF-kappa B ( NF-κB ) , e.g. in E. coli ."),
        ("Ro(SSA) and CD4(+) cells (76%; P<0.05).", "Ro(SSA) and CD4(+) cells ( 76 % ; P < 0.05 ) ."),
        ("interleukin (IL)-2 factor(s) [3H]thymidine", "interleukin ( IL ) -2 factor ( s ) [3H]thymidine"),
        ("The cell's 5' end cannot be “free”—ever.)", "The cell 's 5' end can not be “ free ” — ever . )"),
    ],
)
def test_words_are_cut_as_the_treebank_cuts_them(text, words):
    assert [text[start:end] for start, end in cut_words(text, 0, len(text))] == words.split()


@given(st.text("aB1s()[]-.,'\"<=/ \n\u00a0κ", max_size=40))
def test_words_cover_the_text_once_and_in_order(text):
    words = [word for sentence in sentence_words(Document("1", text)) for word in sentence]
    assert all(start < end for start, end in words)
    assert [p for start, end in words for p in range(start, end)] == [p for p, c in enumerate(text) if not c.isspace()]


def test_mentions_take_every_word_that_they_touch():
    document = Document("1", "The NF-kappa B-dependent IL-2 gene/p53 promoter is on. So is IL-4 receptor.")
    names = ["NF-kappa B", "IL-2 gene", "p53 promoter", "is", "IL-4 receptor", "receptor"]
    mentions = [document.mention(document.text.index(name), document.text.index(name) + len(name)) for name in names]
    assert align(sentence_words(document), reversed(mentions)) == [[(1, 3), (3, 6)], [(2, 4)]]
