test: test_ring
	./test_ring

test_ring: test_ring.o ring.o

.PHONY: test
