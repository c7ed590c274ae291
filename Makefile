PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
SURVEY := runs/survey-demo

.PHONY: install demo survey-demo test lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: $(INSTALLED)
	$(BIN)/python -m gpr_lightning +experiment=ablation_oem budget=quick

survey-demo: $(INSTALLED)
	$(BIN)/gpr-lightning model=sesm_yolo data.images=3000 budget.samples=24000 budget.passes=0 \
		budget.validations=3 out=$(SURVEY)/model
	test -f $(SURVEY)/road/true_defects.csv || $(BIN)/gpr-lightning simulate --survey-km 2 --seed 7 --out $(SURVEY)/road
	$(BIN)/gpr-lightning predict $(SURVEY)/model/model.safetensors $(SURVEY)/road/survey.rd3 --out $(SURVEY)/found --overwrite
	$(BIN)/gpr-lightning evaluate $(SURVEY)/found $(SURVEY)/road/true_defects.csv

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# One thread each, or the test processes fight over the cores.
test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
