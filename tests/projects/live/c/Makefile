test: test_scale test_shift
	./test_scale
	./test_shift

test_%: test_%.c rates.c
	$(CC) -o $@ $^
