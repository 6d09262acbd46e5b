tests:
  build: cc -Isrc tests/check_test.c src/span.c $(pkg-config --cflags --libs check) -o suite
  command: ./suite
