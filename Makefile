GO ?= go
DEMO_FLAGS ?=
TEST_FLAGS ?=
BENCH_FLAGS ?=
SEED ?= 1
# BINDIR is where "go install" puts programs.
BINDIR ?= $(or $(shell $(GO) env GOBIN),$(shell $(GO) env GOPATH)/bin)

.PHONY: build install demo test test-short test-race soak bench fuzz generate check-generated check-platforms lint

build:
	CGO_ENABLED=0 $(GO) build -trimpath -o bin/decort-console ./cmd/web

install: build
	mkdir -p "$(BINDIR)"
	install -m 755 bin/decort-console "$(BINDIR)/decort-console"

demo: build
	bin/decort-console demo $(DEMO_FLAGS)

# With the flags of the program's own build, which some tests run, each package is compiled only once.
test test-short lint: export CGO_ENABLED = 0
test test-short lint: export GOFLAGS += -trimpath

# Tests that need a program which is not installed are skipped and listed at the end.
# With CONSOLE_TEST_STRICT=1 they fail instead.
test:
	@skips=$$(mktemp); \
	CONSOLE_TEST_SKIPS=$$skips $(GO) test -count=1 -parallel 6 -timeout 25m $(TEST_FLAGS) ./...; status=$$?; \
	if [ -s $$skips ]; then printf '\n======== SKIPPED: these tests did NOT run ========\n'; sort $$skips; fi; \
	rm -f $$skips; exit $$status

# The tests beside the packages, without those in e2e.
test-short:
	$(GO) test -short ./...

# All of e2e would take too long under the race detector, so it gets the tests in which much happens at once.
# The detector turns on pointer checks too. They slow SQLite's translated C, and our code has no unsafe pointers.
# The tests of i18n do nothing at once, and would compile everything again.
RACE = -race -gcflags=all=-d=checkptr=0
RACE_E2E = ^Test(TenCopies|JobsOnOneResource|Cancel|Retry|AChild|ABulk|TheSecondOfTwo|EventsArrive|ManyStreams|AWorkerThat|OnPostgreSQL.)
test-race:
	$(GO) test $(RACE) -count=1 $$($(GO) list ./internal/... | grep -v /i18n)
	$(GO) test $(RACE) -count=1 -parallel 6 -run '$(RACE_E2E)' ./e2e

# Go fuzzes one target at a time. A failing input is saved under its package's testdata, where "make test" then runs it.
FUZZ_TIME ?= 5s
fuzz:
	@grep -rHo '^func Fuzz[A-Za-z0-9]*' --include='*_test.go' internal | while IFS=': ' read -r file _ target; do \
		echo $$target; \
		$(GO) test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s -parallel 1 ./$$(dirname $$file) || exit; \
	done

# The fault campaign at full length. SEED picks its jobs and faults.
soak:
	CONSOLE_TEST_STRICT=1 CONSOLE_SOAK_JOBS=1000 CONSOLE_SOAK_SEED=$(SEED) $(GO) test -count=1 -timeout 40m -v -run FaultCampaign ./e2e

# Speed and memory beside their targets. It needs Linux and an idle machine.
bench: build
	$(GO) run ./bench $(BENCH_FLAGS)

generate:
	$(GO) tool templ generate -path internal/views

check-generated:
	$(GO) tool templ generate -check -path internal/views

# Only the compiler's verdict matters here, so it does not optimize.
check-platforms:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 $(GO) build -gcflags='all=-N -l' -o /dev/null ./cmd/web
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 $(GO) build -gcflags='all=-N -l' -o /dev/null ./cmd/web

lint:
	$(GO) vet ./...
	golangci-lint run ./...

DIST_TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: dist
dist:
	GO=$(GO) scripts/dist $(DIST_TARGETS)
