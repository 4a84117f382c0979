PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

# `make build` builds the sample in input/. `make build INPUT=path/to/html` builds yours.
SOURCE := $(if $(INPUT),"$(INPUT)",--config input/includemap.toml)

.PHONY: build site serve test tests test-oldest test-windows lint format bench programs

build site: $(VENV)/installed
	$(BIN)/includemap build $(SOURCE)

serve: $(VENV)/installed
	$(BIN)/includemap serve $(SOURCE)

test tests: $(VENV)/installed-dev programs
	$(BIN)/pytest --numprocesses auto --dist worksteal

# The same with the oldest dependencies that pyproject.toml allows. For another Python, set PYTHON and a new VENV.
test-oldest:
	mkdir -p $(VENV)
	sed -n '/^dependencies/,/^]/s/^ *"\([^>]*\)>=\([^,"]*\).*/\1==\2/p' pyproject.toml > $(VENV)/oldest.txt
	$(MAKE) test VENV=$(VENV)/oldest PINS="--constraint $(VENV)/oldest.txt"

# The tests that can run on Windows, under Wine. `make test-windows TESTS=tests/patch` runs some of them.
# `QUICK=` adds the slowest tests, and every case of the others.
QUICK := 1
test-windows: $(VENV)/installed
	QUICK=$(QUICK) sh tests/wine/run.sh $(VENV)/windows $(BIN)/pip --numprocesses auto --dist worksteal $(TESTS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict generator
	$(BIN)/lint-imports --no-cache

format: $(VENV)/installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: $(VENV)/installed-dev programs
	$(BIN)/python -m benchmarks $(BENCH)

programs:
	@sh tests/install-programs.sh

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check $(PINS) --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --disable-pip-version-check $(PINS) --editable '.[dev]'
	touch $@
