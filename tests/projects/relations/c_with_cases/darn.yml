subject:
  program: spread.c
cases: cases
relations:
  - pattern: shift
    holds: out2 == out
