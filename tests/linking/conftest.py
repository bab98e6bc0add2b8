import re

import pytest

from genepipe import Linker
from genepipe.core import FOUND, Document, Layer


@pytest.fixture(scope="session")
def linker():
    return Linker()


@pytest.fixture(scope="session")
def marked():
    """Makes a document from a text whose mentions are in braces."""

    def make(text):
        document, mentions = Document("d", text.replace("{", "").replace("}", "")), []
        for number, match in enumerate(re.finditer(r"\{(.*?)\}", text, re.DOTALL)):
            mentions.append(document.mention(match.start() - 2 * number, match.end() - 2 * number - 2))
        document.set_layer(FOUND, Layer(mentions))
        return document

    return make


@pytest.fixture(scope="session")
def symbols(linker, marked):
    """The symbols that a linker gives to the mentions of such a text."""

    def link(text, linker=linker):
        document = marked(text)
        linker.annotate([document])
        assert all(bool(mention.ids) == bool(mention.symbol) for mention in document.mentions)
        return [mention.symbol for mention in document.mentions]

    return link
