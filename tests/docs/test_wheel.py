"""With WHEEL set, the suite runs against that wheel, which must hold all that the checkout does."""

import os
from pathlib import Path

import pytest

import genepipe

CHECKOUT = Path(__file__).resolve().parents[2]
INSTALLED = Path(genepipe.__file__).resolve().parent
COMPILED = {".pyx", ".pxd", ".pxi", ".h", ".so", ".pyc"}

pytestmark = pytest.mark.skipif(not os.environ.get("WHEEL"), reason="only for `make test WHEEL=FILE`")


def shipped(folder):
    return {
        path.relative_to(folder) for path in folder.rglob("[!.]*") if path.is_file() and path.suffix not in COMPILED
    }


def test_nothing_is_imported_from_the_checkout():
    assert not INSTALLED.is_relative_to(CHECKOUT)


@pytest.mark.parametrize(("source", "place"), [("engine", ""), ("filters", "filters"), ("models", "models")])
def test_every_file_is_installed(source, place):
    assert shipped(CHECKOUT / source) - shipped(INSTALLED / place) == set()
