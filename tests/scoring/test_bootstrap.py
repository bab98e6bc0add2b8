import random

import numpy as np
import pytest

from genepipe.scoring import Counts
from genepipe.scoring.bootstrap import compare, intervals


def system(seed, recall=0.8, documents=150):
    chance = random.Random(seed)
    found = [sum(chance.random() < recall for _ in range(4)) for _ in range(documents)]
    return {str(n): Counts(tp, chance.randrange(2), 4 - tp) for n, tp in enumerate(found)}


def test_the_interval_is_that_of_resampling_documents_one_by_one():
    counts, chance = system(1), random.Random(0)
    rows = list(counts.values())
    slow = np.percentile([Counts.total(chance.choices(rows, k=len(rows))).f1 for _ in range(2000)], [2.5, 97.5])
    assert intervals(counts).f1 == pytest.approx(slow, abs=0.3)
    assert intervals(dict(reversed(counts.items()))) == intervals(counts)


def test_one_document_has_no_interval_and_no_test():
    one = {"d": Counts(3, 1, 1)}
    assert intervals(one) is None and compare(one, one) is None


def test_a_system_does_not_differ_from_itself():
    assert compare(system(1), system(1)) == (0, (0, 0), 1)


def test_pairing_shows_a_drop_that_lies_inside_the_interval():
    before = system(1)
    after = before | {name: before[name]._replace(fp=before[name].fp + 1) for name in list(before)[:10]}
    test = compare(after, before)
    assert intervals(before).f1[0] < Counts.total(after.values()).f1
    assert test.interval[0] < test.difference < test.interval[1] < 0 and test.p < 0.01


def test_equally_good_systems_are_rarely_told_apart():
    assert sum(compare(system(seed), system(seed + 1000)).p < 0.05 for seed in range(40)) <= 5
