inputs:
  fields: {xs: list(int)}
relations:
  - pattern: permute
  - pattern: shift
    holds: out2 == out
  - pattern: negate
    holds: out2 == out
