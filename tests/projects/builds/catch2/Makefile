CPPFLAGS += -Isrc
VERSION_2 = $(wildcard $(shell $(CXX) -print-file-name=libCatch2WithMain.a))

run_tests: tests/catch2_test.o src/span.o
	$(CXX) $^ $(if $(VERSION_2),-lCatch2WithMain,-lCatch2Main -lCatch2) -o $@

test: run_tests
	./run_tests

.PHONY: test
