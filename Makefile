VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
GOLANGCI_LINT ?= $(firstword $(wildcard .tools/bin/golangci-lint) golangci-lint)
ACTIONLINT ?= $(firstword $(wildcard .tools/release/bin/actionlint) actionlint)
SHELLCHECK ?= $(firstword $(wildcard .tools/release/bin/shellcheck) shellcheck)
GORELEASER ?= $(firstword $(wildcard .tools/release/bin/goreleaser) goreleaser)
TAGS := agents,boxes,tools

.PHONY: build reference release test test-tools test-agents test-boxes lint demo bench stress

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-X git-dex/cmd.version=$(VERSION)' -o .build/git-dex ./cmd/git-dex

# A test fails while this page is behind the help texts.
reference:
	go run ./cmd/git-dex man --markdown >docs/commands.md.new
	mv docs/commands.md.new docs/commands.md

# Fills dist/ and publishes nothing. Without a tag v*, the version is 0.0.0-gCOMMIT.
# RELEASE_URL is where the Homebrew formula looks for the archives.
RELEASE_URL ?= file://$(CURDIR)/dist
release:
	RELEASE_URL='$(RELEASE_URL)' RELEASE_VERSION='$(if $(filter v%,$(VERSION)),$(VERSION:v%=%),0.0.0-g$(VERSION))' \
		$(GORELEASER) release --snapshot --clean

# Needs Go, git and bubblewrap. DEX_TEST_GIT=/path/to/git picks another git.
# Go's test cache does not notice a change in the program that a test builds, hence -count. `make lint` runs vet.
# Many scripts wait for a time limit, so more run at once than there are cores. GOFLAGS=-race adds the race detector.
test:
	go test -count=1 -vet=off -timeout 20m -parallel $$((2 * $$(getconf _NPROCESSORS_ONLN))) ./...

# Needs further real tools, which .ci/tools installs.
test-tools:
	PATH="$(CURDIR)/.tools/python/bin:$$PATH" go test -count=1 -tags tools -run 'TestTools|TestInstall|TestDemo' ./cmd/git-dex ./cmd/rig/demo

# Drives real coding CLIs against a scripted model, with no network.
# Needs Linux, iproute2, procps, Node.js and 2 GB for the CLIs.
test-agents: .tools/agents/installed
	go test -count=1 -timeout 20m -tags agents ./cmd/rig/agents

.tools/agents/installed: cmd/rig/agents/package.json
	mkdir -p $(@D)
	cp $< $(@D)
	cd $(@D) && npm install --no-package-lock --no-audit --no-fund
	touch $@

# Runs one suite on a real sshd, podman and Kubernetes, each in private namespaces.
# Needs Linux, root and what .ci/tools installs. ENGINES="ssh podman" picks some.
test-boxes:
	go test -count=1 -timeout 15m -tags boxes ./cmd/rig/boxes

# The linter's cache holds absolute paths, so each checkout has its own.
lint:
	GOLANGCI_LINT_CACHE="$(CURDIR)/.build/lint" $(GOLANGCI_LINT) run --allow-parallel-runners ./...
	$(ACTIONLINT) -shellcheck $(SHELLCHECK) .github/workflows/*.yml
	$(SHELLCHECK) install.sh .ci/*
	go vet -tags $(TAGS) ./...
	CGO_ENABLED=0 GOOS=darwin go build ./...
	CGO_ENABLED=0 GOOS=windows go build ./...

# One whole job with a scripted agent. Needs only Go and git.
demo:
	@go run ./cmd/rig/demo

bench:
	go run ./cmd/rig/bench

stress:
	go run ./cmd/rig/stress
