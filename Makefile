PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: install demo test lint bench reproduce-tables results

install: $(INSTALLED)

# torch goes first and pinned, so that the package's own range accepts it and installs nothing more.
$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

demo: $(INSTALLED)
	$(BIN)/dialogkit train-bst example --name demo-tracker
	$(BIN)/dialogkit train-retriever example --name demo-retriever --epochs 4
	$(BIN)/dialogkit track examples/dialogue.jsonl --model demo-tracker
	$(BIN)/dialogkit retrieve "How much is it?" --item jacket-1 --top 3 \
		--pool dialogkit/corpus/example/pool.txt --model demo-retriever

test: $(INSTALLED)
	$(BIN)/pytest -q --numprocesses 2 --dist loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

PROFILE ?= cpu

reproduce-tables: $(INSTALLED)
	$(BIN)/dialogkit reproduce --profile $(PROFILE)

# Writes docs/results.md. It runs only the steps that docs/scores lacks.
results: $(INSTALLED)
	$(BIN)/dialogkit reproduce --profile cpu --out docs

TRACKER ?= tracker
RETRIEVER ?= retriever

bench: $(INSTALLED)
	$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python benchmarks/bench.py $(TRACKER) $(RETRIEVER)
