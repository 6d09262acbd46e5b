subject:
  function: main.py:run
inputs:
  grammar: grammar.bnf
  examples: ["a='#b'", "a=b #a"]
