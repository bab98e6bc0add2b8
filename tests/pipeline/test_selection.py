"""`genepipe select-features`."""

import csv
import signal
import subprocess
import time

import pytest
from support import GENEPIPE

from genepipe.papers import selection
from genepipe.papers.trials import Outcome
from genepipe.tagging.features.feature_set import FeatureSet

SEARCH = ("select-features", "--features", "toy.features", "--dev", "dev.conll", "--iterations", "15", "train.conll")


def rows(path):
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


def climb(templates, score, objective, trials):
    outcomes, permanent = {}, frozenset("w")
    for subset in selection.hill_climb(templates, permanent, outcomes, selection.OBJECTIVES[objective], 0):
        assert subset >= permanent and subset not in outcomes
        outcomes[subset] = score(subset)
        if len(outcomes) == trials:
            break
    return outcomes, selection.best_of(outcomes, permanent, selection.OBJECTIVES[objective])


@pytest.mark.parametrize(("objective", "best"), [("overall", "wabcd"), ("sum", "wabxy")])
def test_climbing_finds_each_objectives_peak_among_a_million_sets(objective, best):
    def score(subset):
        return Outcome(0, 0, 0, -len(subset ^ set("wabcd")), (-len(subset ^ set("wabxy")), 1))

    outcomes, found = climb("wabcdefghijklmnopqrxy", score, objective, 300)
    assert found == set(best) and next(iter(outcomes)) == {"w"}
    assert any(len(subset) > 10 for subset in outcomes)  # restarts


def test_the_search_ends_when_all_is_tried_and_prefers_fewer_features():
    outcomes, found = climb("wabc", lambda subset: Outcome(0, 0, 0, "a" in subset, ()), "overall", 100)
    assert len(outcomes) == 8 and found == {"w", "a"}


def test_the_result_is_a_feature_file_of_the_best_row(genepipe, folder):
    genepipe(*SEARCH, "--log", "log.csv", "--jobs", 2, "--objective", "overall", "-o", "best.features")
    log = rows(folder / "log.csv")
    assert len(log) == len({row["features"] for row in log}) == 16
    chosen = "; ".join(map(str, FeatureSet.load("best.features").templates))
    scores = {row["features"]: float(row["f1"]) for row in log}
    assert scores[chosen] == max(scores.values()) > scores["word[0]"]


def test_a_resumed_search_is_the_unbroken_one(genepipe, folder):
    whole = genepipe(*SEARCH, "--log", "whole.csv", "--jobs", 1, "--trials", 9)
    lines = (folder / "whole.csv").read_bytes().splitlines(keepends=True)
    (folder / "cut.csv").write_bytes(b"".join(lines[:4]) + lines[4][:30])
    assert genepipe(*SEARCH, "--log", "cut.csv", "--jobs", 1, "--trials", 9) == whole
    assert len(lines) == 10 and (folder / "cut.csv").read_bytes() == b"".join(lines)


def test_a_killed_search_resumes(genepipe, folder):
    search, log = [*SEARCH[:2], "maxent-best", *SEARCH[3:], "--log", "log.csv", "--jobs", "2"], folder / "log.csv"
    with subprocess.Popen([*GENEPIPE, *search, "--time-budget", "5m"]) as process:
        try:
            while process.poll() is None and (not log.exists() or log.read_bytes().count(b"\n") < 3):
                time.sleep(0.02)
            assert "another search" in genepipe(*search, status=1)
        finally:
            process.send_signal(signal.SIGKILL)
    before = rows(log)
    genepipe(*search, "--trials", len(before) + 3)
    after = rows(log)
    assert after[: len(before)] == before and len({row["features"] for row in after}) == len(before) + 3


def test_a_spent_budget_allows_the_first_trial_only(genepipe, folder):
    assert genepipe(*SEARCH, "--log", "log.csv", "--time-budget", "0.0001s").endswith("\nword[0]\n")
    assert len(rows(folder / "log.csv")) == 1


def test_ablation_leaves_out_each_template_but_the_permanent(genepipe, folder):
    (folder / "toy.features").write_text("word\nsuffix3\neach(comma)\nlength\n")
    table = genepipe(*SEARCH, "--log", "log.csv", "--jobs", 1, "--ablate", "--permanent", "length")
    changes = {cells[1].strip(): float(cells[3]) for cells in (line.split("|") for line in table.splitlines()[5:])}
    assert list(changes) == ["word[0]", "suffix3[0]", "each(comma[0])"] and changes["suffix3[0]"] < -5


def test_a_log_of_other_work_is_left_alone(genepipe, folder):
    genepipe(*SEARCH, "--log", "log.csv", "--trials", 1)
    content = (folder / "log.csv").read_text()
    assert "other data, features or settings" in genepipe(*SEARCH, "--log", "log.csv", "--l2", 2, status=1)
    for text, cause in [("my notes", "not a log"), (content.replace("v1-", "v2-"), "newer"), (content + "\nx\n", ":4")]:
        (folder / "log.csv").write_text(text)
        assert cause in genepipe(*SEARCH, "--log", "log.csv", status=1)
        assert (folder / "log.csv").read_text() == text
