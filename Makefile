# Every target does its own set-up, inside .deps/. To run go by hand, first
# `make libraries` and `. .deps/env`.

# $(CONDA) is micromamba, mamba or conda, fetched if need be.
CONDA := .make/conda
CONDA_CREATE := $(CONDA) create --yes --quiet --override-channels --channel conda-forge --prefix
WITH_LIBRARIES := . .deps/env &&
GO := $(WITH_LIBRARIES) go

LINTERS := golangci-lint=2.12.2 ruff=0.16.9 mypy=2.3.0
# Named after the versions, so that changing one installs it.
LINT := .deps/lint-$(firstword $(shell echo $(LINTERS) | cksum))
PYTHON_FILES := $(shell find . \( -name '.?*' -o -name out -o -name dist -o -name node_modules \) -prune -o -name '*.py' -print)

# The editor's page, which is embedded. Node comes from conda-forge unless 20.19 or later is installed.
PAGE := cmd/internal/editor/page
BUNDLE := cmd/internal/editor/assets/bundle/main.js
NODE := $(shell node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 100 + +b < 2019 ? 1 : 0)' 2>/dev/null \
	&& command -v npm >/dev/null || echo .deps/node/installed)
NPM := cd $(PAGE) && PATH="$(CURDIR)/.deps/node/bin:$$PATH" npm

.PHONY: build test test-race demo docs bench lint libraries clean

build: libraries $(BUNDLE)
	$(GO) build -o bin/gander ./cmd/gander

# Into PREFIX/lib/gander, with its libraries, and linked from PREFIX/bin.
PREFIX ?= $(HOME)/.local
.PHONY: install dist test-packages
install: libraries
	.make/package install "$(PREFIX)"

# An archive that works wherever it is unpacked.
dist: libraries
	.make/package dist

test-packages:
	.make/test-packages

test: libraries .deps/s3/installed $(BUNDLE)
	$(NPM) run --silent test
	$(GO) test ./...

test-race: libraries .deps/s3/installed .deps/postgis/installed $(BUNDLE)
	$(GO) test -race -timeout 30m ./...

demo: build
	bin/gander tutorial out/demo --force
	bin/gander run -C out/demo tutorial.yaml

# Renews the generated pages, tables and pictures under docs/.
docs: libraries
	$(GO) test ./cmd/gander -run '^TestManualIsCurrent$$' -count 1 -update-docs

# BENCH holds flags and workload names: make bench BENCH='-scale 0.1 nearest'
bench: build .deps/bench/installed .deps/postgis/installed
	$(GO) run ./bench $(BENCH)

lint: libraries $(LINT)/installed $(PAGE)/node_modules/installed
	$(NPM) run --silent lint
	$(WITH_LIBRARIES) $(LINT)/bin/golangci-lint run
	$(GO) vet ./...
ifneq ($(PYTHON_FILES),)
	$(LINT)/bin/ruff check --no-cache $(PYTHON_FILES)
	$(LINT)/bin/mypy --cache-dir .deps/mypy --disallow-untyped-defs --ignore-missing-imports $(PYTHON_FILES)
endif

libraries:
	@.make/libraries

$(BUNDLE): $(PAGE)/node_modules/installed $(PAGE)/tsconfig.json $(shell find $(PAGE)/src)
	$(NPM) run --silent build
	touch $@

$(PAGE)/node_modules/installed: $(PAGE)/package.json $(PAGE)/package-lock.json | $(NODE)
	$(NPM) ci --loglevel error --ignore-scripts --no-audit --no-fund
	touch $@

.deps/node/installed:
	rm -rf $(@D)
	$(CONDA_CREATE) "$(CURDIR)/$(@D)" 'nodejs>=22.18'
	touch $@

$(LINT)/installed:
	rm -rf $(LINT)
	$(CONDA_CREATE) "$(CURDIR)/$(LINT)" $(LINTERS)
	touch $@

# A real S3 server, which the tests start on loopback.
.deps/s3/installed:
	rm -rf $(@D)
	$(CONDA_CREATE) "$(CURDIR)/$(@D)" seaweedfs=4.18
	touch $@

# The benchmark's peers. DuckDB installs its extensions under HOME.
.deps/bench/installed: bench/peers/conda-forge.txt bench/peers/requirements.txt
	rm -rf $(@D)
	$(CONDA_CREATE) "$(CURDIR)/$(@D)" --file bench/peers/conda-forge.txt
	$(@D)/bin/python -m pip install --quiet --requirement bench/peers/requirements.txt
	HOME="$(CURDIR)/$(@D)" $(@D)/bin/python bench/peers/extensions.py
	touch $@

# A real database for the tests. It brings another PROJ, so it has a folder of its own.
test: .deps/postgis/installed
.deps/postgis/installed:
	rm -rf $(@D)
	$(CONDA_CREATE) "$(CURDIR)/$(@D)" postgresql=18 postgis=3.6
	touch $@

# Other programs that read and validate the outputs, for the tests.
test test-race: .deps/readers/installed
.deps/readers/installed:
	rm -rf $(@D)
	$(CONDA_CREATE) "$(CURDIR)/$(@D)" gdal=3.13 libgdal-arrow-parquet pip
	$(@D)/bin/python -m pip install --quiet geoparquet-validator==0.2.0
	touch $@

clean:
	rm -rf bin dist out .deps $(PAGE)/node_modules $(dir $(BUNDLE))

# Real Spark, with two executors on loopback, which get the archive of `make dist`.
SPARK := JAVA_HOME="$(CURDIR)/.deps/spark/lib/jvm" GANDER_ARCHIVE="$$(echo "$(CURDIR)"/dist/gander-*.tar.gz)" .deps/spark/bin/python
.PHONY: test-spark bench-spark
test-spark: dist .deps/spark/installed
	$(SPARK) -m unittest discover --verbose --start-directory cmd/gander-spark

# Times Spark against plain gander. BENCH holds flags for the data: make bench-spark BENCH='-scale 4'
bench-spark: dist .deps/spark/installed
	rm -rf out/bench-spark
	$(GO) run ./bench -generate -data out/bench-spark $(BENCH) point_join overlay_coverage
	$(SPARK) cmd/gander-spark/overhead.py out/bench-spark/seed-*

.deps/spark/installed: cmd/gander-spark/requirements.txt
	rm -rf $(@D)
	$(CONDA_CREATE) "$(CURDIR)/$(@D)" python=3.11 openjdk=17 pip
	$(@D)/bin/python -m pip install --quiet --requirement $<
	touch $@
