subject:
  function: main.ts:balance
cases: cases
