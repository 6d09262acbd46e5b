subject:
  function: main.py:run
inputs:
  grammar: grammar.bnf
  examples: ["size=900&page=2", "page=1"]
