tests:
  build: "[ -f Makefile ] || (autoreconf -i && ./configure); make bounds"
  command: make check
