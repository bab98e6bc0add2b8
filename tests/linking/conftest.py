import re

import pytest

from genepipe import Linker
from genepipe.core import FOUND, Document, Layer, Mention


@pytest.fixture(scope="session")
def linker():
    return Linker()


@pytest.fixture(scope="session")
def marked():
    """Makes a document from a text whose mentions are in braces. `{disease=gout}` is not a gene."""

    def make(text):
        plain, mentions = "", []
        for number, piece in enumerate(re.split(r"\{(.*?)\}", text, flags=re.DOTALL)):
            kind, _, piece = piece.rpartition("=") if number % 2 else ("", "", piece)
            mentions += [Mention(len(plain), len(plain + piece), piece, kind or "gene")] * (number % 2)
            plain += piece
        document = Document("d", plain)
        document.set_layer(FOUND, Layer(mentions))
        return document

    return make


@pytest.fixture(scope="session")
def symbols(linker, marked):
    """The symbols that a linker gives to the mentions of such a text."""

    def link(text, linker=linker):
        document = marked(text)
        linker.annotate([document])
        for own in document.mentions:
            assert own.type == "variant" or bool(own.ids) == bool(own.symbol) == (own.id_score is not None)
        return [mention.symbol for mention in document.mentions]

    return link
