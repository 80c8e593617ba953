PYTHON ?= python3
# The environment also holds Node, so the machine needs none.
export PATH := $(CURDIR)/.venv/bin:$(PATH)
VIEWS := $(shell find js -path js/node_modules -prune -o -path js/fixtures -prune -o -type f -print)

.PHONY: demo test lint

demo: .venv/installed
	.venv/bin/probewidgets demo $(ARGS)

test: lint
	.venv/bin/pytest -n 2 --dist loadfile
	cd js && npm test

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	cd js && npm run check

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
