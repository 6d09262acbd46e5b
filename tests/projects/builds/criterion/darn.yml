tests:
  build: cc -Isrc tests/criterion_test.c src/span.c -lcriterion -o suite
  command: ./suite --jobs 1
