CPPFLAGS = -Isrc $(CATCH2_FLAGS)
CATCH2_LIBS ?= -lCatch2WithMain

run_tests: tests/catch2_test.o src/span.o
	$(CXX) $^ $(LDFLAGS) $(CATCH2_LIBS) -o $@

test: run_tests
	./run_tests

.PHONY: test
