CFLAGS = -Isrc

run_tests: tests/sum_test.c src/sum.c
	$(CC) $(CFLAGS) $^ -o $@

test: run_tests
	./run_tests

.PHONY: test
