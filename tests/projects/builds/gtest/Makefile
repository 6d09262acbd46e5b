CPPFLAGS = -Isrc

run_tests: tests/gtest_test.o src/span.o
	$(CXX) $^ -lgtest_main -lgtest -pthread -o $@

test: run_tests
	./run_tests

.PHONY: test
