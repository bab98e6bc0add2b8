import json
import re
from pathlib import Path

import pytest
from support import failure, output

from genepipe import formats
from genepipe.core import FOUND, Layer
from genepipe.filters.cli import main

SENTENCES = "s1 The  human p53 gene binds MDM2 .\ns2 No names here .\ns3 -x and IL-2 too\n"
PUBTATOR = (
    "1|t|TNF and kinases\n1|a|They cause sepsis.\n"
    "1\t0\t3\tTNF\tGene\t7124\n1\t8\t15\tkinases\tFamilyName\n1\t27\t33\tsepsis\tDisease\tD018805\n\n"
    "2|t|Nothing\n2|a|Here lies IL-2.\n2\t18\t22\tIL-2\tGene\t3558,16183\n\n"
)
CONLL = "-DOCSTART- O\n\nIL-2 B-gene\ngene I-gene\nbinds O\n\nanti-p53 B-gene\n. O\n\n-DOCSTART- O\n\nMDM2 B-gene\n"


@pytest.fixture(autouse=True)
def _corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("test.in").write_text(SENTENCES)
    Path("GENE.eval").write_text("s1|3 14|human p53 gene\ns1|20 23|MDM2\ns3|5 8|IL-2\n")
    Path("ALTGENE.eval").write_text("s1|8 10|p53\n")
    Path("gold.pubtator").write_text(PUBTATOR)
    Path("gold.conll").write_text(CONLL)


@pytest.fixture
def evaluate(capfd):
    """The JSON that the command prints, or its one line if it fails."""

    def run(*arguments, status=0):
        assert main(["evaluate", "--json", *map(str, arguments)]) == status, capfd.readouterr().err
        printed, message = capfd.readouterr()
        assert status == 0 or message.count("\n") == 1
        return message if status else json.loads(printed)

    return run


def counts(summary):
    return summary["tp"], summary["fp"], summary["fn"]


def tagged(name, source, target, pattern):
    """What a tagger that finds `pattern` would write, in a file whose name tells nothing."""
    documents = list(formats.read(name, source))
    for document in documents:
        mentions = [document.mention(*match.span(), score=0.75) for match in re.finditer(pattern, document.text)]
        for mention in mentions:
            mention.ids = {"TNF": ("NCBIGene:7124",), "IL-2": ("NCBIGene:1",)}.get(mention.text, ())
        document.set_layer(FOUND, Layer(mentions))
    path = Path(f"predicted-as-{target}")
    path.write_bytes(formats.writer(target).dumps(documents))
    return path


@pytest.mark.parametrize("target", ["tsv", "bc2gm", "jsonl", "conll", "msgpack", "pubtator", "bioc-xml", "bioc-json"])
def test_bc2gm_gives_the_same_counts_in_every_format(evaluate, target):
    predicted = tagged("test.in", "bc2gm", target, "p53|names|IL-2|-x")
    summary = evaluate("--scheme", "bc2gm", "--gold", "GENE.eval", "--alt", "ALTGENE.eval", predicted)
    assert (counts(summary), counts(summary["exact"])) == ((2, 2, 1), (1, 3, 2))
    assert (summary["precision"], summary["documents"]) == (50, 3)


@pytest.mark.parametrize("target", ["tsv", "jsonl", "conll", "msgpack", "pubtator", "bioc-xml", "bioc-json"])
def test_spans_gives_the_same_counts_in_every_format(evaluate, target):
    predicted = tagged("gold.pubtator", "pubtator", target, "TNF|IL-2|Nothing")
    summary = evaluate("--gold", "gold.pubtator", predicted)
    assert counts(summary) == (2, 1, 1)
    assert summary["ids"]["by_mention"]["accuracy"] == 50
    assert counts(summary["ids"]["by_document"]) == (1, 1, 2)
    if target != "pubtator":  # which has no confidences
        assert summary["ece"] == pytest.approx(0.75 - 2 / 3)
    if target != "tsv":  # the others carry the gold along
        assert evaluate(predicted) == summary


def test_a_folder_of_brat_files_can_be_either_side(evaluate):
    for folder, lines in (("gold", "T1\tGene 0 3\tTNF\nT2\tGene 8 11\tp53\n"), ("system", "T1\tGene 0 3\tTNF\n")):
        Path(folder).mkdir()
        for name, annotations in (("a", ""), ("b", lines)):
            Path(folder, f"{name}.txt").write_text("TNF and p53")
            Path(folder, f"{name}.ann").write_text(annotations)
    assert counts(evaluate("--gold", "gold", "system")) == (1, 0, 1)


def test_a_tsv_needs_the_sentences_for_bc2gm(evaluate):
    predicted = tagged("test.in", "bc2gm", "tsv", "MDM2")
    Path("test.in").rename("sentences.txt")
    assert "--text" in evaluate("--gold", "GENE.eval", predicted, status=1)
    assert counts(evaluate("--gold", "GENE.eval", "--text", "sentences.txt", predicted)) == (1, 0, 2)
    Path("test.in").write_text(SENTENCES.replace("The  human", "The human"))
    assert "same text" in evaluate("--gold", "GENE.eval", predicted, status=1)


def test_a_mention_in_a_sentence_without_gold_is_a_false_positive(evaluate):
    assert counts(evaluate("--gold", "GENE.eval", tagged("test.in", "bc2gm", "bc2gm", "names"))) == (0, 1, 3)


def test_ids_choose_the_documents(evaluate):
    predicted = tagged("test.in", "bc2gm", "bc2gm", "p53|names|IL-2")
    Path("ids").write_bytes(b"\xef\xbb\xbfs2 \r\n\r\ns3\r\n")
    assert counts(evaluate("--gold", "GENE.eval", "--ids", "ids", predicted)) == (1, 1, 0)
    Path("ids").write_text("other\n")
    assert "--ids" in evaluate("--gold", "GENE.eval", "--ids", "ids", predicted, status=1)


def test_two_columns_of_labels_are_read_as_conlleval_reads_them(evaluate):
    Path("pairs").write_text("a B-x I-x\nb I-x I-x\nc B-x E-y\nd O B-y\n\ne S-y I-y\n")
    summary = evaluate("--scheme", "conll", "pairs")
    assert {name: counts(row) for name, row in summary["types"].items()} == {"x": (1, 0, 1), "y": (1, 2, 0)}
    Path("pairs").write_text("a B-x B-x\nb O what\n")
    assert "line 2" in evaluate("pairs", status=1)
    assert "--gold" in evaluate("gold.conll", status=1)


def test_conll_counts_whole_words_and_spans_counts_characters(evaluate):
    predicted = tagged("gold.conll", "conll", "tsv", "p53|MDM2")
    assert counts(evaluate("--gold", "gold.conll", predicted)) == (2, 0, 1)
    assert counts(evaluate("--gold", "gold.conll", "--scheme", "spans", predicted)) == (1, 1, 2)


def test_predictions_may_lack_the_gold_s_document_markers(evaluate):
    Path("plain").write_text(CONLL.replace("-DOCSTART- O\n", "").replace("gene I-gene", "gene O"))
    assert counts(evaluate("--gold", "gold.conll", "plain")) == (2, 1, 1)


def test_files_that_do_not_belong_together_get_no_score(evaluate):
    of_sentences = tagged("test.in", "bc2gm", "jsonl", "p53")
    assert "share no document id" in evaluate("--gold", "gold.pubtator", of_sentences, status=1)
    of_abstracts = tagged("gold.pubtator", "pubtator", "bc2gm", "TNF")
    assert "share no document id" in evaluate("--gold", "GENE.eval", of_abstracts, status=1)
    of_abstracts = tagged("gold.pubtator", "pubtator", "msgpack", "TNF")
    assert "share no document id" in evaluate("--gold", "GENE.eval", of_abstracts, status=1)
    assert "same corpus" in evaluate("--gold", "gold.conll", of_abstracts, status=1)
    Path("half.pubtator").write_text(PUBTATOR.split("\n\n")[0])
    assert "document 2 is predicted but has no gold" in evaluate("--gold", "half.pubtator", of_abstracts, status=1)


def test_documents_without_predictions_count_as_missed_and_are_named(evaluate):
    predicted = tagged("gold.pubtator", "pubtator", "jsonl", "TNF|kinases")
    predicted.write_text(predicted.read_text().splitlines()[0])
    summary = evaluate("--gold", "gold.pubtator", predicted)
    assert counts(summary) == (2, 0, 1) and "lack 1 of the gold's documents" in summary["notes"][0]


@pytest.mark.parametrize("target", ["conll", "msgpack", "jsonl", "tsv"])
def test_cut_predictions_are_an_error(evaluate, target):
    predicted = tagged("test.in", "bc2gm", target, "p53|IL-2")
    predicted.write_bytes(predicted.read_bytes()[:-20])
    assert str(predicted) in evaluate("--gold", "GENE.eval", predicted, status=1)


def test_a_tsv_that_was_saved_again_joined_or_left_by_a_failed_run(evaluate):
    predicted = tagged("test.in", "bc2gm", "tsv", "MDM2|-x")
    header, *rows = predicted.read_text().splitlines()
    lines = [header, rows[0], "", header, rows[1], "s2\t\t\t\tdeleted\t\t\t"]
    predicted.write_text("".join(re.sub("[^\t]+", r'"\g<0>"', line) + "\r\n" for line in lines))
    assert counts(evaluate("--gold", "GENE.eval", predicted)) == (1, 1, 2)
    predicted.write_bytes(predicted.read_bytes() + formats.writer("tsv").cut_mark)
    assert "failed here" in evaluate("--gold", "GENE.eval", predicted, status=1)


def test_text_that_was_never_tagged_is_an_error(evaluate):
    Path("stream").write_bytes(formats.writer("conll").dumps(list(formats.read("test.in", "bc2gm"))))
    assert "tag it first" in evaluate("--gold", "GENE.eval", "stream", status=1)
    assert "--gold" in evaluate("stream", status=2)


def test_empty_input_is_no_error(evaluate):
    Path("empty").touch()
    assert counts(evaluate("--gold", "GENE.eval", "empty")) == (0, 0, 3)
    assert evaluate("empty")["f1"] == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["--scheme", "bc2gm"],
        ["--gold", "gold.conll", "--alt", "ALTGENE.eval"],
        ["--gold", "GENE.eval", "--type", "gene"],
        ["--gold", "GENE.eval", "--max-length", "40"],
        ["--gold", "GENE.eval", "--min-f1", "0.9"],
        ["--gold", "GENE.eval", "GENE.eval"],
    ],
)
def test_options_that_would_be_ignored_are_refused(evaluate, arguments):
    assert "--" in evaluate(*arguments, "GENE.eval", status=2)


def test_two_systems_are_compared(evaluate):
    baseline = tagged("gold.pubtator", "pubtator", "tsv", "TNF")
    system = tagged("gold.pubtator", "pubtator", "jsonl", "TNF|kinases|IL-2")
    test = evaluate("--gold", "gold.pubtator", "--compare", baseline, system)["comparison"]
    assert (test["difference"], test["baseline"]["f1"]) == (50, 50)
    assert test["interval"] == pytest.approx([100 / 3, 100])
    assert "different gold" in evaluate("--gold", "gold.pubtator", "--compare", "gold.pubtator", system, status=1)


def test_parseval_with_a_cut_off(evaluate):
    short = "(TOP (S (NP (NN TNF)) (VP (VBZ acts))))\n"
    Path("gold.ptb").write_text(short + "(TOP (S (NP (DT The) (NN gene)) (VP (VBZ acts))))\n")
    Path("parsed").write_text(short + "(TOP (S (DT The) (VP (VB gene) (VBZ acts))))\n")
    summary = evaluate("--gold", "gold.ptb", "parsed")
    assert (counts(summary), summary["exact_match"], summary["tagging_accuracy"]) == ((4, 1, 2), 50, 80)
    assert counts(evaluate("--scheme", "parseval", "--gold", "gold.ptb", "--max-length", 2, "parsed")) == (3, 0, 0)


def test_the_table_and_the_errors_from_a_pipe():
    predicted = tagged("test.in", "bc2gm", "tsv", "p53|MDM|-x").read_bytes()
    report = output("evaluate", "--gold", "GENE.eval", "--alt", "ALTGENE.eval", "--errors", stdin=predicted).decode()
    assert re.search(r"official +33.33 +33.33 +33.33 +1 +2 +2\nexact +0.00", report)
    assert "boundary\ts1\tMDM2\t26\t30\tgene\tMDM\t26\t29\tgene\tThe  human p53 gene binds MDM2 .\n" in report
    assert "spurious\ts3\t\t\t\t\t'-x\t0\t2\tgene\t'-x and IL-2 too\n" in report
    assert "below" in failure("evaluate", "--gold", "GENE.eval", "--min-f1", 50, stdin=predicted, status=3)


def test_the_counts_of_alt_eval(evaluate, shared):
    corpus = shared / "corpora/bc2gm"
    gold = ["--gold", corpus / "train/GENE.eval", "--alt", corpus / "train/ALTGENE.eval", "--ids", corpus / "devel.ids"]
    official = re.findall(r"[TF][PN]: (\d+)", (shared / "oracles/bc2gm-devel.alt_eval.txt").read_text())
    assert counts(evaluate(*gold, shared / "oracles/bc2gm-devel.predicted.eval")) == tuple(map(int, official))


def test_the_counts_of_conlleval(evaluate, shared):
    summary = evaluate("--scheme", "conll", shared / "oracles/jnlpba.gold-and-predicted.conll")
    rows = re.findall(r"(\S+): +(\d+) +(\d+) +(\d+) precision", (shared / "oracles/jnlpba.conlleval.txt").read_text())
    official = {name: (int(tp), int(found) - int(tp), int(gold) - int(tp)) for name, tp, gold, found in rows}
    assert len(official) == 5 and {name: counts(row) for name, row in summary["types"].items()} == official


def test_the_counts_of_evalb(evaluate, shared):
    summary = evaluate("--gold", shared / "corpora/genia/dev.ptb", shared / "oracles/genia-dev.predicted.ptb")
    official = (shared / "oracles/genia-dev.evalb.txt").read_text()
    matched, gold, found = map(int, official.split("=== Summary")[0].splitlines()[-1].split()[2:5])
    assert counts(summary) == (matched, found - matched, gold - matched)
    assert [f"{table['f1']:.2f}" for table in (summary, summary["short"])] == re.findall(
        r"FMeasure += +(\S+)", official
    )
