PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint wheel-check benchmark

demo: $(VENV)/.installed
	$(BIN)/jurisner demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Without the training extra, other versions of the dependencies may be chosen.
wheel-check: | $(BIN)/uv
	rm -rf build dist
	$(BIN)/uv build --quiet --wheel
	$(BIN)/uv venv --quiet --python $(BIN)/python build/venv
	$(BIN)/uv pip install --quiet --python build/venv dist/*.whl
	cd build && venv/bin/jurisner demo

benchmark: $(VENV)/.installed-benchmark
	$(BIN)/python -m benchmarks.throughput $(RULINGS)

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv

INSTALL = $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable

$(VENV)/.installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) .
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/uv
	$(INSTALL) '.[train,$*]'
	touch $@
