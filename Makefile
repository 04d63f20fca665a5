SHELL := bash
# The distribution's own Python, if it will do: one that pyenv has built is about a tenth slower.
PYTHON ?= $(shell /usr/bin/python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' \
	2>/dev/null && echo /usr/bin/python3 || echo python3)
BIN := .venv/bin
PACKAGES := scripts/install-system-packages.sh
# Files are handed out in the order of tests/selection.py. Byte code spares each process compiling.
PYTEST := env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest --dist loadfile --no-loadscope-reorder

.PHONY: run install test test-quick lint bench screenshots lock test-tools

run: install
	@$(PACKAGES) scripts/packages-desktop.txt
	$(BIN)/slipway serve $(ARGS)

install:
	@$(PACKAGES) scripts/packages-engine.txt
	@$(MAKE) --no-print-directory --silent .venv/.installed static/vendor
	@# The sandbox cannot write byte code, and would compile its modules at each start.
	@$(BIN)/python -m compileall -q slipway apps_catalog portal

test: test-tools
	@scripts/install-conda-packages.sh >/dev/null
	$(PYTEST) --numprocesses 3 $(ARGS)

test-quick: install .venv/.dev
	$(PYTEST) --numprocesses 2 -m "not system and not slow" $(ARGS)

lint: install .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: test-tools
	$(BIN)/python -m bench $(ARGS)

screenshots: test-tools
	$(BIN)/python -m scripts.take_screenshots

test-tools: install .venv/.dev
	@$(PACKAGES) scripts/packages-desktop.txt scripts/packages-test.txt

lock: install .venv/.dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header \
		pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --all-extras --group dev -c requirements.txt -o requirements-dev.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || $(PACKAGES) <(echo python3-venv)
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing Python packages into .venv"
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	@touch $@

.venv/.dev: requirements-dev.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -r requirements-dev.txt
	@touch $@

static/vendor: package-lock.json $(wildcard frontend/vendor/*) frontend/build.mjs
	@if command -v npm >/dev/null; then \
		echo "Building styles and scripts" && npm ci --silent && npm run --silent build && touch $@; \
	else echo "npm is missing, so the pages will lack their styles and scripts."; fi
