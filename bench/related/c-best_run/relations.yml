inputs:
  fields: {xs: list(int)}
relations:
  - pattern: reverse
  - pattern: scale
  - name: start with a loss
    follow_up: join(-5, xs)
    holds: out2 == out
