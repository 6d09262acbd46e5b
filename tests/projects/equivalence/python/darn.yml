subject:
  function: main.py:report
cases: cases
