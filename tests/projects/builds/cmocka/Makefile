CFLAGS = -Isrc

run_tests: tests/cmocka_test.c src/span.c
	$(CC) $(CFLAGS) $^ -lcmocka -o $@

test: run_tests
	./run_tests

.PHONY: test
