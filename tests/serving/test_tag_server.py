import gc
import json
import subprocess
import sys

import pytest
from serving.harness import PATIENCE, TEXTS
from support import failure, output

from genepipe import formats
from genepipe.filters.cli import main

# Each has sections, sentences or tokens that the tokenizer would not have found.
WORDS = [["The", "IL-2", "receptor"], ["alpha", "chain", "binds", "anti-p53/MDM2", "."]]
INPUTS = {
    "text": "\r\n".join(TEXTS),
    "lines": "\n".join(TEXTS),
    "tokens": "\n".join(map(" ".join, WORDS)),
    "conll": "\n".join("".join(f"{w}\tNN\t{'B-gene' if '-' in w else 'O'}\n" for w in words) for words in WORDS),
    "ptb": "\n".join("(S " + " ".join(f"(NN {word})" for word in words) + ")" for words in WORDS),
    "bc2gm": f"P01 {TEXTS[0]}\nP02 {TEXTS[1]}\n",
    "csv": "id,title,abstract\n4,The IL-2 receptor,alpha chain binds p53\n",
    "pubtator": "4|t|The IL-2 receptor\n4|a|alpha chain binds p53\n4\t4\t8\tIL-2\tGene\t3558\n",
    "pubmed": "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>4</PMID><Article><ArticleTitle>The IL-2 receptor"
    "</ArticleTitle><Abstract><AbstractText>alpha chain binds p53</AbstractText></Abstract></Article></MedlineCitation>"
    "</PubmedArticle><DeleteCitation><PMID>5</PMID></DeleteCitation></PubmedArticleSet>",
    "jsonl": json.dumps({"text": "The IL-2 receptor binds p53", "sentences": [[0, 8], [9, 27]], "big": 10**30}),
}


@pytest.fixture
def both(server, tmp_path):
    """The output of tag, which must be the same with and without --server."""

    def tag(*arguments):
        assert main(["tag", *map(str, arguments), "-o", str(tmp_path / "out.ann")]) == 0
        return (tmp_path / "out.ann").read_bytes()

    def compare(source, target, *arguments, endpoint=server.endpoint):
        (tmp_path / "input").write_text(INPUTS[source])
        arguments = ["--from", source, "--to", target, tmp_path / "input", *arguments]
        local = tag(*arguments)
        assert tag(*arguments, "--server", endpoint, "--timeout", PATIENCE) == local
        return local

    threshold = gc.get_threshold()
    yield compare
    gc.set_threshold(*threshold)


@pytest.mark.parametrize("source", INPUTS)
def test_every_input_gives_the_local_bytes(both, source):
    assert b'"score"' in both(source, "jsonl")


@pytest.mark.parametrize("target", [name for name in formats.WRITABLE if name != "ptb"])
def test_every_output_has_the_local_bytes(both, target):
    assert (b"PAR1" if target == "parquet" else b"IL") in both("pubtator", target)


def test_the_inputs_own_tokens_reach_a_model_that_keeps_them(both, other_model):
    assert both("conll", "conll", "--model", other_model)
    kept, cut = (both("tokens", "tsv", "--threshold", 0.02, "--model", model) for model in (other_model, "bc2gm"))
    assert kept != cut


def test_the_inputs_own_columns_reach_a_model_that_reads_them(both, serve, tmp_path):
    (tmp_path / "train.conll").write_text(INPUTS["conll"])
    (tmp_path / "set.features").write_text("word\ncolumn2\n")
    model = tmp_path / "columns.model"
    output(
        "train", "--features", tmp_path / "set.features", "--l2", 0.01, "-j", 1, "-o", model, tmp_path / "train.conll"
    )
    assert b"IL-2" in both("conll", "tsv", "--model", model, endpoint=serve(model=model).endpoint)


def test_options_reach_the_server(both):
    choices = [[], ["--threshold", 0.999], ["--species", "mouse"], ["--no-link"], ["--model", "bc2gm", "--link"]]
    assert len({both("lines", "jsonl", *choice) for choice in choices[:-1]}) == 4
    assert b"NCBIGene" in both("lines", "tsv", *choices[-1])
    assert b"NCBIGene" in both("lines", "tsv", "--model", "bc2gm", "--index", "gene-ids")


def test_many_batches_stay_in_order(server):
    text = "".join(f"{TEXTS[n % 5]}{' ' * (n % 7 * 700)}\n" for n in range(1500))
    remote = output("tag", "--from", "lines", "--server", server.endpoint, "--timeout", PATIENCE, stdin=text)
    assert remote == output("tag", "--from", "lines", stdin=text)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--model absent", "has not loaded absent"),
        ("--species unicorn", "unknown species"),
        ("--index bc2gm", "--index"),
    ],
)
def test_what_the_server_cannot_do_is_refused(server, capsys, arguments, cause):
    assert main(["tag", "--server", server.endpoint, "--timeout", str(PATIENCE), *arguments.split()]) == 2
    printed = capsys.readouterr()
    assert (cause in printed.err, printed.out) == (True, "# genepipe = 1\n")


def test_a_refused_batch_fails_the_run(server):
    message = failure("tag", "--server", server.endpoint, "--timeout", PATIENCE, stdin="a " * 1_500_000)
    assert "--max-request" in message


def test_no_server(folder):
    assert "is genepipe serve running" in failure("tag", "--server", f"ipc://{folder}/socket", "--timeout", 0.1)


def test_local_tagging_does_not_import_zeromq():
    code = "import sys; from genepipe.filters.cli import main; sys.exit(main(['tag']) or 'zmq' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], input=b"p53", capture_output=True).returncode == 0
