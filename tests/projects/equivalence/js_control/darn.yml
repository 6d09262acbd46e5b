subject:
  program: main.cjs
cases: cases
