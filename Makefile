PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test lint train bench

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -e ".[test]"
	touch $@

run: install
	$(BIN)/riskdesk serve $(ARGS)

test: install
	$(BIN)/python -m pytest $(ARGS)

train: install
	$(BIN)/python train_all.py $(ARGS)

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

lint: install .mypy-links
	$(BIN)/python -m pip install --quiet -e ".[lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p riskdesk.core -p riskdesk.dashboard
	PYTHONPATH=.mypy-links $(BIN)/lint-imports

# mypy and import-linter cannot follow an editable install's import hook.
.mypy-links:
	mkdir -p $@/riskdesk
	ln -s ../../core ../../dashboard $@/riskdesk/
