# conda-forge's compilers, which `make test-latest` puts on PATH, do not see the system's Criterion.
CC = /usr/bin/cc -B/usr/bin
CPPFLAGS = -Isrc

run_tests: tests/criterion_test.o src/span.o
	$(CC) $^ -lcriterion -o $@

test: run_tests
	./run_tests

.PHONY: test
