PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test lint test-slurm test-wheel benchmark

install: .venv/installed

.venv/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --editable '.[dev]'
	touch $@

run: install
	@echo "Training on a synthetic corpus. This takes a few minutes."
	$(BIN)/snakemake --cores all demo --quiet all

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

test: lint
	$(BIN)/pytest --numprocesses 2 --dist worksteal

# Needs root, and the Debian packages slurm-wlm, munge and iproute2.
test-slurm: install
	$(BIN)/pytest -m slurm

# Needs pdflatex and booktabs: the Debian package texlive-latex-recommended.
test-wheel: install
	$(BIN)/pytest -m wheel

.venv-peers/installed: scripts/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	.venv-peers/bin/pip install --quiet --no-deps yoyodyne==0.5.27 joeynmt==2.3.0
	touch $@

benchmark: install .venv-peers/installed
	$(BIN)/python -m scripts.speed --peers .venv-peers/bin/python
	$(BIN)/python -m scripts.scaling
