"""What the benchmarks share: the cost of a process, and the yardstick."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

GENEPIPE = [sys.executable, "-m", "genepipe"]
BASELINE = [sys.executable, str(Path(__file__).with_name("crfsuite_tagger.py"))]


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def measure(*command: object) -> Cost:
    """With its children. The memory is that of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / unit)


def yardstick(model: Path) -> float:
    """The tokens per CPU second of the python-crfsuite tagger, whose model is left at `model`."""
    corpus = Path(os.environ["GENEPIPE_DATA"]) / "corpora/bc2gm"
    if not model.exists():
        subprocess.run([*BASELINE, "train", model, corpus / "train"], check=True)
    return float(subprocess.check_output([*BASELINE, "time", model, corpus / "test/test.in"]))
