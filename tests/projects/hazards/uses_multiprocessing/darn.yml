subject:
  program: ages.py
cases: cases
