PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
SURVEY := runs/survey-demo
PEER_INSTALLED := .venv-peer/installed
BENCH = $(BIN)/python -m benchmarks.speed $(if $(DATA),--data "$(DATA)") $(OPTIONS)

.PHONY: install demo survey-demo bench bench-gpu accuracy test lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: $(INSTALLED)
	$(BIN)/python -m gpr_lightning +experiment=ablation_oem budget=quick

survey-demo: $(INSTALLED)
	$(BIN)/gpr-lightning data.images=3000 budget.samples=24000 budget.passes=0 \
		budget.validations=3 out=$(SURVEY)/model
	test -f $(SURVEY)/road/true_defects.csv || $(BIN)/gpr-lightning simulate --survey-km 2 --seed 7 --out $(SURVEY)/road
	$(BIN)/gpr-lightning predict $(SURVEY)/model/model.safetensors $(SURVEY)/road/survey.rd3 --out $(SURVEY)/found --overwrite
	$(BIN)/gpr-lightning evaluate $(SURVEY)/found $(SURVEY)/road/true_defects.csv

$(PEER_INSTALLED): benchmarks/tasks/peer-requirements.txt
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/python -m pip install --quiet --requirement $<
	touch $@

bench: $(INSTALLED) $(PEER_INSTALLED)
	$(BENCH)

bench-gpu: $(INSTALLED) $(PEER_INSTALLED)
	$(BENCH) --device cuda --repeats 2 --peer-minutes 0.5

accuracy: $(INSTALLED) $(PEER_INSTALLED)
	$(BIN)/python -m benchmarks.accuracy --data "$(DATA)" $(OPTIONS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# One thread each, or the test processes fight over the cores.
test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
