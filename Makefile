# Each target sets up what it needs in .venv, at the versions in requirements.lock.
# ARGS goes to the command: make reproduce ARGS="--corpus grid --only 06"

PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock
INSTALL := $(PIP) --no-build-isolation --editable
REFRESHED := results/refresh

.PHONY: reproduce test lint notebooks record lab lock
.NOTPARALLEL:

reproduce: .venv/.chavf
	$(BIN)/python -m chavf_lib reproduce $(ARGS)

test: .venv/.test .venv/.open3d
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/.lint
	$(BIN)/python -m ruff check
	$(BIN)/python -m ruff format --check
	$(BIN)/python -m mypy

# Give notebooks/*.ipynb the outputs of the default run.
notebooks: .venv/.test .venv/.open3d
	rm -rf $(REFRESHED)
	$(BIN)/python -m chavf_lib reproduce --out $(REFRESHED) $(ARGS)
	$(BIN)/python tools/refresh_notebooks.py $(REFRESHED) notebooks

# Measure the real corpora again, and rewrite the manual's tables from those scores.
record: .venv/.chavf
	$(BIN)/python -m chavf_lib record $(ARGS)
	$(BIN)/python tools/record_extras.py
	$(BIN)/python tools/results_tables.py

lab: .venv/.chavf
	$(BIN)/python -m jupyterlab notebooks $(ARGS)

# Pin what pyproject.toml asks for, for every platform. ARGS=--upgrade also moves the existing pins.
lock: .venv/.python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/python -m uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --all-extras \
		--group build --no-annotate --custom-compile-command "make lock" --output-file requirements.lock $(ARGS)

.venv/.python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "chavf needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.chavf: .venv/.python pyproject.toml requirements.lock
	@echo "Installing chavf and its packages in .venv; the first time takes a few minutes."
	@$(PIP) hatchling editables
	@$(INSTALL) .
	@touch $@

.venv/.test .venv/.lint: .venv/.%: .venv/.chavf
	@echo "Installing the $* tools."
	@$(INSTALL) ".[$*]"
	@touch $@

# Whether Open3D has a wheel depends on the system's C library, which no marker in a lock can express.
.venv/.open3d: .venv/.chavf
	@echo "Installing Open3D."
	@$(INSTALL) ".[open3d]" --only-binary open3d && touch $@ || echo "Going on without Open3D."
