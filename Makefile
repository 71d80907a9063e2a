PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEVELOPING := .venv/.developing
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# One more than there are cores, since many tests wait for a timeout or a server.
WORKERS = $(shell $(BIN)/python -c 'import os; print(min(8, os.cpu_count() + 1))')
PYTEST = $(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal

.PHONY: demo test interop lint acceptance contract release-fixture install-check bench corpus
.PHONY: agents retrieval recall constraints migration upgrade test-fast

demo: $(INSTALLED)  ## Run the main job in a throw-away spine and repository
	@$(BIN)/python -m ci.demo

test: $(DEVELOPING)  ## Run the tests against real Postgres, PostgREST and git
	@$(BIN)/python -m ci.programs
	$(PYTEST)

test-fast: $(DEVELOPING)  ## Run the tests of single modules and of the SQL, but not of commands
	@$(BIN)/python -m ci.programs
	$(PYTEST) -m fast

interop: $(DEVELOPING)  ## Run the tests that need Node, Chromium or tmux: other people's clients
	@$(BIN)/python -m ci.browser
	$(BIN)/pytest -o addopts=--import-mode=importlib tests/interop

agents: $(DEVELOPING)  ## Run the real coding agents against a scripted model; ONLY=codex picks tests
	@$(BIN)/python -m ci.agents --numprocesses auto --maxprocesses 4 -k "$(ONLY)"

upgrade: $(DEVELOPING)  ## Upgrade from each release, whose code is taken from git's history
	@$(BIN)/python -m ci.programs
	$(BIN)/pytest -o addopts=--import-mode=importlib --numprocesses 2 --dist loadgroup tests/upgrade

lint: $(DEVELOPING)  ## ruff, mypy, sqlfluff and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint --processes 0 migrations/current
	$(BIN)/python -m ci.schema.lint
	$(BIN)/lint-imports

acceptance: $(INSTALLED)  ## Try eight promises, each on a fresh database
	@$(BIN)/python -m ci.acceptance

migration: $(INSTALLED)  ## Write migration NAME from what differs in migrations/current/
	@$(BIN)/python -m ci.schema "$(NAME)"
	@$(MAKE) --no-print-directory contract

contract: $(INSTALLED)  ## Write contract/ and the reference pages anew
	@$(BIN)/python -m ci.contract
	@$(BIN)/python -m jarvis_mcp.contract
	@$(BIN)/python -m jarvis_agent_tools.contract

release-fixture: $(DEVELOPING)  ## Write this version's populated backup and its names into tests/releases
	@$(BIN)/python -m tests.support.release

install-check: $(INSTALLED)  ## Run the demo from a wheel under conda's Python, and from a git URL
	@$(BIN)/python -m ci.install

bench: $(INSTALLED)  ## Measure the figures of docs/benchmarks.md; ONLY="peer hooks" picks sections
	@$(BIN)/python -m ci.bench $(ONLY)

corpus: $(INSTALLED)  ## Push a folder of real memory files from one clone, read it from another
	$(BIN)/python -m ci.corpus "$(CORPUS)"

retrieval: $(DEVELOPING)  ## Measure search on LoCoMo and SciFact; SEMANTIC=1 with vectors
	$(BIN)/python -m ci.retrieval "$(DATA)" $(if $(SEMANTIC),--semantic)

recall: $(INSTALLED)  ## Measure what the prompt hook hands over, on public decision records
	$(BIN)/python -m ci.recall "$(DATA)"

constraints:  ## Pin the newest versions that fit pyproject.toml
	rm -rf .venv && $(PYTHON) -m venv .venv && $(BIN)/python -m pip install --quiet -e '.[dev]'
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Jarvis needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	@echo "Installing into .venv"
	@$(PYTHON) -m venv .venv
	@$(PIP_INSTALL) -e .
	@$(BIN)/python -m compileall -q core sync hooks signin mcp_readonly mcp_agent pages serve cli
	@touch $@

$(DEVELOPING): $(INSTALLED)
	@$(PIP_INSTALL) -e '.[dev]'
	@touch $@
