PYTHON ?= python3
NODE ?= node
BIN := .venv/bin
SOURCE := server clients/python clients/cli

.PHONY: demo test test-postgres test-agents lint bench schema

demo: .venv/.base
	$(BIN)/python clients/python/examples/demo.py

test: .venv/.test
	$(BIN)/pytest -q -n auto

test-postgres: .venv/.test
	$(BIN)/pytest -q -n auto --postgres tests/rules

test-agents: .venv/.test
	$(BIN)/pip install -q -e '.[agents]'
	tests/agents/run

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict $(SOURCE)
	$(BIN)/lint-imports --no-cache

bench: .venv/.base
	$(if $(PEER),,$(error Give the peer's folder: make bench PEER=path))
	$(BIN)/python tests/bench/peer.py "$(PEER)" --node "$(NODE)"

schema: .venv/.base
	$(BIN)/python -m titled.protocol.schema > docs/protocol.schema.json

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/.test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[test,langchain,postgres]'
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[test,langchain,postgres,lint,e2e,training]'
	touch $@
