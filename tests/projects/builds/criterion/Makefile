CPPFLAGS = -Isrc

run_tests: tests/criterion_test.o src/span.o
	$(CC) $^ -lcriterion -o $@

test: run_tests
	./run_tests

.PHONY: test
