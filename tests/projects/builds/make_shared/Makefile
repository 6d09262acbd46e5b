CC = clang
CFLAGS = -std=c89 -pedantic -Wall -Werror -Isrc

libspan.so: src/span.c
	$(CC) $(CFLAGS) -fPIC -shared $^ -o $@

run_tests: tests/assert_test.c libspan.so
	$(CC) $(CFLAGS) $< -L. -lspan -o $@

check: run_tests
	LD_LIBRARY_PATH=. ./run_tests

.PHONY: check
