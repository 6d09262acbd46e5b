CFLAGS = -Isrc

run_tests: tests/unity_test.c tests/harness.c src/span.c
	$(CC) $(CFLAGS) $^ -o $@

test: run_tests
	./run_tests

.PHONY: test
