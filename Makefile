PYTHON ?= python3
# The environment also holds Node, so the machine needs none.
export PATH := $(CURDIR)/.venv/bin:$(PATH)
VIEWS := $(shell find js -path js/node_modules -prune -o -path js/fixtures -prune -o -type f -print)
TORCH ?= 2.13.0
PYTEST := -m pytest -n 2 --dist loadfile
# `make check` leaves these out. They start browsers, kernels or real models, or simulate many runs.
SLOW := tests/browser tests/training tests/report tests/methods/probes/test_verification.py \
	tests/test_notebooks.py tests/test_docs.py tests/test_cli.py \
	tests/study tests/views tests/readers/test_limits.py \
	tests/models/test_embedded.py tests/models/test_served.py tests/models/test_functions.py \
	tests/widgets/test_kernel.py tests/report/test_report.py \
	tests/methods/estimation/test_estimate.py tests/methods/estimation/test_discover.py \
	tests/methods/comparison/test_conclusions.py

.PHONY: demo check test test-oldest test-train lint neighbours

demo: .venv/installed
	.venv/bin/probewidgets demo $(ARGS)

check: lint
	.venv/bin/python $(PYTEST) -q $(addprefix --ignore=,$(SLOW))

test: lint
	.venv/bin/python $(PYTEST)
	cd js && npm test

# The package is imported from the checkout, whose views .venv's install has built. The two
# longest tests are left out: others cover the same libraries.
test-oldest: .tools/oldest/installed
	PYTHONPATH="$(CURDIR)" PATH="$(CURDIR)/.tools/oldest/bin:$$PATH" \
		.tools/oldest/bin/python $(PYTEST) --ignore=tests/browser \
		--ignore=tests/study/test_kills.py -k "not test_the_demo_probes_a_real_model"

# Adds the extra `train` to .venv. Without it, the tests that train a judge are skipped.
test-train: .venv/installed-dev
	.venv/bin/python -m pip install --quiet "torch==$(TORCH)"
	.venv/bin/uv pip install --quiet --python .venv/bin/python -r pyproject.toml --extra train
	.venv/bin/python -m pytest tests/training

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	cd js && npm run check

neighbours: .venv/installed-dev
	.venv/bin/python -m scripts.check_neighbours

.venv/bin/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "probewidgets needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# Installing also builds the views.
.venv/installed: pyproject.toml $(VIEWS) | .venv/bin/python
	.venv/bin/python -m pip install --quiet -e ".[local]"
	touch $@

.venv/installed-dev: pyproject.toml $(VIEWS) | .venv/bin/python
	.venv/bin/python -m pip install --quiet -e ".[local,dev]"
	touch $@ .venv/installed

.tools/oldest/installed: pyproject.toml .ci/oldest.txt | .venv/installed-dev
	.venv/bin/uv venv --quiet --clear --python .venv/bin/python .tools/oldest
	.venv/bin/uv pip install --quiet --python .tools/oldest/bin/python --compile-bytecode \
		--requirement pyproject.toml --extra local --extra dev --constraint .ci/oldest.txt
	touch $@
