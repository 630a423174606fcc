PYTHON ?= python3
BIN := .venv/bin
UV := .tools/bin/uv
INSTALL := $(UV) pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt
EVERYTHING := cloning,meeteval,nemo,whisperx,tts,test
PREFIX ?= $(HOME)/.local
EXTRAS ?= tts

.PHONY: demo install setup test test-all lint browser bench constraints

demo: .venv/.base
	@$(BIN)/voxloom demo

# All of it, Python too, goes under PREFIX, so that the checkout can be deleted.
install: | $(UV)
	mkdir -p "$(PREFIX)/bin" "$(PREFIX)/lib/voxloom"
	python=$$(.tools/bin/python deploy/find_python.py "$(PREFIX)/lib/voxloom/python") \
		&& $(UV) venv --quiet --allow-existing --python "$$python" "$(PREFIX)/lib/voxloom/venv"
	$(UV) pip install --quiet --compile-bytecode --python "$(PREFIX)/lib/voxloom/venv/bin/python" \
		--constraint constraints.txt --reinstall-package voxloom ".[$(EXTRAS)]"
	ln -sf ../lib/voxloom/venv/bin/voxloom "$(PREFIX)/bin/voxloom"
	@echo "Installed as $(PREFIX)/bin/voxloom"

setup: .venv/.everything browser

test: setup lint
	$(BIN)/pytest -m "not slow"

test-all: setup lint
	$(BIN)/pytest

lint: .venv/.everything
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Debian's Chromium where it can be installed, and otherwise Playwright's own.
browser: .venv/.everything
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| command -v google-chrome >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null; } \
		|| $(BIN)/playwright install chromium \
		|| echo "Chromium could not be installed, so the browser tests will be skipped."

bench: .venv/.everything
	$(BIN)/python -m benchmarks.build_speed
	$(BIN)/python -m benchmarks.doors
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.workers
	$(BIN)/python -m benchmarks.exchange
	$(BIN)/python -m benchmarks.scoring
	$(BIN)/python -m benchmarks.finetuning
	$(BIN)/python -m benchmarks.evaluating
	$(BIN)/python -m benchmarks.augmenting
	$(BIN)/python -m benchmarks.simulating
	$(BIN)/python -m benchmarks.searching
	$(BIN)/python -m benchmarks.dashboard
	$(BIN)/python -m benchmarks.scale 400000
	$(BIN)/python -m benchmarks.scale 4000000

constraints: $(UV)
	$(UV) pip compile --quiet --all-extras --python-version 3.12 --no-annotate --no-header --output-file constraints.txt pyproject.toml

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv py-rattler

$(BIN)/python: | $(UV)
	python=$$(.tools/bin/python deploy/find_python.py .tools/python) && $(UV) venv --quiet --python "$$python" .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python $(UV)
	$(INSTALL) --editable .
	@touch $@

.venv/.everything: pyproject.toml constraints.txt | $(BIN)/python $(UV)
	$(INSTALL) --editable ".[$(EVERYTHING)]"
	@touch $@ .venv/.base
