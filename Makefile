PYTHON ?= python3
BIN := .venv/bin
AXE := .venv/node_modules/axe-core/axe.min.js

.PHONY: report examples test lint fuzz crosscheck bench bench-scale error-rates

report: .venv/installed
	$(BIN)/reportgen run analyses/crabs.yaml

# Rewrites the stored results of every example; commit them if the change is meant.
examples: .venv/installed
	$(BIN)/reportgen run analyses

test: .venv/installed-dev .venv/oldest/installed $(AXE)
	$(BIN)/reportgen check analyses
	.venv/oldest/bin/reportgen check analyses
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fuzz: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --capture no tests/test_fuzzing.py --fuzz-seconds 600

crosscheck: .venv/installed-dev
	$(BIN)/python crosscheck/run.py

# A script that fails stops none of the others. The last takes half an hour, nearly all of it in R.
bench: .venv/installed-bench
	@status=0; \
	for script in studies shapes growth building sparse reading; do \
		$(BIN)/python benchmarks/$$script.py || status=1; \
	done; \
	$(BIN)/python benchmarks/studies.py usual && exit $$status

bench-scale: .venv/installed
	$(BIN)/python benchmarks/scale.py

error-rates: .venv/installed-bench
	$(BIN)/python benchmarks/error_rates.py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/oldest/installed: .venv/installed constraints-oldest.txt
	$(PYTHON) -m venv .venv/oldest
	.venv/oldest/bin/pip install --quiet --no-compile --constraint constraints-oldest.txt --editable .
	touch $@

# For the browser tests, which are skipped if there is no npm to fetch it.
$(AXE): Makefile | .venv/installed
	-npm install --silent --prefix .venv --no-save --no-audit --ignore-scripts axe-core@4.14.2 && touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
