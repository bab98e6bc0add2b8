import json
import re
import shutil
from pathlib import Path

import pytest
from lxml import html
from support import run as run_command

from genepipe.core import FOUND, Layer
from genepipe.errors import ModelError
from genepipe.filters.cli import main
from genepipe.monitoring.history import locked

CONFIG = '[models.m]\ntagger = "m.model"\n\n[corpora.c]\ngold = "gold.pubtator"\nfloor = 40\n'
PERFECT, SLIGHTLY_WORSE, WORSE, BROKEN = r"G\d+", r"G(?!7\b)\d+", r"G[12]?\d\b", "nothing"


class PatternTagger:
    """Its model file holds a regular expression. If that has the word `linked`, every mention gets the id 1."""

    def __init__(self, model):
        if not Path(model.source).exists():
            raise ModelError(f"{model.source}: no such model")
        self.checksum = Path(model.source).read_text()

    def annotate(self, documents):
        for document in documents:
            assert not document.layers, "the model can see the answers"
            mentions = [
                document.mention(*match.span(), score=0.9) for match in re.finditer(self.checksum, document.text)
            ]
            for mention in mentions:
                mention.ids = ("1",) if "linked" in self.checksum else ()
            document.set_layer(FOUND, Layer(mentions))


def abstracts(count):
    return "".join(
        f"{n}|t|G{n:<3} causes pain\n{n}|a|<script>alert(1)</script> & more\n"
        f"{n}\t0\t{len(str(n)) + 1}\tG{n}\tGene\n{n}\t12\t16\tpain\tDisease\n\n"
        for n in range(count)
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("genepipe.monitoring.run.load_model", PatternTagger)
    (tmp_path / "gold.pubtator").write_text(abstracts(60))
    (tmp_path / "nightly.toml").write_text(CONFIG)
    return tmp_path


@pytest.fixture
def monitor(folder, capfd):
    """Runs with a model that finds `pattern`, from another folder. Gives the status and the messages."""

    def run(pattern, *options):
        (folder / "m.model").write_text(pattern)
        status = main(["monitor", str(folder / "nightly.toml"), *options])
        printed, messages = capfd.readouterr()
        assert printed == ""
        return status, messages

    return run


def history(folder):
    return [json.loads(line) for line in (folder / "nightly.history.jsonl").read_text().splitlines()]


def test_all_is_quiet_when_all_is_well(monitor, folder):
    assert [monitor(pattern) for pattern in (PERFECT, PERFECT, SLIGHTLY_WORSE)] == [(0, "")] * 3
    entries = history(folder)
    assert [entry["tp"] for entry in entries] == [60, 60, 59]
    assert ["by_document" in entry for entry in entries] == [True, False, True]
    assert len({entry["signature"] for entry in entries}) == 1


def test_a_significant_drop_keeps_alarming_until_it_is_accepted(monitor, folder):
    monitor(PERFECT)
    for _ in range(2):
        status, message = monitor(WORSE)
        assert status == 3 and re.fullmatch(
            r"genepipe monitor: m on c: F1 fell to 66.67 from \S+'s 100.00 .*\n", message
        )
    assert monitor(WORSE, "--accept") == monitor(WORSE) == monitor(PERFECT) == (0, "")
    assert [entry["verdict"] for entry in history(folder)] == ["accepted", "regressed", "regressed"] + ["accepted"] * 3


def test_a_floor_holds_from_the_first_run_and_against_accept(monitor):
    assert monitor(BROKEN, "--accept") == (3, "genepipe monitor: m on c: F1 0.00 is below its floor of 40\n")


def test_a_model_that_finds_nothing_is_a_drop_even_without_a_floor(monitor, folder):
    (folder / "nightly.toml").write_text(CONFIG.replace("floor = 40", ""))
    monitor(PERFECT)
    status, message = monitor(BROKEN)
    assert status == 3 and "fell to 0.00" in message


def give_ids(folder, id):
    (folder / "gold.pubtator").write_text(abstracts(60).replace("\tGene", f"\tGene\t{id}"))


def test_a_drop_in_ids_alone_alarms_until_it_is_accepted(monitor, folder):
    give_ids(folder, 1)
    assert monitor(PERFECT + "|linked") == monitor(PERFECT + "|linked") == (0, "")
    status, message = monitor(PERFECT)
    assert status == 3 and "m on c: id F1 fell to 0.00" in message and "p = " in message
    assert monitor(PERFECT, "--accept") == monitor(PERFECT) == (0, "")
    assert ["ids_by_document" in entry for entry in history(folder)] == [True, False, False, True, False]


def test_ids_have_a_floor_which_needs_gold_ids(monitor, folder):
    (folder / "nightly.toml").write_text(CONFIG + "id_floor = { m = 80 }")
    status, message = monitor(PERFECT)
    assert status == 1 and "no ids" in message
    give_ids(folder, 1)
    assert monitor(PERFECT, "--accept") == (3, "genepipe monitor: m on c: id F1 0.00 is below its floor of 80\n")
    assert monitor(PERFECT + "|linked") == (0, "")


def test_other_gold_ids_are_not_a_drop(monitor, folder):
    give_ids(folder, 1)
    monitor(PERFECT + "|linked")
    give_ids(folder, 2)
    status, message = monitor(PERFECT + "|linked")
    assert status == 0 and "changed, so id F1" in message
    assert monitor(PERFECT + "|linked") == (0, "")


def test_the_history_and_report_of_version_1_carry_on(monitor, folder):
    stored = Path(__file__).with_name("version1")
    shutil.copytree(stored, folder, dirs_exist_ok=True)
    (folder / "nightly.toml").write_text(CONFIG.replace("floor = 40", ""))
    assert "m on c: F1 fell to 0.00" in monitor(BROKEN)[1]
    status, message = monitor(r"^\w+")
    assert status == 3 and re.fullmatch(r".*: id F1 fell to 0.00 from \S+ 100.00; .*\n", message)
    assert monitor(r"^\w+", "--accept") == monitor(r"^\w+") == (0, "")
    assert [entry["version"] for entry in history(folder)] == [1, 1, 2, 2, 2, 2]
    assert (folder / "nightly.html~").read_bytes() == (stored / "nightly.html").read_bytes()


@pytest.mark.parametrize("runs_before", [0, 1])
def test_a_report_that_is_not_as_it_was_written_is_kept(monitor, folder, runs_before):
    for _ in range(runs_before):
        monitor(PERFECT)
    with (folder / "nightly.html").open("a") as page:
        page.write("my notes")
    status, message = monitor(PERFECT)
    assert status == 1 and "nightly.html" in message and monitor(BROKEN)[0] == 3
    assert (folder / "nightly.html").read_text().endswith("my notes") and len(history(folder)) == runs_before + 2


def test_a_score_on_other_gold_is_not_compared_and_says_so_once(monitor, folder):
    monitor(PERFECT)
    (folder / "gold.pubtator").write_text(abstracts(50))
    status, message = monitor(WORSE)
    assert status == 0 and "the gold or the rules changed" in message
    assert monitor(WORSE) == (0, "")


def test_what_cannot_be_scored_does_not_stop_the_rest(monitor, folder):
    more = '[models.lost]\ntagger = "lost.model"\n[corpora.gone]\ngold = "gone.conll"\n'
    (folder / "nightly.toml").write_text(more + CONFIG)
    status, message = monitor(PERFECT)
    assert status == 1 and len(message.splitlines()) == 2 and "gone.conll" in message and "lost.model" in message
    assert [entry["model"] for entry in history(folder)] == ["m"]
    assert "Not scored: lost on c" in (folder / "nightly.html").read_text()


def test_bc2gm_sentences_are_found_beside_the_gold(monitor, folder):
    (folder / "test.in").write_text("a The G1 gene\nb G2 is not one\n")
    (folder / "GENE.eval").write_text("a|3 8|G1 gene\n")
    (folder / "ALTGENE.eval").write_text("a|3 4|G1\n")
    (folder / "nightly.toml").write_text(CONFIG.replace('"gold.pubtator"', '"GENE.eval"\nalt = "ALTGENE.eval"'))
    assert monitor(PERFECT) == (0, "")
    assert [history(folder)[0][key] for key in ("scheme", "tp", "fp", "fn")] == ["bc2gm", 1, 1, 0]


def test_the_shipped_models_with_no_environment_at_all(tmp_path):
    text = "Mutations in BRCA1 are common in Zürich."
    (tmp_path / "gold.pubtator").write_text(f"1|t|{text}\n1|a|\n1\t13\t18\tBRCA1\tGene\n", encoding="utf-8")
    (tmp_path / "gold.ptb").write_text("(TOP (S (NP (NNS Cells)) (VP (VBP express) (NP (NN TNF))) (. .)))\n")
    (tmp_path / "nightly.toml").write_text(
        '[models.tagger]\ntagger = "gene"\n[models.parser]\nparser = "genia"\n'
        '[corpora.genes]\ngold = "gold.pubtator"\nfloor = 50\n[corpora.trees]\ngold = "gold.ptb"\nfloor = 50\n'
    )
    done = run_command("monitor", tmp_path / "nightly.toml", env={}, cwd="/")
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert [(entry["model"], entry["corpus"]) for entry in history(tmp_path)] == [
        ("tagger", "genes"),
        ("parser", "trees"),
    ]


def test_two_runs_cannot_collide(monitor, folder):
    with locked(folder / "nightly.history.jsonl"):
        status, message = monitor(PERFECT)
    assert status == 1 and "another run" in message
    assert monitor(PERFECT) == (0, "") and len(history(folder)) == 1


@pytest.mark.parametrize(
    ("line", "cause"), [('{"version": 3}', "newer"), ('{"version": 1, "ti', "not a line"), ("[]", "not")]
)
def test_a_history_that_cannot_be_read_is_left_as_it_is(monitor, folder, line, cause):
    monitor(PERFECT)
    path = folder / "nightly.history.jsonl"
    path.write_text(content := path.read_text() + line)
    status, message = monitor(PERFECT)
    assert status == 1 and "line 2" in message and cause in message
    assert path.read_text() == content


def test_files_as_an_editor_saves_them(monitor, folder):
    (folder / "nightly.toml").write_bytes(b"\xef\xbb\xbf" + CONFIG.replace("\n", "\r\n").encode())
    monitor(PERFECT)
    path = folder / "nightly.history.jsonl"
    path.write_text(path.read_text().rstrip())
    assert monitor(PERFECT) == (0, "") and len(history(folder)) == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("floor", "flor", "unknown key 'flor'"),
        ("= 40", "= 0.4", "percent"),
        ("floor = 40", "id_floor = 0.4", "percent"),
        ("floor = 40", 'encoding = "none"', "corpora.c: unknown encoding"),
        ("= 40", "= nan", "percent"),
        ("= 40", '= "40"', "corpora.c.floor: expected a number"),
        ("= 40", "= {other = 40}", "other is not among its models"),
        ("= 40", "= ", "line 6"),
        ('tagger = "m.model"', "", "one of tagger and parser"),
        ("[models.m]", "[[models]]", "models: expected a table"),
        ("[models.m]", 'report = "gold.pubtator"\n[models.m]', "files of their own"),
    ],
)
def test_a_mistake_in_the_file_is_named(monitor, folder, old, new, cause):
    (folder / "nightly.toml").write_text(CONFIG.replace(old, new))
    status, message = monitor(PERFECT)
    assert status == 2 and cause in message and message.count("\n") == 1


def test_the_report_shows_trend_types_and_errors_with_the_text_as_text(monitor, folder):
    monitor(PERFECT)
    monitor(r"G[12]?\d\b|G40 +causes|alert")
    page = html.parse(folder / "nightly.html")
    assert not page.xpath("//script")
    assert [circle.get("class") for circle in page.xpath("//circle")] == [None, "alarm"]
    assert page.xpath("//td[.='gene']/../td[5]/text()") == ["30"]
    assert page.xpath("//summary/text()") == ["missed: 29", "spurious: 60", "boundary: 1"]
    spurious, boundary = page.xpath("//details[position() > 1]//tr[2]/td[4]")
    assert "<script>alert(1)</script> & more" in spurious.text_content()
    assert [(span.get("class"), span.text) for span in boundary] == [
        ("gold predicted", "G40"),
        ("predicted", "  causes"),
    ]
