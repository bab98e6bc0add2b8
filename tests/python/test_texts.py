import io

import numpy as np
import pandas as pd
import pytest

from genepipe import Document, GenepipeError, Tagger

TABLE = "pmid,abstract\n11,p53 binds MDM2.\n12,\n"


@pytest.fixture(scope="module")
def tagger():
    return Tagger("bc2gm")


def test_strings_pairs_and_documents_mix(tagger):
    text = "p53 binds MDM2."
    documents = list(tagger.pipe([text, (text, 11), [text, "b"], Document("c", text), text]))
    assert [document.id for document in documents] == ["1", "11", "b", "c", "5"]
    assert [document.mentions for document in documents] == [tagger.tag(text)] * 5


def test_the_strings_of_a_numpy_array_are_texts(tagger):
    texts = np.array(["p53 binds MDM2."])
    assert next(tagger.pipe(texts)).mentions == tagger.tag(texts[0]) == tagger.tag("p53 binds MDM2.") != []


@pytest.mark.parametrize("kind", [object, "string"])
def test_an_empty_cell_is_named_with_a_remedy_that_works(tagger, kind):
    table = pd.read_csv(io.StringIO(TABLE), dtype={"abstract": kind})
    with pytest.raises(GenepipeError, match=r"row 2 \(counting from 1; id 12\) is missing.*fillna"):
        list(tagger.pipe(zip(table["abstract"], table["pmid"], strict=True)))
    with pytest.raises(GenepipeError, match=r"row 2 \(counting from 1\) is missing"):
        list(tagger.pipe(table["abstract"]))
    with pytest.raises(GenepipeError, match="fillna"):
        tagger.tag(table["abstract"][1])
    assert [len(document.mentions) for document in tagger.pipe(table["abstract"].fillna(""))] == [2, 0]


@pytest.mark.parametrize("item", [(11, "p53"), b"p53", ("p53", 1, 2)])
def test_what_is_no_text_is_refused(tagger, item):
    with pytest.raises(GenepipeError, match=r"row 1 .* no string.*\(text, id\)"):
        list(tagger.pipe([item]))


def test_a_whole_table_is_refused(tagger):
    with pytest.raises(TypeError, match="whole table"):
        list(tagger.pipe(pd.read_csv(io.StringIO(TABLE))))
