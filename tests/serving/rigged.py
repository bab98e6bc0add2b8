"""The genepipe command, with a tagger that obeys a document's id: crash, raise, or wait until a file exists."""

import os
import signal
import sys
import time
from pathlib import Path

from genepipe.core.process import exit_with_parent
from genepipe.filters.cli import main
from genepipe.pipeline import Pipeline

run = Pipeline.run


def obey(pipeline, documents):
    for document in documents:
        order, _, gate = document.id.partition(" ")
        if order == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if order == "raise":
            raise RuntimeError(document.text)
        if order == "wait":
            Path(f"{gate}.{os.getpid()}").touch()
            while not Path(gate).exists():
                time.sleep(0.01)
    return run(pipeline, documents)


Pipeline.run = obey
exit_with_parent(os.getppid())  # even if the tests are killed
sys.exit(main())
