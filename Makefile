PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench install python-version

run: install
	$(BIN)/epihorizon serve

test: install
	$(BIN)/pytest

# mypy finds a package only through a folder of its name.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .typecheck && ln -sfn .. .typecheck/epihorizon
	cd .typecheck && ../$(BIN)/mypy --config-file ../pyproject.toml

bench: install
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/load.py

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml | python-version
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

python-version:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("EpiHorizon needs Python 3.11 or later, not %s. Name another: make PYTHON=python3.12" % sys.version.split()[0])'
