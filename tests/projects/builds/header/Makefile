CFLAGS = -Isrc

run_tests: tests/assert_test.c
	$(CC) $(CFLAGS) $^ -o $@

test: run_tests
	./run_tests

.PHONY: test
