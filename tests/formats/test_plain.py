"""Text, lines, tokens, BC2GM, other people's CoNLL, and telling them from the rest."""

import pytest

from genepipe import formats
from genepipe.core import FOUND, Document, Layer, Mention
from genepipe.core.batch import tokenize
from genepipe.errors import DataError
from genepipe.formats import Source, bc2gm


def mentions(documents):
    return [(m.text, m.type) for document in documents for m in document.given]


def test_text_is_untouched(load):
    assert load("a\r\n\r\n b\u2028c\f\n", "text")[0].text == "a\r\n\r\n b\u2028c\f\n"


def test_a_line_keeps_its_number(load):
    assert [(d.id, d.text) for d in load("a\n\nb\u2028c\r\nd", "lines")] == [
        ("1", "a"),
        ("2", ""),
        ("3", "b\u2028c"),
        ("4", "d"),
    ]


def test_an_undecodable_byte_is_placed_far_into_a_file(load):
    with pytest.raises(DataError, match=r"line 9001: byte 0xe9 .*--encoding"):
        load(b"p53 binds\n" * 9000 + b"caf\xe9\n", "lines")


def test_a_line_past_the_limit_is_refused():
    with pytest.raises(DataError, match=r"line 2: .*limit"):
        list(Source.of(b"a\n" + b"b" * 20).lines(limit=10))


def test_tokens_keep_their_offsets(load, dump):
    [document] = load(" NF-κB  binds .\n", "tokens")
    assert document.slices(document.tokens) == ["NF-κB", "binds", "."]
    assert dump([document], "tokens").decode() == "NF-κB binds .\n"


def test_bc2gm_counts_without_spaces_and_includes_the_end(load, dump):
    [document] = load("S1 The  NF kappa B gene\n", "bc2gm")
    document.layers[FOUND] = Layer([document.mention(5, 15)])
    written = dump([document], "bc2gm")
    assert written == b"S1|3 10|NF kappa B\n"
    assert bc2gm.mentions_at(document, bc2gm.read_offsets(Source.of(written))["S1"]) == document.found
    with pytest.raises(DataError, match="mention line"):
        load(written, "bc2gm")
    with pytest.raises(DataError, match="outside"):
        bc2gm.mentions_at(document, [(3, 99)])


@pytest.mark.parametrize(
    "labels",
    ["B-gene I-gene O B-gene", "I-gene I-gene O I-gene", "B-gene E-gene O S-gene", "B I O B"],
)
@pytest.mark.parametrize("separator", ["\t", " ", "  ", "\tNN\t", " NN "])
@pytest.mark.parametrize(
    "opening", ["", "-DOCSTART-\n", "-DOCSTART- -X- -X- O\n\n\n", "###MEDLINE:9\n\n", "# a b c d\n"]
)
def test_conll_dialects(load, labels, separator, opening):
    rows = zip(["IL", "2", "#", "p53"], labels.split(), strict=True)
    documents = load(opening + "".join(f"{word}{separator}{label}\n" for word, label in rows), "conll")
    assert mentions(documents) == [("IL 2", "gene"), ("p53", "gene")]
    assert [document.text for document in documents] == ["IL 2 # p53"]


def test_conll_markers_group_sentences(load):
    documents = load("###MEDLINE:9\n\n# O\na O\n\n\n\nb O\n###MEDLINE:10\nc O\n", "conll")
    assert [(d.id, d.text) for d in documents] == [("9", "# a\nb"), ("10", "c")]


def test_conllu_and_tag_columns(load):
    row = "\t_\tX\tNN\t_\t0\troot\t_\t_\n"
    [document] = load(f"# newdoc id = d1\n# text = del\n1-2\tdel{row}1\tde{row}2\tel{row}", "conll")
    assert (document.id, document.text, document.columns["xpos"].cells()) == ("d1", "de el", ["NN", "NN"])
    assert load("p53 NN\nbinds VBZ\n", "conll")[0].columns["label"].cells() == ["NN", "VBZ"]


def test_conllu_is_written_with_mentions_in_misc(load, dump):
    document = Document("a b", "IL-2 binds. # 1")
    document.layers[FOUND] = Layer([Mention(0, 4, "IL-2", ids=("NCBIGene:3558",))])
    written = dump([document, Document("empty", "")], "conllu").decode()
    assert written.startswith("# newdoc id = a b\n# sent_id = a_b-1\n# text = IL-2 binds.")
    assert written.replace("\t_" * 7, "").splitlines()[3:7] == [
        "1\tIL\tNER=B-gene|Ids=NCBIGene:3558|SpaceAfter=No|TokenRange=0:2",
        "2\t-\tNER=I-gene|SpaceAfter=No|TokenRange=2:3",
        "3\t2\tNER=I-gene|TokenRange=3:4",
        "4\tbinds\tSpaceAfter=No|TokenRange=5:10",
    ]
    [back] = load(written, name="x.conllu")
    assert (back.id, back.text.split()) == ("a b", ["IL", "-", "2", "binds", ".", "#", "1"])


def test_conllu_keeps_the_words_and_heads_that_came_in(load, dump):
    rows = "1\tIL-2\til-2\tNOUN\tNN\t_\t2\tnsubj\t_\tA=b{}\n2\tbinds\tbind\tVERB\tVBZ\t_\t0\troot\t_\t{}\n\n"
    documents = load(rows.format("", "_"), "conllu")
    tokenize(documents)
    assert dump(documents, "conllu").decode().endswith(rows.format("|TokenRange=0:4", "TokenRange=5:10"))


def test_a_stream_that_was_saved_as_conllu_still_opens(load, dump):
    stream = dump([Document("7", "IL-2  binds")], "conll")
    assert [load(stream, format, "x.conllu")[0].text for format in (None, "conllu")] == ["IL-2  binds"] * 2


def test_a_backslash_does_not_touch_the_bracket_after_it(load, dump):
    documents = load(r"(TOP (SYM \) (NN a\/b))", "ptb")
    assert dump(documents, "ptb") == b"(TOP (SYM \\ ) (NN a\\/b))\n"
    assert load(dump(documents, "ptb"), "ptb")[0].text == r"\ a\/b"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tO\nb\tX\tO\n", "line 2: 3 columns"),
        ("a\tO\nb\tgene\n", "line 2: malformed label"),
        ("We study TNF\n", "--from text"),
        ("TNF binds p53\nMDM2 does too\n", "--from text"),
        ("TNF binds p53.\nSo does the MDM2 protein.\n", "--from text"),
    ],
)
def test_what_is_not_conll_is_refused(load, content, message):
    with pytest.raises(DataError, match=message):
        load(content, "conll")


@pytest.mark.parametrize(
    "prose",
    [
        "<10% of cells had p53 > MDM2",
        "<i>BRCA1</i> mutations in <i>mice</i>",
        "[3H]thymidine uptake",
        '["Silent" p53 mutations]',
        "{beta}-catenin binds",
        "(A) (B) Western blots (C D))",
        "Abstract\nWe study p53, its id, text, and more.\n",
        "Title\tp53\n",
    ],
)
def test_prose_is_not_taken_for_markup(load, prose):
    assert load(prose, "text")[0].text == prose


@pytest.mark.parametrize(
    "content",
    [
        "<!DOCTYPE html><p>p53</p>",
        "<notes><note>p53</note></notes>",
        '[{"gene": "p53"}]',
        "%PDF-1.7 p53",
        "PMID- 7\nTI  - p53\n",
        "1\tp53 binds\n2\tMDM2 too\n3\tTNF not\n",
        "(TOP (S (NN p53) (VBZ binds)))",
    ],
)
def test_other_things_are_text_only_on_request(load, content):
    with pytest.raises(DataError, match="--from"):
        load(content, "text")
    assert load(content, "text", verbatim=True)[0].text == content


@pytest.mark.parametrize(
    ("name", "content", "default", "expected"),
    [
        ("pubmed25n0001.xml.gz", "<?xml version='1.0'?><!-- <article> --><PubmedArticleSet>", "text", "pubmed"),
        ("PMC7.XML", "<article>", "conll", "jats"),
        ("a.xml", "<collection>", "text", "bioc-xml"),
        ("a.json", '[{"source": "", "documents": []}]', "text", "bioc-json"),
        ("a.json", '{"id": 1, "text": "a"}', "text", "jsonl"),
        ("Test.PubTator.txt", "", "text", "pubtator"),
        ("train.tsv", "p53\tB\n", "conll", "conll"),
        ("export.tsv", "PMID\tTitle\n1\tp53\n", "conll", "tsv"),
        ("a.txt", "# genepipe = 1\n", "text", "conll"),
    ],
)
def test_a_telling_name_selects_the_format(name, content, default, expected):
    assert formats.format_of(Source.of(content.encode(), name), default) == expected


def test_a_folder_is_read_in_natural_order_without_its_companions(tmp_path):
    for name in ("10.txt", "9.txt", "sub/1.txt", ".hidden", "9.txt.md5", "README.txt", ".git/config"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert [document.text for document in formats.read(tmp_path)] == ["9.txt", "10.txt", "sub/1.txt"]
