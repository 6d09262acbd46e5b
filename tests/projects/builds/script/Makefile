holds: src/main.c src/span.c
	$(CC) $^ -o $@

test: holds
	sh tests/run.sh

.PHONY: test
