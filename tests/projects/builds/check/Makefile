CPPFLAGS = -Isrc

run_tests: tests/check_test.o src/span.o
	$(CC) $^ $(shell pkg-config --libs check) -o $@

test: run_tests
	./run_tests

.PHONY: test
