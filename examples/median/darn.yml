subject:
  program: median.c
cases: cases
