subject:
  program: main.c
cases: cases
