CPPFLAGS = -Isrc

run_tests: tests/utest_test.o src/span.o
	$(CC) $^ -o $@

test: run_tests
	./run_tests

.PHONY: test
