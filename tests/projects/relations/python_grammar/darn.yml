subject:
  function: depth.py:deepest
inputs:
  grammar: brackets.bnf
  generate: 30
relations:
  - name: twice
    follow_up: text .. text
    holds: out2 == out
  - name: wrap
    follow_up: '"(" .. text .. ")"'
    holds: out2 == out + 1
