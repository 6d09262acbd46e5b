inputs:
  fields: {a: int, m: int(0..20), b: int, n: int(0..20)}
relations:
  - name: swap
    follow_up: [b, n, a, m]
    holds: out2 == out
  - name: move
    follow_up: [a + 7, m, b + 7, n]
    holds: out2 == out
  - name: mirror
    follow_up: [-a - m, m, -b - n, n]
    holds: out2 == out
