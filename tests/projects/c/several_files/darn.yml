subject:
  program: [main.c, lib/clamp.c]
cases: cases
