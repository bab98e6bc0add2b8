import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder that holds corpora/, oracles/ and samples/. Tests that need it are skipped without it."""
    folder = os.environ.get("GENEPIPE_DATA")
    if not folder:
        pytest.skip("set GENEPIPE_DATA to run the tests on real corpora")
    return Path(folder)


@pytest.fixture(autouse=True)
def _no_model_from_the_environment(monkeypatch):
    monkeypatch.delenv("GENEPIPE_MODEL", raising=False)
