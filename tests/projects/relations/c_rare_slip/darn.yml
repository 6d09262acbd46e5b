subject:
  function: fee.c:fee
inputs:
  fields: {x: int(0..1000), y: int(0..1000)}
relations:
  - pattern: permute
    holds: out2 == out and out >= (x < 960 and x or 1000 + x)
