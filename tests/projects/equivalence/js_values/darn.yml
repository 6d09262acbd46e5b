subject:
  function: main.mjs:describe
cases: cases
