PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
KERNELS := $(shell find engine -name '*.pyx' -o -name '*.pxd' -o -name '*.h')
CHECKED_TESTS ?= tests/formats/test_mutations.py
SCRATCH = set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT

.PHONY: demo test lint wheel portable-wheel wheels bounds-check minimums benchmark
.DELETE_ON_ERROR:
.NOTPARALLEL:

demo: $(VENV)/installed
	$(BIN)/genepipe tag docs/example.txt

test: $(VENV)/installed $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto $(TESTS)

# mypy and import-linter need the three source folders laid out as the one package that they become.
lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/types && mkdir -p build/types
	cp -R engine build/types/genepipe && cp -R filters build/types/genepipe/
	mkdir build/types/genepipe/models && cp models/__init__.py build/types/genepipe/models/
	cd build/types && $(BIN)/lint-imports --config ../../pyproject.toml
	cd build/types && $(BIN)/mypy --config-file ../../pyproject.toml -p genepipe
	cp -R benchmarks build/types/
	cd build/types && $(BIN)/mypy --config-file ../../pyproject.toml benchmarks

# By way of the source archive, so that a file which either one lacks is missed.
wheel: | $(BIN)/python
	rm -rf dist *.egg-info && mkdir dist
	$(BIN)/pip install -q build
	$(BIN)/python -m build $(BUILD_OPTIONS) > dist/log 2>&1 || { cat dist/log; exit 1; }

# For other Linux machines of this architecture. auditwheel finds the oldest C library that will do.
portable-wheel: wheel
	$(BIN)/pip install -q auditwheel patchelf
	PATH="$(BIN):$$PATH" auditwheel repair --wheel-dir dist dist/*.whl
	rm dist/*-linux_*.whl

# For every supported Python on this system, in wheelhouse/. Linux needs Docker, and QEMU for the other architecture.
wheels: | $(BIN)/python
	$(BIN)/pip install -q cibuildwheel
	$(BIN)/cibuildwheel

# In a copy, so that the checkout keeps its fast kernels. The grep proves that the checks are compiled in.
bounds-check:
	$(SCRATCH); \
	tar -c --exclude='*.so' Makefile setup.py pyproject.toml README.md LICENSE engine filters models tests docs \
	  | tar -x -C "$$scratch"; \
	GENEPIPE_BOUNDS_CHECKS=1 $(MAKE) -C "$$scratch" demo test VENV=.venv WHEEL= TESTS='$(CHECKED_TESTS)'; \
	grep -rq --include='*.so' 'Out of bounds on buffer access' "$$scratch/engine"

minimums:
	$(SCRATCH); \
	$(MAKE) "$$scratch/installed-dev" wheel VENV="$$scratch" BOUND='==' BUILD_OPTIONS=--no-isolation; \
	$(MAKE) test VENV="$$scratch" WHEEL="$$(echo dist/*.whl)"

benchmark: $(VENV)/installed
	$(BIN)/python benchmarks/speed.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	$(BIN)/pip install -q $(or $(WHEEL),-e .)
	$(BIN)/python -m compileall -q engine filters
	touch $@

# All that pyproject.toml asks for, but not genepipe itself, whose kernels take minutes to build.
BOUND ?= >=
$(VENV)/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -c 'import tomllib; toml = tomllib.load(open("$<", "rb")); project = toml["project"]; \
	  groups = toml["build-system"]["requires"], project["dependencies"], *project["optional-dependencies"].values(); \
	  print(*sum(groups, []), sep="\n")' > $@
	sed -i '/^genepipe/d; s/>=/$(BOUND)/' $@
	$(BIN)/pip install -q -r $@
