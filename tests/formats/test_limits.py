"""Input without an end is refused, and what genepipe writes for a legal document is not."""

import io
import json
import pickle
from itertools import chain, repeat

import pytest

from genepipe import formats
from genepipe.core import FOUND, Document, Layer, Mention
from genepipe.errors import DataError
from genepipe.formats import bc2gm, limits
from genepipe.formats.source import RawReader
from genepipe.scoring import files

TEXT = 80_000
PASSAGE = '{"documents": [{"id": "7", "passages": [{"offset": 0, "text": "p53'
ANNOTATION = '{"text": "p53", "locations": [{"offset": 0, "length": 3}]},'


@pytest.fixture
def small(monkeypatch):
    """Limits that are quick to reach."""
    values = {"MAX_DOCUMENT_CHARS": TEXT, "MAX_LINE_CHARS": TEXT + 1000, "MAX_LINES": 1000}
    for name in ("limits", "jsonl", "bioc_json", "markup", "table", "conll_plain", "conllu"):
        for constant, value in values.items():
            monkeypatch.setattr(f"genepipe.formats.{name}.{constant}", value, raising=False)
    monkeypatch.setattr(formats.Source.lines, "__defaults__", (TEXT + 1000, True))
    monkeypatch.setattr(formats.Source.numbered_lines, "__defaults__", (TEXT + 1000,))


def endless(start, unit):
    """It does end, far past the limit, so that a reader without one fails its test."""
    blocks = chain([(start + unit * 100).encode()], repeat((unit * (1000 // len(unit))).encode(), 5000))

    def fill(buffer):
        block = next(blocks)
        buffer[: len(block)] = block
        return len(block)

    return formats.Source("input", io.BufferedReader(RawReader(fill), 1 << 16), formats.ReadOptions(verbatim=True))


@pytest.mark.parametrize(
    ("format", "start", "unit"),
    [
        *((name, "", "p53 ") for name in ("text", "lines", "tokens", "bc2gm", "conll", "pubtator", "jsonl", "csv")),
        ("text", "", "p53\n"),
        ("conll", "", "p53 O\n"),
        ("conll", "-DOCSTART-\n", "phosphorylation O\n\n"),
        ("pubtator", "7|t|p53\n", "7\t0\t3\tp53\tGene\n"),
        ("jsonl", '{"text": "', "p53\\n"),
        ("jsonl", '{"text": "p53", "mentions": [', '{"start": 0, "end": 3, "text": "p53"},'),
        ("ptb", "(S\n", "(NN p53)\n"),
        ("csv", 'id,text\n7,"', "p53\n"),
        ("csv", 'id,text\n7,"', '\n","'),
        ("bioc-json", PASSAGE, "p53 "),
        ("bioc-json", PASSAGE + '", "annotations": [', ANNOTATION),
        ("bioc-xml", "<collection><document><passage><text>", "p53 "),
        ("bioc-xml", "<collection><document><passage>", "<annotation><text>p53</text></annotation>"),
        ("pubmed", "<PubmedArticleSet><PubmedArticle>", "<a/>"),
        ("pubmed", "", "<!-- -->"),
        ("jats", "<article><body>", "<p>It binds to p53.</p>"),
        (bc2gm.read_offsets, "", "S1|0 2|p53\n"),
        (files.read_ids, "", "S1\n"),
        (files.read_table, "id\tstart\tend\ttext\n", "7\t0\t3\tp53\n"),
        (files.read_label_pairs, "", "p53 O O\n"),
    ],
)
def test_a_record_without_an_end_is_refused(small, format, start, unit):
    with pytest.raises(DataError, match="past the limit of"):
        list((formats.reader(format) if isinstance(format, str) else format)(endless(start, unit)))


def test_brat_annotations_without_an_end_are_refused(small, tmp_path):
    (tmp_path / "a.txt").write_text("p53")
    (tmp_path / "a.ann").write_text("#1\tAnnotatorNotes T1\tp53\n" * 10_000)
    with pytest.raises(DataError, match=r"a\.ann, line \d+: .* past the limit of"):
        list(formats.read(tmp_path))


@pytest.mark.parametrize("format", ["jsonl", "pubtator", "bioc-xml", "bioc-json", "brat", "conllu"])
def test_the_longest_text_with_a_mention_on_every_word_reads_back(small, through, format):
    document = Document("7", "BRCA1\\α " * (TEXT // 8 - 1) if format != "conllu" else "BRCA1 " * (TEXT // 6))
    starts = range(0, len(document.text), 8)
    found = [Mention(at, at + 5, document.text[at : at + 5], "gene", 0.5, ("NCBIGene:672",), "BRCA1") for at in starts]
    document.layers[FOUND] = Layer(found)
    [back] = through([document], format)
    assert back.text.split() == document.text.split()
    assert format == "conllu" or len(back.mentions) == len(found)


@pytest.mark.parametrize(
    ("format", "record"),
    [
        ("jsonl", '{"text": "p53", "deep": %s}'),
        ("jsonl", '{"text": "p53", "mentions": [{"start": 0, "end": 3, "deep": %s}]}'),
        ("bioc-json", '{"documents": [{"id": "7", "passages": [{"offset": 0, "text": "a", "infons": {"deep": %s}}]}]}'),
    ],
)
def test_json_may_be_nested_to_a_limit(load, through, format, record):
    def nested(depth):
        return record % ("[" * depth + "]" * depth)

    documents = through(load(nested(limits.MAX_DEPTH - 1), format), "jsonl")
    assert pickle.loads(pickle.dumps(documents))[0].text == documents[0].text
    for depth in (limits.MAX_DEPTH, 900, 5000):
        with pytest.raises(DataError, match=r"line 1: .*nested past the limit of 200"):
            load(nested(depth), format)


def test_the_fields_after_a_collections_documents_count_too(load):
    with pytest.raises(DataError, match="nested past the limit"):
        load(json.dumps({"documents": [], "key": json.loads("[" * 300 + "]" * 300)}), "bioc-json")
