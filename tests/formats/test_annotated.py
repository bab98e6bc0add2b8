"""PubTator, BioC, brat and jsonl: what came in goes out, and the `bioc` package reads it."""

import json

import bioc
import pytest
from bioc import biocjson, biocxml, brat, pubtator

from genepipe import formats
from genepipe.core import FOUND, Document, Layer, Mention, Parse
from genepipe.errors import DataError
from genepipe.formats import jsonl
from genepipe.formats.brat import FolderWriter

PUBTATOR = (
    "7|t|TNF-α binds p53.\n"
    "7|a|IL-6/8 and V600E in mice.\n"
    "7\t0\t5\tTNF-α\tGene\t7124(Tax:9606)\n"
    "7\t12\t15\tp53\tFamilyName\n"
    "7\t17\t23\tIL-6/8\tGene\t3569|3576\tIL-6|IL-8\n"
    "7\t28\t33\tV600E\tVariant\tp|SUB|V|600|E\n"
    "7\t37\t41\tmice\tSpecies\t10090\n"
    "7\tBind\t7124\t3569\tNovel\n\n"
    "8|t|No genes.\n8|a|\n\n"
)


def with_prediction(document):
    document.set_layer(FOUND, Layer([Mention(12, 15, "p53", "gene", 0.5, ("NCBIGene:7157",), "TP53")]))
    return document


def test_pubtator_ids(load):
    assert [mention.ids for mention in load(PUBTATOR, "pubtator")[0].given] == [
        ("NCBIGene:7124",),
        (),
        ("NCBIGene:3569", "NCBIGene:3576"),
        ("p|SUB|V|600|E",),
        ("NCBITaxon:10090",),
    ]


@pytest.mark.parametrize("format", ["pubtator", "jsonl", "bioc-xml", "bioc-json", "conll", "msgpack"])
def test_pubtator_goes_out_as_it_came(load, dump, through, format):
    assert dump(through(load(PUBTATOR, "pubtator"), format), "pubtator").decode() == PUBTATOR


def test_real_pubtator_goes_out_as_it_came(shared, dump):
    for path in (shared / "corpora/abstracts").iterdir():
        assert dump(list(formats.read(path)), "pubtator") == path.read_bytes()


def test_plain_predictions_have_six_columns(dump):
    written = dump([with_prediction(Document("a|b", "TNF-α binds p53.\r\nIt\tdoes."))], "pubtator").decode()
    assert written == "a_b|t|TNF-α binds p53. \na_b|a|It does.\na_b\t12\t15\tp53\tGene\t7157\n\n"
    [other] = pubtator.loads(written)
    assert [(a.start, a.end, a.id) for a in other.annotations] == [(12, 15, "7157")]


def test_tagging_plain_pubtator_output_again_repeats_no_line(load, dump):
    once = dump([with_prediction(Document("7", "TNF-α binds p53."))], "pubtator")
    twice = dump([with_prediction(*load(once, "pubtator"))], "pubtator")
    assert twice.count(b"\tp53\t") == 1
    assert dump([with_prediction(*load(twice, "pubtator"))], "pubtator") == twice


def test_predictions_on_an_abstract_without_gold_are_not_gold(load, through):
    document = load(PUBTATOR.replace("No genes.", "TNF-α binds p53."), "pubtator")[1]
    [back] = through([with_prediction(document)], "pubtator")
    assert (back.given, len(back.found)) == ([], 1)


def test_an_annotation_a_little_off_is_placed_and_written_as_it_came(load, dump):
    content = PUBTATOR.replace("12\t15", "13\t16")
    documents = load(content, "pubtator")
    assert (documents[0].given[1].start, documents[0].given[1].text) == (12, "p53")
    assert dump(documents, "pubtator").decode() == content


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tp53\t", "\tMDM2\t", "line 4: .*'MDM2'.*--drop-annotations"),
        ("12\t15", "120\t150", "line 4: .*outside"),
        ("7\t12", "9\t12", "line 4: an annotation of 9"),
        ("\tp53\tFamilyName", "\tp5", "line 4: .*cut"),
        ("7|a|", "9|a|", "line 2: the abstract of 9"),
    ],
)
def test_bad_pubtator(load, old, new, message):
    with pytest.raises(DataError, match=message):
        load(PUBTATOR.replace(old, new), "pubtator")


@pytest.mark.parametrize("quote", ["TNF-a", "TNF-?", "TNF-alpha", "tnf α"])
def test_an_annotation_may_quote_in_ascii(load, dump, quote):
    content = PUBTATOR.replace("\tTNF-α", f"\t{quote}")
    documents = load(content, "pubtator")
    assert documents[0].given[0].text == "TNF-α" and dump(documents, "pubtator").decode() == content
    original = dump(load(PUBTATOR, "pubtator"), "bioc-json").decode().replace('"TNF-α"', f'"{quote}"')
    assert load(original, "bioc-json")[0].given[0].text == "TNF-α"
    with pytest.raises(DataError, match="quotes"):
        load(PUBTATOR.replace("\tTNF-α", "\tTGF-b"), "pubtator")


@pytest.mark.parametrize("greek", [2, 4, 30])
def test_pubtator_offsets_may_count_bytes(load, through, greek):
    lines = [f"7\t{at}\t{at + 3}\tp53\tGene\t7157\n" for at in (2 * greek + 1, 2 * greek + 5)]
    [document] = load(f"7|t|{'α' * greek} p53 p53\n7|a|\n{''.join(lines)}", "pubtator")
    assert [mention.start for mention in document.given] == [greek + 1, greek + 5]
    document.set_layer(FOUND, Layer([document.mention(greek + 1, greek + 4)]))
    [back] = through([document], "pubtator")
    assert [mention.start for mention in (*back.given, *back.found)] == [greek + 1, greek + 5, greek + 1]


def test_annotations_can_be_dropped_even_if_wrong(load, dump):
    documents = load(PUBTATOR.replace("12\t15", "120\t150"), "pubtator", annotations=False)
    assert b"\t" not in dump(documents, "pubtator")


def collection(size=len, gap=1):
    """A BioC collection whose offsets count as `size` does."""

    def annotation(name, text, *places):
        locations = [{"offset": offset, "length": length} for offset, length in places]
        return {
            "id": name,
            "infons": {"type": "Gene", "NCBI Gene": "1", "by": "x"},
            "text": text,
            "locations": locations,
        }

    def holder(offset, text, annotations=(), **fields):
        return {"offset": offset, "infons": {}, "text": text, "annotations": [*annotations], "relations": [], **fields}

    title, abstract = "αβγ binds p53", "κ and IL 6"
    at = size(title) + gap
    end = at + size(abstract) + gap
    relation = {"id": "R", "infons": {"type": "bind"}, "nodes": [{"refid": "A", "role": "x"}]}
    places = [(at, size("κ")), (at + size("κ and IL "), 1)]
    passages = [
        holder(0, title, [annotation("A", "p53", (size("αβγ binds "), 3))], infons={"type": "title"}, sentences=[]),
        holder(at, abstract, [annotation("B", "κ 6", *places)], relations=[relation], sentences=[]),
        holder(
            end, "", sentences=[holder(end, "One."), holder(end + 5, "TNF.", [annotation("C", "TNF", (end + 5, 3))])]
        ),
    ]
    document = {"id": "7", "infons": {"year": "2020"}, "passages": passages, "annotations": [], "relations": [relation]}
    return {"source": "S", "date": "2020", "key": "k", "infons": {"a": "b"}, "documents": [document]}


@pytest.mark.parametrize("size", [len, lambda text: len(text.encode())])
@pytest.mark.parametrize("gap", [0, 1, 7])
@pytest.mark.parametrize("format", ["bioc-json", "bioc-xml", "jsonl", "conll"])
def test_bioc_goes_out_as_it_came(load, dump, through, size, gap, format):
    original = collection(size, gap)
    documents = through(load(json.dumps(original, indent=1, sort_keys=True), "bioc-json"), format)
    assert [(m.text, m.ids) for m in documents[0].given] == [
        (text, ("NCBIGene:1",)) for text in ("p53", "κ and IL 6", "TNF")
    ]
    assert json.loads(dump(documents, "bioc-json")) == original


@pytest.mark.parametrize(("format", "library"), [("bioc-xml", biocxml), ("bioc-json", biocjson)])
def test_another_reader_finds_bioc_valid(load, dump, format, library):
    documents = load(PUBTATOR, "pubtator")
    other = library.loads(dump([with_prediction(documents[0]), documents[1]], format).decode())
    title, abstract = other.documents[0].passages
    for passage in (title, abstract):
        for annotation in passage.annotations:
            at = annotation.total_span.offset - passage.offset
            assert passage.text[at : at + annotation.total_span.length] == annotation.text
    assert (abstract.offset, len(abstract.annotations)) == (17, 3)
    expected = {"type": "Gene", "identifier": "7157", "symbol": "TP53", "score": "0.5", "annotator": "genepipe"}
    assert title.annotations[-1].infons == expected
    assert other.documents[0].relations[0].infons["entity1"] == "7124"
    bioc.validate(other)


@pytest.mark.parametrize("shape", ["[{}]", '{{"PubTator3": [{1}]}}', "{1}\n"])
def test_the_shapes_of_ncbi_json(load, shape):
    content = shape.replace("[{}]", "[{0}]").format(json.dumps(collection()), json.dumps(collection()["documents"][0]))
    assert [len(document.given) for document in load(content, "bioc-json")] == [3]


@pytest.mark.parametrize("format", ["bioc-json", "bioc-xml", "jsonl"])
@pytest.mark.parametrize("roles", [("Gene|7", "Gene|9"), ({"identifier": "7"}, {"identifier": "9"})])
@pytest.mark.parametrize(("fields", "infons"), [({"pmcid": "PMC5"}, {}), ({}, {"article-id_pmc": "5"})])
def test_a_full_text_from_ncbi_has_its_pmcid_and_relations(load, dump, through, format, roles, fields, infons):
    relation = {"id": "R1", "infons": {"type": "Bind", "role1": roles[0], "role2": roles[1]}, "nodes": []}
    node = {"id": "5", "passages": [{"offset": 0, "infons": infons, "text": "p53"}], "relations": [relation], **fields}
    documents = through(load(json.dumps({"PubTator3": [node]}), "bioc-json"), format)
    assert dump(documents, "pubtator") == b"PMC5|t|p53\nPMC5|a|\nPMC5\tBind\t7\t9\n\n"


def test_json_longer_than_the_buffer_and_a_fault_in_it(load):
    content = json.dumps({"documents": collection()["documents"] * 150, "year": 12345}, indent=1)
    assert len(load(content, "bioc-json")) == len(load(content.replace("\n", ""), "bioc-json")) == 150
    with pytest.raises(DataError, match=f"line {content.count(chr(10))}: cut or malformed"):
        load(content.replace("12345", "?"), "bioc-json")


ANN = (
    "T3\tGene 0 5\tTNF-α\n"
    "T1\tGene 17 19;25 26\tIL 8\n"
    "N1\tReference T3 NCBIGene:7124\tTNF\n"
    "R1\tBind Arg1:T3 Arg2:T1\n"
    "#1\tAnnotatorNotes T3\tsure\n"
)


def brat_folder(folder, listing=ANN, newline="\n"):
    (folder / "a.txt").write_bytes("TNF-α binds p53.\nIL-6 or 8.\n".replace("\n", newline).encode())
    (folder / "a.ann").write_bytes(listing.replace("\n", newline).encode())
    (folder / "annotation.conf").write_text("[entities]\n")
    return folder


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("format", ["brat", "jsonl", "bioc-xml"])
def test_brat_goes_out_as_it_came(tmp_path, dump, through, newline, format):
    [document] = through(list(formats.read(brat_folder(tmp_path, newline=newline))), format)
    assert (document.id, document.given[0].ids, document.given[0].symbol) == ("a", ("NCBIGene:7124",), "TNF")
    assert dump([document], "brat").decode() == ANN


def test_another_reader_finds_brat_valid(tmp_path, dump):
    [document] = formats.read(brat_folder(tmp_path, ANN.replace("N1\tReference T3 NCBIGene:7124\tTNF\n", "")))
    document.set_layer(FOUND, Layer([document.mention(12, 19, score=0.5)]))
    other = brat.loads(document.text, dump([document], "brat").decode())
    assert [(entity.id, entity.text) for entity in other.entities] == [
        ("T3", "TNF-α"),
        ("T1", "IL 8"),
        ("T2", "p53. IL"),
    ]
    assert [note.id for note in other.notes] == ["#1", "#2"]


def test_spaces_at_the_end_of_a_line_do_not_widen_an_annotation(tmp_path):
    [document] = formats.read(brat_folder(tmp_path, ANN.replace("\n", " \n")))
    assert document.given[0].text == "TNF-α"


def test_a_prediction_that_a_curator_has_used_is_kept(tmp_path):
    [document] = formats.read(brat_folder(tmp_path, ANN + "#2\tAnnotatorNotes T1\tgenepipe 0.5\n"))
    assert (len(document.given), len(document.found)) == (2, 1)


def test_brat_names_stay_inside_the_folder_and_apart(tmp_path):
    names = ["../x", "a/b", "a_b", "A_B", "a_b", "", ".hidden", "README"]
    FolderWriter(tmp_path).render([Document(name, "p53") for name in names])
    assert sorted(document.id for document in formats.read(tmp_path)) == sorted(names)


@pytest.mark.parametrize(
    ("listing", "message"),
    [("T1\tGene 0 3\tMDM2\n", "a.ann, line 1: .*MDM2"), (ANN + "T9 Gene\n", "line 6"), (ANN * 2, "line 6: .*twice")],
)
def test_bad_brat(tmp_path, listing, message):
    with pytest.raises(DataError, match=message):
        list(formats.read(brat_folder(tmp_path, listing)))


def test_the_fixed_fields_of_a_record():
    document = Document("7", "TNF-α binds")
    document.layers[FOUND] = Layer([Mention(0, 5, "TNF-α", "gene", 0.99, ("NCBIGene:7124",))])
    mention = {"start": 0, "end": 5, "text": "TNF-α", "type": "gene", "score": 0.99, "ids": ["NCBIGene:7124"]}
    assert jsonl.plain(jsonl.record_of(document)) == {"id": "7", "text": "TNF-α binds", "mentions": [mention]}


def test_a_record_keeps_trees_and_foreign_fields(load, through):
    [document] = load('{"id": 7, "text": "p53", "year": 2020, "tokens": ["p53"]}', "jsonl")
    document.trees = [Parse("(TOP (NN p53))", [(0, 3)], True)]
    [back] = through([document], "jsonl")
    assert (back.id, back.meta, back.trees) == ("7", {"year": 2020, "tokens": ["p53"]}, document.trees)


@pytest.mark.parametrize(
    "record",
    [
        '{"id": "1"}',
        '{"text": 5}',
        '{"text": "\\ud800"}',
        '{"text": "ab", "mentions": [{"start": 0}]}',
        '{"text": "ab", "mentions": [{"start": 0, "end": 3}]}',
        '{"text": "ab", "mentions": [{"start": 0, "end": 1, "text": "b"}]}',
        '{"text": "ab',
        "[" * 5000,
    ],
)
def test_a_bad_record_is_refused_by_line(load, record):
    with pytest.raises(DataError, match="input, line 3: "):
        load('{"text": ""}\n\n' + record, "jsonl")
