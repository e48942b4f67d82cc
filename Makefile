PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
REQUIREMENTS := pyproject.toml constraints.txt

.PHONY: install dev encoders serve test lint bench reference starter-data
.NOTPARALLEL:

install: .venv/installed
dev: .venv/installed-dev
encoders: .venv/installed-encoders

serve: install
	$(BIN)/metaembed build starter
	exec $(BIN)/metaembed serve

# Two tests run at once, so the idle threads of one must not spin on the other's core.
test: dev
	OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: dev
	-$(INSTALL) --editable '.[peers]'
	$(BIN)/python -m benchmarks.speed

reference: encoders
	$(BIN)/metaembed prepare
	$(BIN)/metaembed build reference

starter-data: encoders
	$(BIN)/python -m builders.sources.starter

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"metaembed needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# Each of these files marks a finished installation, which is repeated only if requirements change.
.venv/installed: $(REQUIREMENTS) | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: $(REQUIREMENTS) | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed

# pip prefers 2.13.0+cpu to 2.13.0 wherever it sees both, so one pin serves every platform.
.venv/installed-encoders: $(REQUIREMENTS) | $(BIN)/pip
	@echo "Installing PyTorch. On Linux, docs/operations.md tells how to avoid its large CUDA build."
	$(INSTALL) torch==2.13.0 --editable '.[encoders]'
	@touch $@ .venv/installed
