"""`python -m genepipe` is the `genepipe` command."""

import runpy

runpy.run_module("genepipe.filters", run_name="__main__")
