"""What every format owes its users."""

import bz2
import gzip
import lzma
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genepipe import formats
from genepipe.core import FOUND, GIVEN, Document, Layer, Mention, Parse
from genepipe.errors import DataError
from genepipe.formats.annotations import is_deletion, is_tagged
from genepipe.formats.sections import assemble

WORDS = "TNF-α binds p53"
SAMPLES = {
    "text": WORDS,
    "lines": f"{WORDS}\nSo does MDM2\n",
    "tokens": f"{WORDS}\nSo does MDM2\n",
    "bc2gm": f"S1 {WORDS}\nS2 So does MDM2\n",
    "conll": "TNF-α\tB-gene\nbinds\tO\np53\tB-gene\n\nSo\tO\n",
    "conllu": "".join(f"{n}\t{word}{chr(9).join(['', *'_' * 8])}\n" for n, word in enumerate(WORDS.split(), 1)),
    "jsonl": f'{{"id": "7", "text": "{WORDS}"}}\n',
    "tsv": f"PMID\tTitle\n7\t{WORDS}\n",
    "csv": f"PMID,Title\n7,{WORDS}\n",
    "pubtator": f"7|t|{WORDS}\n7|a|So does MDM2\n7\t12\t15\tp53\tGene\t7157\n\n",
    "pubmed": "<PubmedArticleSet>\n<PubmedArticle><MedlineCitation><PMID>7</PMID><Article>\n"
    f"<ArticleTitle>{WORDS}</ArticleTitle></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>\n",
    "jats": f"<article>\n<body><p>{WORDS}</p></body></article>\n",
    "bioc-xml": "<collection>\n<document><id>7</id>\n"
    f"<passage><offset>0</offset><text>{WORDS}</text></passage></document></collection>\n",
    "bioc-json": f'{{"documents": [\n{{"id": "7", "passages": [{{"offset": 0, "text": "{WORDS}"}}]}}]}}\n',
    "ptb": "(TOP (S (NN TNF-α) (VBZ binds) (NN p53)))\n",
}
FILE_FORMATS = [name for name in formats.READABLE if name not in ("brat", "msgpack", "tar")]
MARKED_UP = ["pubmed", "jats", "bioc-xml", "bioc-json", "jsonl", "pubtator"]
STAND_OFF = ["conll", "msgpack", "jsonl", "pubtator", "bioc-xml", "bioc-json", "brat"]


def article():
    parts = [("title", "TNF-α binds p53.", {}), ("abstract", "MDM2 & <p53> in 𝛽 cells.", {"label": "AIM"})]
    document = assemble("7", parts)
    document.layers[GIVEN] = Layer([Mention(12, 15, "p53", "Gene", ids=("NCBIGene:7157",))])
    document.layers[FOUND] = Layer(
        [
            Mention(0, 5, "TNF-α", "gene", 0.75, ("NCBIGene:7124",), "TNF"),
            Mention(12, 15, "p53", "gene", 0.5, ("NCBIGene:7157",), "TP53"),
            Mention(17, 21, "MDM2", "gene", 0.25),
        ]
    )
    return document


def spans(mentions):
    return sorted((m.start, m.end, m.type, m.ids) for m in mentions)


def gist(documents):
    return [(d.id, d.text.replace("\r", ""), spans(d.given)) for d in documents]


@pytest.mark.parametrize("format", FILE_FORMATS)
def test_the_text_is_read(load, format):
    assert load(SAMPLES[format], format)[0].text.startswith(WORDS)


@pytest.mark.parametrize("format", FILE_FORMATS)
def test_a_bom_crlf_and_no_last_line_break_change_nothing(load, format):
    saved = "\ufeff" + SAMPLES[format].rstrip("\n").replace("\n", "\r\n")
    assert gist(load(saved, format)) == gist(load(SAMPLES[format], format))


@pytest.mark.parametrize("format", FILE_FORMATS)
def test_another_encoding_is_refused_by_line_and_read_when_named(load, format):
    content = SAMPLES[format].replace("α", "é")
    with pytest.raises(DataError, match=r"input, line \d"):
        load(content.encode("cp1252"), format)
    assert gist(load(content.encode("cp1252"), format, encoding="cp1252")) == gist(load(content, format))


@pytest.mark.parametrize("format", [*FILE_FORMATS, "msgpack", "tar"])
def test_empty_input_has_no_documents(load, format):
    assert load(b"", format) == []


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, bz2.compress, lambda data: bz2.compress(data, 1)])
def test_compressed_input_is_read_and_refused_when_cut(tmp_path, pack):
    path, packed = tmp_path / "x.pubtator", pack(SAMPLES["pubtator"].encode())
    path.write_bytes(packed)
    assert [document.id for document in formats.read(path)] == ["7"]
    path.write_bytes(packed[:-6])
    with pytest.raises(DataError, match="cut or damaged"):
        list(formats.read(path))


@pytest.mark.parametrize("actual", [*MARKED_UP, "csv", "tsv"])
@pytest.mark.parametrize("claimed", [name for name in FILE_FORMATS if name != "ptb"] + ["msgpack"])
def test_a_mismatch_names_the_option(load, actual, claimed):
    if actual == claimed or {actual, claimed} == {"csv", "tsv"}:
        assert load(SAMPLES[actual], claimed)
        return
    with pytest.raises(DataError, match="--from"):
        load(SAMPLES[actual], claimed)


@pytest.mark.parametrize("format", FILE_FORMATS)
@settings(max_examples=40)
@given(data=st.data())
def test_damage_gives_documents_or_a_data_error(load, dump, format, data):
    whole = dump([article()], format) if format in STAND_OFF else SAMPLES[format].encode()
    at = data.draw(st.integers(0, len(whole)))
    patch = data.draw(st.sampled_from([b"", b"9", b"-", b"\n", b"\t", b'"', b"<", b"[", b"null", b"\xff"]))
    try:
        documents = load(whole[:at] + patch + whole[at + data.draw(st.integers(0, 9)) :], format)
        mentions = [(d, m) for d in documents for m in [*d.given, *d.found]]  # a stream's layers are read only now
    except DataError as error:
        assert str(error).startswith("input")
    else:
        assert all(d.text[m.start : m.end] == m.text for d, m in mentions)


@pytest.mark.parametrize("format", ["conll", "msgpack", "bioc-xml", "bioc-json"])
def test_output_that_is_cut_anywhere_is_refused(load, dump, format):
    whole = dump([article()], format).rstrip(b"\n")
    for size in range(14, len(whole), 3):
        with pytest.raises(DataError):
            load(whole[:size], format)


@pytest.mark.parametrize("format", formats.WRITABLE)
def test_batches_do_not_show_in_the_output(load, dump, format):
    documents = [article(), article()][: 1 if format == "brat" else 2]
    for document in documents:
        document.trees = [Parse("(TOP (NN TNF-α))", [(0, 5)])]
    writer = formats.writer(format)
    pieces = writer.header() + b"".join(writer.render([document]) for document in documents) + writer.footer()
    if format == "msgpack":
        assert dump(load(pieces, format), "conll") == dump(documents, "conll")
    else:
        assert pieces == dump(documents, format)


@pytest.mark.parametrize("format", [name for name in formats.WRITABLE if name in formats.READABLE and name != "brat"])
def test_no_documents_can_be_written(load, dump, format):
    assert format in formats.TABLES or load(dump([], format), format) == []


@pytest.mark.parametrize("format", ["jsonl", "tsv", "pubtator", "bioc-xml", "bioc-json", "brat", "html", "conll"])
def test_gene_ids_are_shown(dump, format):
    written = dump([article()], format).decode()
    assert ("NCBIGene:7124" in written) == (format not in ("pubtator", "bioc-xml", "bioc-json"))
    assert "7124" in written


@pytest.mark.parametrize("format", [name for name in FILE_FORMATS if name not in ("pubmed", "jats", "bioc-xml")])
def test_a_stray_nul_is_a_space_and_many_are_refused(load, format):
    content = SAMPLES[format]
    assert gist(load(content.replace("p53", "p53\0"), format)) == gist(load(content.replace("p53", "p53 "), format))
    for binary in (content.replace("p53", "p53\0\0\0"), content.replace("α", "a").encode("utf-16-le")):
        with pytest.raises(DataError, match="binary"):
            load(binary, format)


@pytest.mark.parametrize("format", [name for name in formats.WRITABLE if name not in ("msgpack", "parquet")])
def test_no_control_character_reaches_the_terminal(dump, monkeypatch, format):
    monkeypatch.setenv("NO_COLOR", "1")
    text = "p53\x1b[2J\x9b2J\a"
    document = Document(text, text, trees=[Parse(f"(TOP ({text} {text}))", [(0, len(text))])])
    document.layers[FOUND] = Layer([Mention(0, len(text), text, text, 0.5, (text,), text)])
    written = dump([document], format).decode()
    assert "p53" in written and not re.search("[\x1b\x9b\a]", written)


@pytest.mark.parametrize("format", ["conllu", "tokens", "ptb", "pubtator", "bc2gm", "jsonl"])
def test_the_mark_of_a_failed_run_is_refused(load, format):
    with pytest.raises(DataError, match="failed here; run it again"):
        load(SAMPLES[format].encode() + formats.writer(format).cut_mark, format)


@pytest.mark.parametrize("format", [None, "pubmed", "jats", "bioc-xml", "bioc-json", "pubtator"])
@pytest.mark.parametrize(
    "reply",
    [
        "<?xml version='1.0'?><eFetchResult>\n<ERROR>No such id</ERROR></eFetchResult>",
        "<errorBean><errCode>404</errCode><errMsg>No such id</errMsg></errorBean>",
        "[Error] : No such id <BR><HR>",
        '{"detail": "No such id"}',
        '{"error":"No such id","count":"4"}',
    ],
)
def test_the_reply_to_a_failed_request_is_quoted(load, reply, format):
    with pytest.raises(DataError, match=r"request that failed \('No such id'\)"):
        load(reply, format, "reply.xml")


@pytest.mark.parametrize("format", STAND_OFF)
class TestRoundTrip:
    def test_annotations_and_predictions_stay_apart(self, through, format):
        [back] = through([article()], format)
        assert (back.id, back.text) == ("7", article().text)
        assert (spans(back.given), spans(back.found)) == (spans(article().given), spans(article().found))
        if format != "pubtator":
            assert [(m.score, m.symbol) for m in back.found] == [(m.score, m.symbol) for m in article().found]
            assert [(s.start, s.end, s.name, s.meta["label"]) for s in back.sections[1:]] == [
                (17, 41, "abstract", "AIM")
            ]

    def test_gold_does_not_pass_for_predictions(self, through, format):
        document = article()
        document.layers[FOUND] = Layer()
        [back] = through([document], format)
        assert is_tagged(back) and back.mentions == [] and len(back.given) == 1
        del document.layers[FOUND]
        [back] = through([document], format)
        assert not is_tagged(back) and len(back.given) == 1

    def test_tagging_again_replaces_the_predictions(self, through, dump, format):
        [back] = through([article()], format)
        back.set_layer(FOUND, Layer([back.mention(17, 21, score=0.5)]))
        [back] = through([back], format)
        assert [m.text for m in back.found] == ["MDM2"] and [m.text for m in back.given] == ["p53"]

    def test_deletions_are_passed_on(self, through, format):
        back = through([article(), Document("8", "", meta={"deleted": True})], format)
        assert [(document.id, is_deletion(document)) for document in back] == [("7", False), ("8", True)]

    @settings(max_examples=40)
    @given(data=st.data())
    def test_offsets_survive_any_text(self, through, format, data):
        text = data.draw(st.text("ab|<&\"' \t\n\r\f\0α𝛽\u200b\u2028\ufeff", min_size=1, max_size=25))
        document = Document("7", text)
        places = [at for at, character in enumerate(text) if character.isalpha()]
        for name in (GIVEN, FOUND):
            pairs = data.draw(st.lists(st.tuples(*[st.sampled_from(places)] * 2), max_size=3)) if places else []
            document.layers[name] = Layer([document.mention(min(pair), max(pair) + 1, score=0.5) for pair in pairs])
        [back] = through([document], format)
        assert (spans(back.given), spans(back.found)) == (spans(document.given), spans(document.found))
        assert all(
            new == old or (new == " " and not old.isprintable()) for new, old in zip(back.text, text, strict=True)
        )
