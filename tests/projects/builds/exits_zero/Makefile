CFLAGS = -Isrc

run_tests: tests/own_test.c src/span.c
	$(CC) $(CFLAGS) $^ -o $@

test: run_tests
	./run_tests

.PHONY: test
