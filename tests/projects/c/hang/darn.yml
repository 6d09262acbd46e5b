subject:
  program: main.c
cases: cases
timeout: 1
