PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest
# Between them, these call every dependency.
LOWEST_TESTS := $(patsubst %,tests/test_%.py,cache downloads forecast http reader transfer)

.PHONY: run test test-slow test-lowest lint generated bench python-version

run: .venv/installed
	$(BIN)/epihorizon serve

test: .venv/installed-dev
	$(BIN)/pytest -m "not slow" --numprocesses 2 --dist loadfile

# Long statistical runs, a real browser and deployments.
test-slow: .venv/installed-dev
	$(BIN)/pytest -m slow

# The oldest version of each dependency that pyproject.toml allows.
test-lowest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python $(LOWEST) --constraint requirements-dev.txt hypothesis openpyxl psutil pytest trustme
	NUMBA_CACHE_DIR=$(abspath $(LOWEST))/kernels $(LOWEST)/bin/pytest $(LOWEST_TESTS)

# mypy finds a package only through a folder of its name.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .typecheck && ln -sfn .. .typecheck/epihorizon
	cd .typecheck && ../$(BIN)/mypy --config-file ../pyproject.toml

generated: .venv/installed-dev
	$(BIN)/python docs/generate.py

bench: .venv/installed-dev
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/passes.py
	$(BIN)/python benchmarks/redraw.py
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/memory.py
	$(BIN)/python benchmarks/load.py

.venv/installed: requirements.txt pyproject.toml | python-version
	@echo "Installing into .venv. This takes a minute or two, once."
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@

# The pinned packages have wheels for these only.
python-version:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("EpiHorizon needs Python 3.11 to 3.14, not %s. Name another: make PYTHON=python3.12" % sys.version.split()[0])'
	@$(PYTHON) -c 'import platform, sys; (sys.platform, platform.machine()) != ("darwin", "x86_64") or sys.exit("The pinned packages have no wheels for Intel Macs. Use Docker, or on Apple silicon an arm64 Python.")'
