inputs:
  fields: {xs: list(int)}
relations:
  - pattern: permute
  - pattern: idempotent
  - pattern: negate
    holds: words(out2) == reversed(map(words(out), function(v) return -v end))
