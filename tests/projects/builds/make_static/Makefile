CC = gcc
CFLAGS = -O2 -Wall -Wextra -Werror -Isrc

libspan.a: src/span.o
	$(AR) rc $@ $^

run_tests: tests/assert_test.c libspan.a
	$(CC) $(CFLAGS) $^ -o $@

test: run_tests
	./run_tests

.PHONY: test
