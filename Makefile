PYTHON ?= python3
BIN := .venv/bin
EXTRAS := heic,dicom,nifti,edf,wfdb,hf
# uv does not read pip's settings, so a mirror or a folder of wheels that pip knows is handed on.
PIP_KNOWS = $(foreach value,$(shell $(BIN)/python -m pip config get global.$(1) 2>/dev/null),--$(1) $(value))
INDEXES = --system-certs --index-strategy unsafe-best-match \
	$(foreach setting,index-url extra-index-url find-links,$(call PIP_KNOWS,$(setting)))
INSTALL = $(BIN)/uv pip install --python $(BIN)/python --constraints constraints.txt $(INDEXES)
PYTEST = pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)
LOWEST ?= .venv/lowest
LISTS := requirements.txt constraints.txt pyproject.toml

.PHONY: run test test-lowest lint install lock

run: .venv/started
	@$(MAKE) --silent .venv/complete >.venv/complete.log 2>&1 || echo "Installing the rest failed: see .venv/complete.log" &
	$(BIN)/semcont $(ARGS)

# Compiled first, since the tests start many processes, and Python may be told to keep no bytecode.
test: install
	$(BIN)/python -m compileall -q semcont
	$(BIN)/$(PYTEST)

# In an environment of its own, with each dependency at the lowest version that we allow. The test tools are current.
test-lowest: | $(BIN)/uv
	$(BIN)/uv venv --seed --allow-existing --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip compile pyproject.toml --python $(LOWEST) --extra $(EXTRAS),cluster,sega $(INDEXES) \
		--resolution lowest-direct --no-deps >$(LOWEST)/floors.txt
	$(BIN)/uv pip install --python $(LOWEST) --constraints $(LOWEST)/floors.txt $(INDEXES) --editable '.[dev]'
	$(LOWEST)/bin/$(PYTEST)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: .venv/installed

# After an upgrade that passes the tests.
lock:
	(echo '# The versions that the tests pass with. `make lock` writes it.'; \
	 $(BIN)/python -m pip list --format freeze --exclude semcont --exclude pip) >constraints.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("semcont needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv

# Enough for the dashboard and the bundled examples.
.venv/started: $(LISTS) | $(BIN)/uv
	grep -v '# later' requirements.txt | $(INSTALL) --requirements -
	$(INSTALL) --no-deps --editable .
	touch $@

# All that a user needs.
.venv/complete: $(LISTS) | $(BIN)/uv
	$(INSTALL) --editable '.[$(EXTRAS)]'
	touch $@

# And all that a developer does. Compiled now, since two test workers would each compile torch.
.venv/installed: $(LISTS) | $(BIN)/uv
	$(INSTALL) --compile-bytecode --editable '.[dev]'
	touch $@ .venv/started .venv/complete
