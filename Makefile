PYTHON ?= python3
OUT ?= out
BIN := $(CURDIR)/.venv/bin
TREE := build/tree

.PHONY: help run test pytest compiled programs lint docs acceptance bench publish

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-11s %s\n", $$1, $$2}' Makefile

run: .venv/installed ## build the built-in Bible data and run both studies on it, into out/
	@"$(BIN)/stylegauge" build bible --out "$(OUT)/bible"
	@"$(BIN)/stylegauge" overlap "$(OUT)/bible" --out "$(OUT)/overlap"
	@"$(BIN)/python" examples/word_substitution.py "$(OUT)/bible" "$(OUT)/substitution"
	@"$(BIN)/python" examples/bible_verses.py "$(OUT)/bible" "$(OUT)/substitution/seed0.txt" "$(OUT)/verses"
	@"$(BIN)/stylegauge" audit "$(OUT)/verses/modern.txt" "$(OUT)/verses/word_swaps.txt" \
		--sources "$(OUT)/verses/kjv.txt" --to simple --out "$(OUT)/audit"

test: .venv/installed-dev programs ## lint, types, import direction and tests
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

pytest: .venv/installed-dev compiled
	"$(BIN)/pytest" -q --numprocesses 2 --dist loadfile

# pip compiles what it installs, but not an editable project. Where Python may write no bytecode
# itself, every process would compile the source again.
compiled: .venv/installed
	@"$(BIN)/python" -m compileall -q stylegauge builders cards trainers

programs: ## install Chromium and pdflatex for the tests, or say how
	@bash .ci/install-programs

docs: .venv/installed-dev ## write the reference from the code, and build the manual into site/
	"$(BIN)/python" docs/reference/generate.py
	"$(BIN)/mkdocs" build --quiet
	@echo "To read it with search, run: $(BIN)/mkdocs serve"

acceptance: .venv/installed-dev ## the full studies and simulations, and the pages in Firefox
	@bash .ci/install-programs acceptance
	"$(BIN)/pytest" -q -m acceptance

bench: .venv/installed-dev compiled ## time stylegauge beside its peers; ONLY="bleu audit" picks some
	@"$(BIN)/python" benchmarks/speed.py $(ONLY)
	@test -n "$(ONLY)" || "$(BIN)/python" benchmarks/growth.py

publish: .venv/installed ## with NAMESPACE=you: put the datasets, metrics and models of out/ on the Hub
	@test -n "$(NAMESPACE)" || { echo "error: Give NAMESPACE=your-hub-name." >&2; exit 2; }
	@"$(BIN)/python" examples/publish_all.py "$(OUT)" "$(NAMESPACE)" $(FLAGS)

# mypy and import-linter do not follow the package mapping of setup.py, so they read links.
lint: .venv/installed-dev ## the checks of `make test` that run no test
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	@rm -rf $(TREE) && mkdir -p $(TREE)/stylegauge
	@for part in stylegauge/* builders cards evaluate_modules trainers; do \
		ln -s "$(CURDIR)/$$part" $(TREE)/stylegauge/; done
	cd $(TREE) && "$(BIN)/mypy" --config-file ../../pyproject.toml --cache-dir ../mypy stylegauge \
		../../tests/typed_results.py
	cd $(TREE) && "$(BIN)/lint-imports" --config ../../pyproject.toml --no-cache

.venv/installed: pyproject.toml setup.py constraints.txt
	@test -x "$(BIN)/pip" || $(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	"$(BIN)/pip" install --quiet --constraint constraints.txt --editable ".[dev]"
	@touch $@
