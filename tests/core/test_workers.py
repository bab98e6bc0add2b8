import os
import random
import signal

import numpy as np
import pytest

from genepipe.core.workers import as_finished, in_order
from genepipe.errors import DataError, GenepipeError


def obey(order):
    if order == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "fail":
        raise DataError("as told")
    return order[::-1]


def run(orders, jobs, results):
    with in_order(obey, results.append, jobs) as queue:
        for order in orders:
            queue.submit(order)
        queue.drain()


@pytest.mark.parametrize("jobs", [1, 3])
def test_results_come_in_order_whatever_their_size(jobs):
    orders, results = [random.Random(n).randbytes(10 ** (n % 7)) for n in range(20)], []
    run(orders, jobs, results)
    assert results == [order[::-1] for order in orders]


@pytest.mark.parametrize(("order", "message"), [("fail", "as told"), ("die", "a worker process died")])
def test_a_failure_comes_in_its_turn(order, message):
    results = []
    with pytest.raises(GenepipeError, match=message):
        run(["ab", "cd", order, "ef"], 2, results)
    assert results == ["ba", "dc"]


def test_a_death_costs_only_its_own_job():
    assert dict(as_finished(obey, ["ab", "die", "cd", "ef"], 2)) == {"ab": "ba", "die": None, "cd": "dc", "ef": "fe"}


@pytest.mark.parametrize("order", "CF")
def test_large_arrays_travel_whole_both_ways(order):
    array, results = np.arange(300_000, dtype=np.float32).reshape(-1, 3, order=order), []
    with in_order(lambda own: (own * 2, own), results.append, 2) as queue:
        queue.submit(array)
        queue.drain()
    assert np.array_equal(results[0], [array * 2, array])
