inputs:
  fields: {xs: list(int)}
relations:
  - pattern: permute
  - pattern: negate
    holds: out2 == out
  - name: twice
    follow_up: join(xs, xs)
    holds: out2 == out
