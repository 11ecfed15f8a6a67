# Every target sets up .venv first. Only Python 3.11 or later is needed.
PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin

.PHONY: demo test bench install-check

demo: .venv/installed
	$(BIN)/surprise video sample_media/ball.mp4 --view side-by-side --overwrite \
		-o build/demo/ball.mp4 -o build/demo/timeline.png
	@echo "Wrote build/demo/ball.mp4 and build/demo/timeline.png"

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

bench: .venv/installed
	$(BIN)/python -m benchmarks.video $(DATA)

install-check: .venv/installed
	$(BIN)/python scripts/check_install.py $(WAYS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
