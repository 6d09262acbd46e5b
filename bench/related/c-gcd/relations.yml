inputs:
  fields: {a: int(1..1000), b: int(1..1000)}
relations:
  - pattern: permute
  - pattern: scale
  - name: add one to the other
    follow_up: [a + b, b]
    holds: out2 == out
