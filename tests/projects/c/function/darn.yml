subject:
  function: main.c:total
cases: cases
