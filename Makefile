PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable
SHIPPED := $(patsubst src/underpaint/lab/recipes/shipped/%.toml,build/models/%.model,\
	$(wildcard src/underpaint/lab/recipes/shipped/*.toml))

.PHONY: demo test lint install-check peers bench models detectors

demo: .venv/.base
	$(BIN)/python examples/demo.py

test: .venv/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install-check:
	$(PYTHON) tests/install_check.py

peers: build/peers/.installed

# These three need UNDERPAINT_PHOTOS: see docs/benchmarks.md.
bench: .venv/.dev peers
	for name in capacity coding damage detect peers placement robust round_trips scale security speed headline; do $(BIN)/python -m benchmarks.$$name || exit; done

models: $(SHIPPED)

detectors: .venv/.dev
	mkdir -p build/detectors
	$(BIN)/python -m underpaint.lab.steganalysis.shipping build/detectors "$(UNDERPAINT_PHOTOS)"/train/*

build/models/%.model: src/underpaint/lab/recipes/shipped/%.toml | .venv/.dev
	mkdir -p $(@D)
	$(BIN)/underpaint train $< "$(UNDERPAINT_PHOTOS)"/train/coco "$(UNDERPAINT_PHOTOS)"/train/lossless -o $@ --force

build/peers/.installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --requirement $<
	$(@D)/bin/python -m pip install --quiet --no-deps steganogan==0.1.3
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

# Under --jobs the demo goes first, and so shows that it needs none of this.
.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip $(filter demo,$(MAKECMDGOALS))
	$(INSTALL) ".[train,cluster,heic,dev]"
	$(BIN)/pip install --quiet --constraint constraints.txt --no-deps sealwatch
	touch $@
