# Every target creates its own virtual environment, and needs only Python 3.11+ and make.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo serve test test-client test-windows lint bench reference messages

demo: .venv/.installed
	$(BIN)/company import data/sample/enterprises_all.md --data .demo
	$(BIN)/company-search --data .demo --location 東京 --max-employees 50 --limit 5
	$(BIN)/company-grep --data .demo "HR Tech OR 人事 OR 採用" --location 東京 --top 5
	$(BIN)/company-search --data .demo --industry 製造業 --group-by employees
	@echo "The sample's companies are fictional. Try your own: $(BIN)/company-grep --demo 物流"

serve: .venv/.installed
	$(BIN)/company serve $(FLAGS)

test: .venv/.installed-dev
	$(BIN)/pytest -n auto --dist worksteal

# The real Claude Code client against a scripted model, in a network that has only loopback.
# Linux only. It needs npm, git, unshare, ip, bubblewrap and socat.
test-client: .venv/.installed-dev
	npm install --silent --prefix .client @anthropic-ai/claude-code
	$(BIN)/python -m pip install --quiet --upgrade --target .client/uv uv
	PATH=/usr/bin:/bin .client/uv/bin/uv venv --quiet --clear --python '>=3.11,<3.15' .client/warm
	.client/uv/bin/uv pip install --quiet --cache-dir .client/uv-cache --python .client/warm .
	unshare --map-root-user --net sh -c 'ip link set lo up && $(BIN)/pytest tests/client $(FLAGS)'

# The tests on Windows Python, under Wine. The script says what it needs.
test-windows:
	scripts/wine_python.sh -m pytest -n auto $(FLAGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench RAW=enterprises_all.md, or make bench ROWS=1000000 to scale the sample up.
# FLAGS="--register FILE" adds the packed register; see docs/performance.md.
bench: .venv/.installed-bench
	PYTHONPATH=scripts $(BIN)/python -m benchmark $(RAW) $(if $(ROWS),--rows $(ROWS)) $(FLAGS)

reference: .venv/.installed
	$(BIN)/python scripts/make_reference.py > docs/reference.md

messages: .venv/.installed-dev
	$(BIN)/python scripts/make_catalogue.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@$(BIN)/python -m compileall -q tools
	@touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@$(BIN)/python -m compileall -q tools
	@touch $@ .venv/.installed
