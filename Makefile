PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench python-version

run: .venv/installed
	$(BIN)/epihorizon serve

test: .venv/installed-dev
	$(BIN)/pytest

# mypy finds a package only through a folder of its name.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .typecheck && ln -sfn .. .typecheck/epihorizon
	cd .typecheck && ../$(BIN)/mypy --config-file ../pyproject.toml

bench: .venv/installed-dev
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/load.py

.venv/installed: requirements.txt pyproject.toml | python-version
	@echo "Installing into .venv. This takes a minute or two, once."
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@

python-version:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("EpiHorizon needs Python 3.11 or later, not %s. Name another: make PYTHON=python3.12" % sys.version.split()[0])'
