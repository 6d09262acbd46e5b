subject:
  function: main.py:run
inputs:
  grammar: grammar.bnf
  examples: ["abroad 700", "home 20"]
