test: adult_test
	./adult_test

adult_test: adult_test.c adult.c
	$(CC) $^ -o $@
