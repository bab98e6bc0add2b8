"""What the benchmarks share: the cost of a process, and the yardstick."""

import os
import shlex
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

PATIENCE = 120
GENEPIPE = [sys.executable, "-m", "genepipe"]
BASELINE = [sys.executable, str(Path(__file__).with_name("crfsuite_tagger.py"))]


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def shell(script: str) -> list[str]:
    """A command line in which `genepipe` and `python` are this environment's."""
    folder = shlex.quote(str(Path(sys.executable).parent))
    return [
        "bash",
        "-o",
        "pipefail",
        "-c",
        f"PATH={folder}:$PATH OPENBLAS_NUM_THREADS=1; export OPENBLAS_NUM_THREADS\n{script}",
    ]


def measure(*command: object, client: list[str] | None = None, cores: int = 0) -> Cost:
    """With its children. The memory is that of the largest process. A server is stopped when its `client` ends."""
    confine = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:cores]) if cores else None
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([*map(str, command)], stdout=quiet, stderr=quiet if client else None, preexec_fn=confine)
    if client:
        try:
            subprocess.run(client, stdout=quiet, check=True, timeout=PATIENCE)
        finally:
            process.terminate()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / unit)


def yardstick(model: Path) -> float:
    """The tokens per CPU second of the python-crfsuite tagger, whose model is left at `model`.

    A data folder may bring its own, as a program yardstick.py that prints its rate.
    """
    if (own := Path(os.environ["GENEPIPE_DATA"], "yardstick.py")).exists():
        return float(subprocess.check_output([sys.executable, own]))
    corpus = Path(os.environ["GENEPIPE_DATA"]) / "corpora/bc2gm"
    if not model.exists():
        subprocess.run([*BASELINE, "train", model, corpus / "train"], check=True)
    return float(subprocess.check_output([*BASELINE, "time", model, corpus / "test/test.in"]))
