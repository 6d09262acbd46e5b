CFLAGS = -Isrc -Iout -DWITH_UNITS

run_tests: tests/assert_test.c src/span.c out/units.h
	$(CC) $(CFLAGS) tests/assert_test.c src/span.c -o $@

out/units.h:
	mkdir -p out
	echo "typedef int unit;" > $@

test: run_tests
	./run_tests

.PHONY: test
