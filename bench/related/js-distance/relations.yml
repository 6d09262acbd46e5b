inputs:
  fields: {x1: int, y1: int, x2: int, y2: int}
relations:
  - name: both ways
    follow_up: [x2, y2, x1, y1]
    holds: out2 == out
  - pattern: scale
  - name: turn
    follow_up: [y1, x1, y2, x2]
    holds: out2 == out
