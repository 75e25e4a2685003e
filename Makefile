# Each target makes its own environment, so a fresh machine needs only Python 3.11+ and make.
PYTHON ?= python3
# Installed first. Set it to choose a build, e.g. TORCH=torch==2.13.0
TORCH ?= torch
# For the tests. With dev,gguf, llama.cpp is built and its tests run too.
DEV ?= dev
ARGS ?= lighthouse@10 violin@50 forgave@90 --words 50-54 --seed 1
# Named for its extras, so that a change of DEV installs them.
DEV_INSTALLED = .venv-dev/installed-$(DEV)

.PHONY: story test lint

story: .venv/installed
	.venv/bin/keywright story $(ARGS)

test: $(DEV_INSTALLED)
	OMP_NUM_THREADS=1 .venv-dev/bin/pytest -q -n 2 --dist worksteal

lint: $(DEV_INSTALLED)
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports --no-logo --no-cache

$(DEV_INSTALLED): EXTRAS = [$(DEV)]
.venv/installed $(DEV_INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet $(TORCH)
	$(@D)/bin/pip install --quiet --editable '.$(EXTRAS)'
	touch $@
