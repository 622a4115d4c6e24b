# The flags never vary: a change of any of them compiles Kubernetes again.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -trimpath,$(shell go env GOFLAGS)) -trimpath

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X github.com/backlot-testbed/backlot/internal/cluster.version=$(VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# The tools are pinned here, and stay out of go.mod.
CONTROLLER_GEN_VERSION := v0.23.0
GOLANGCI_LINT_VERSION := v2.15.0
GOPROTOC_VERSION := v0.5.0
KARMADA_VERSION := v1.19.2
CONTROLLER_GEN := bin/tools/$(CONTROLLER_GEN_VERSION)/controller-gen
GOLANGCI_LINT := bin/tools/$(GOLANGCI_LINT_VERSION)/golangci-lint
GOPROTOC := bin/tools/$(GOPROTOC_VERSION)/goprotoc
KARMADA := bin/tools/karmada-$(KARMADA_VERSION)

GO_TEST := BACKLOT_BINARY=$(CURDIR)/bin/backlot go test -vet=off -count=1 -parallel=4 -timeout=20m

.PHONY: help run build test conformance interop lint vet generate check-generated check-darwin dist clean

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' Makefile

run: build ## Start a cluster with the first example.
	bin/backlot up -f examples/cluster.yaml

build: ## Build bin/backlot.
	go build -ldflags '$(LDFLAGS)' -o bin/backlot ./cmd/backlot

# With RACE=1 these run under the race detector, which needs a C compiler. Either way each test runs once.
RACY := $(if $(RACE),./controllers/... ./internal/fakes/... ./test/integration/...)

test: build ## Run the tests. RACE=1 runs those of the fakes and controllers under the race detector.
	@$(GO_TEST) $(if $(RACY),$(filter-out $(shell go list $(RACY)),$(shell go list ./...)),./...)
	$(if $(RACY),CGO_ENABLED=1 $(GO_TEST) -race $(RACY))

# The suite needs more modules than Backlot does, so it is built with a copy of go.mod.
SUITE := -modfile=bin/conformance/go.mod -mod=mod -ldflags='-s -w'

conformance: build ## Run Kubernetes' Conformance specs, on Linux. KWOK=DIR also runs them on KWOK, and compares.
	mkdir -p bin/conformance && cp go.mod go.sum bin/conformance
	go test $(SUITE) -vet=off -c -o bin/conformance/e2e.test k8s.io/kubernetes/test/e2e
	go build $(SUITE) -o bin/conformance/ github.com/onsi/ginkgo/v2/ginkgo k8s.io/kubernetes/cmd/kubectl
	test/conformance/run.sh backlot
	$(if $(KWOK),test/conformance/run.sh kwok $(abspath $(KWOK)))
	go run ./test/conformance bin/conformance/backlot.json $(if $(KWOK),bin/conformance/kwok.json)

interop: build $(KARMADA)/descheduler ## Run Karmada's scheduler and descheduler against Backlot, on Linux.
	test/interop/run.sh $(abspath $(KARMADA)) "$$(go list -m -f '{{.Dir}}' github.com/karmada-io/karmada@$(KARMADA_VERSION))"

lint: $(GOLANGCI_LINT) ## Run golangci-lint.
	$(GOLANGCI_LINT) run

vet: ## Run go vet.
	go vet ./...

generate: $(CONTROLLER_GEN) $(GOPROTOC) ## Write the estimator's messages, the deep copies, CRDs, RBAC and JSON Schemas.
	go build -o $(dir $(GOPROTOC)) google.golang.org/protobuf/cmd/protoc-gen-go
	PATH="$(abspath $(dir $(GOPROTOC))):$$PATH" $(GOPROTOC) --go_out=paths=source_relative:. internal/fakes/estimator/pb/estimator.proto
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:artifacts:config=config/crd/bases
	$(CONTROLLER_GEN) rbac:roleName=backlot-manager 'paths={./controllers/...,./internal/fakes/...,./cmd/manager}'
	cd examples/operator && $(abspath $(CONTROLLER_GEN)) object crd rbac:roleName=website-manager webhook paths=./... output:crd:artifacts:config=config/crd/bases
	rm -f schemas/*.json
	go run ./schemas/generate config/crd/bases schemas

GENERATED = find api config schemas examples/operator internal/fakes/estimator/pb -type f | sort | xargs cksum

check-generated: ## Fail if generated files or go.mod are out of date.
	@before=$$($(GENERATED)) && $(MAKE) -s generate && [ "$$before" = "$$($(GENERATED))" ] || \
		{ echo 'The generated files were out of date; commit the result of `make generate`.'; exit 1; }
	go mod tidy -diff
	go list -m all >/dev/null

check-darwin: ## Compile the packages that have platform code for macOS.
	GOOS=darwin GOARCH=arm64 go build ./internal/folder ./internal/control ./testbed/...

dist: ## Make release archives in dist/.
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=backlot-$(VERSION)-$${platform%/*}-$${platform#*/}; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -ldflags '$(LDFLAGS)' -o dist/$$name/backlot ./cmd/backlot; \
		cp -R LICENSE README.md CHANGELOG.md docs examples dist/$$name; \
		mkdir dist/$$name/schemas; \
		cp schemas/*.json dist/$$name/schemas; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done

clean: ## Remove what was built.
	rm -rf bin dist

$(CONTROLLER_GEN):
	GOBIN=$(abspath $(@D)) go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)

$(GOPROTOC):
	GOBIN=$(abspath $(@D)) go install github.com/jhump/goprotoc/cmd/goprotoc@$(GOPROTOC_VERSION)

$(KARMADA)/descheduler:
	GOBIN=$(abspath $(@D)) go install $(foreach name,scheduler descheduler,github.com/karmada-io/karmada/cmd/$(name)@$(KARMADA_VERSION))

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
