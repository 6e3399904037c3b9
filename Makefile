PYTHON ?= python3
BIN := .venv/bin
# The release that the tests are run on.
TORCH := torch==2.13.0

.PHONY: demo serve test lint

demo: .venv/.installed
	$(BIN)/askgraph ask examples/solar_system.ttl "Who discovered Titan?"
	$(BIN)/askgraph ask examples/solar_system.ttl "Which moons did Herschel find?"
	$(BIN)/askgraph ask examples/solar_system.ttl "Where was the discoverer of Triton born?" --sparql
	$(BIN)/askgraph ask examples/solar_system.ttl "Who is Kuiper married to?"

serve: .venv/.installed-serve
	$(BIN)/askgraph serve examples/solar_system.ttl

test: .venv/.installed-dev
	$(BIN)/pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-serve: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[serve]"
	touch $@ .venv/.installed

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet $(TORCH) --editable ".[dev]"
	touch $@ .venv/.installed .venv/.installed-serve
