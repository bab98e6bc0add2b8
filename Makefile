PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
KERNELS := $(shell find engine -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi' -o -name '*.h')

.PHONY: demo test lint wheel-check benchmark

demo: $(VENV)/installed
	$(BIN)/genepipe tag docs/example.txt

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto

# mypy needs the three source folders laid out as the one package that they become.
lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/types && mkdir -p build/types
	cp -R engine build/types/genepipe && cp -R filters build/types/genepipe/
	mkdir build/types/genepipe/models && cp models/__init__.py build/types/genepipe/models/
	cd build/types && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml -p genepipe
	cp -R models/recipes benchmarks build/types/
	cd build/types && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml recipes benchmarks

# Builds the source archive, a wheel from that, and uses the wheel far from the checkout.
wheel-check: $(VENV)/installed-dev
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/python -m build --outdir "$$away" . > "$$away/log" 2>&1 || { cat "$$away/log"; exit 1; }; \
	$(BIN)/python -m venv "$$away/venv"; cd "$$away"; venv/bin/pip install -q *.whl; \
	echo 'Mutations in BRCA1 cause cancer.' | venv/bin/genepipe tag | grep 'BRCA1.*NCBIGene:672'; \
	echo 'IL-2 activates T cells .' | venv/bin/genepipe parse-cky --from tokens --to ptb | grep '(VP'

benchmark: $(VENV)/installed
	$(BIN)/python benchmarks/tagging.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	$(BIN)/pip install -q -e .
	$(BIN)/python -m compileall -q engine filters
	touch $@

$(VENV)/installed-dev: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/python -m compileall -q engine filters
	touch $@ $(VENV)/installed
