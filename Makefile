# The usual jobs, each with its set-up. The build itself is CMakeLists.txt.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
WERROR ?= OFF

configure = cmake -S . -B $(1) --log-level=WARNING -DDARN_WERROR=$(WERROR) $(2) >/dev/null
compile = MAKEFLAGS=--no-print-directory cmake --build $(1) --parallel $(JOBS) --target $(2)
run_tests = cd $(1) && ctest --parallel $(JOBS) --output-on-failure --no-tests=error

.PHONY: all demo test test-plain test-sanitize test-editors vsix lint bench install clean
# The jobs share one build folder, and each is parallel inside.
.NOTPARALLEL:

all:
	@scripts/setup build
	@$(call configure,$(BUILD))
	@$(call compile,$(BUILD),darn)

demo: all
	$(BUILD)/darn fix -C examples/median

test: test-plain test-sanitize

test-plain:
	@scripts/setup test
	@$(call configure,$(BUILD))
	@$(call compile,$(BUILD),all)
	$(call run_tests,$(BUILD))

test-sanitize:
	@scripts/setup test
	@$(call configure,$(BUILD)/sanitize,-DDARN_SANITIZE=ON)
	@$(call compile,$(BUILD)/sanitize,tests)
	$(call run_tests,$(BUILD)/sanitize)

# Neovim is part of `make test`. These editors are too large for that.
test-editors: all vsix
	@BUILD=$(BUILD) scripts/setup editors
	tests/editors/run $(BUILD)/darn emacs helix vscode

vsix:
	@scripts/setup vsix
	@scripts/vsix $(BUILD)

lint:
	@scripts/setup lint
	@$(call configure,$(BUILD))
	@JOBS=$(JOBS) scripts/lint $(BUILD)

bench:
	@scripts/setup bench runners
	@$(call configure,$(BUILD))
	@$(call compile,$(BUILD),darn benchmarks)
	python3 bench/lay_out.py bench/subjects $(BUILD)/subjects
	python3 bench/score.py $(BUILD)/subjects --darn $(BUILD)/darn
	python3 bench/lay_out.py bench/related $(BUILD)/related
	python3 bench/relations.py $(BUILD)/related --darn $(BUILD)/darn
	python3 bench/relations.py $(BUILD)/related --darn $(BUILD)/darn --orders
	python3 bench/scale.py --darn $(BUILD)/darn
	python3 bench/explain.py bench/explanations --darn $(BUILD)/darn
	python3 bench/live.py --darn $(BUILD)/darn
	@set -e; for program in $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard bench/*.c))); do \
	    echo; echo $$program; $$program; \
	done

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD)
