"""Kills, collisions and a real Dask cluster. Each must end with the bytes of an undisturbed run."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from support import failure, output


def finished(folder):
    return sorted(folder.glob("*.gz"))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_batch_is_taken_up_where_it_stopped(tmp_path, long_job, start, until, contents, how):
    arguments, expected = long_job
    first = start(*arguments, "--out-dir", tmp_path, "--jobs=2")
    until(lambda: len(finished(tmp_path)) >= 2)
    first.send_signal(signal.SIGSTOP)
    assert "another batch" in failure(*arguments, "--out-dir", tmp_path)
    first.send_signal(how)
    first.send_signal(signal.SIGCONT)
    assert first.wait() != 0
    before = {path: path.stat().st_ino for path in finished(tmp_path)}
    assert len(before) < len(expected) and contents(tmp_path).items() <= expected.items()
    output(*arguments, "--out-dir", tmp_path, "--jobs=1")
    assert contents(tmp_path) == expected
    # The kill may fall between one file's rename and its line in the manifest.
    assert sum(path.stat().st_ino != inode for path, inode in before.items()) <= 1
    assert sorted(path.name for path in (tmp_path / ".genepipe").iterdir()) == ["lock", "manifest"]


def test_a_local_worker_may_die(tmp_path, long_job, start, until, contents):
    arguments, expected = long_job
    batch = start(*arguments, "--out-dir", tmp_path, "--jobs=2")
    until(lambda: finished(tmp_path))
    psutil.Process(batch.pid).children()[0].kill()
    assert (batch.communicate()[1], batch.returncode) == (b"", 0)
    assert contents(tmp_path) == expected


@pytest.fixture
def cluster(tmp_path, start, until):
    """A scheduler, its address, and what starts a worker."""
    card = tmp_path / "scheduler.json"
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    dask = {"command": [sys.executable, "-m", "dask"], "stderr": subprocess.DEVNULL}
    scheduler = start("scheduler", *local, "--port=0", "--scheduler-file", card, **dask)
    until(lambda: card.exists() and card.read_text().endswith("}"))
    address = json.loads(card.read_text())["address"]
    worker = ["worker", address, *local, "--no-nanny", "--nthreads=1", "--local-directory", tmp_path]
    return scheduler, address, lambda: start(*worker, **dask)


def test_a_batch_tells_of_no_workers_and_of_a_lost_scheduler(tmp_path, long_job, start, until, cluster):
    scheduler, address, worker = cluster
    batch = start(*long_job[0], "--out-dir", tmp_path / "out", "--scheduler", address)
    assert b"has no workers" in batch.stderr.readline()
    worker()
    until(lambda: finished(tmp_path / "out"))
    scheduler.kill()
    [message] = batch.stderr.readlines()
    assert batch.wait() == 1 and b"was lost" in message


def test_a_dask_worker_may_die(tmp_path, long_job, start, until, contents, cluster):
    (arguments, expected), (_, address, worker), out = long_job, cluster, tmp_path / "out"
    workers = [worker() for _ in range(2)]
    batch = start(*arguments, "--out-dir", out, "--scheduler", address)

    def writing():
        files = {each: psutil.Process(each.pid).open_files() for each in workers}
        return next((each for each in workers if any("staging" in file.path for file in files[each])), None)

    victim = until(writing)
    os.kill(victim.pid, signal.SIGKILL)
    assert len(finished(out)) < len(expected)
    assert all(b"no workers" in line for line in batch.stderr) and batch.wait() == 0
    assert contents(out) == expected
