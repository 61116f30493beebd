# Every target sets up what it needs in .venv. Only Python 3.11 or later and a C compiler must be there.
PYTHON ?= python3
BIN := .venv/bin
KERNEL_SOURCES := $(shell find argsample csrc -name '*.pyx' -o -name '*.pxd' -o -path 'csrc/*.[ch]')

.PHONY: build dev demo test lint clean
.NOTPARALLEL:

build: .venv/installed .venv/built

dev: .venv/installed-dev .venv/built

demo: build
	rm -rf demo-run
	$(BIN)/argsample sample examples/demo.vcf --mutation-rate 2e-8 --recombination-rate 2e-8 -o demo-run

test: dev
	$(BIN)/pytest

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint $(filter argsample/%,$(KERNEL_SOURCES))
	$(BIN)/mypy

clean:
	rm -rf .venv build dist demo-run *.egg-info
	find argsample -name '*.so' -delete

$(BIN)/python:
	$(PYTHON) -m venv .venv

# pip compiles everything afresh, so older objects in build/ must not be copied over its work.
.venv/installed .venv/installed-dev: pyproject.toml setup.py | $(BIN)/python
	rm -rf build
	$(BIN)/python -m pip install --quiet --disable-pip-version-check "cython>=3.0" "setuptools>=77" \
		--editable ".$(if $(findstring dev,$@),[dev])"
	touch $@ .venv/installed .venv/built

.venv/built: $(KERNEL_SOURCES)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@
