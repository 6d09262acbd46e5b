inputs:
  fields: {x: float(-10..10)}
relations:
  - pattern: negate
  - name: mirror
    follow_up: math.pi - x
    holds: near(out2, out, 0.001)
  - name: period
    follow_up: x + 2 * math.pi
    holds: near(out2, out, 0.001)
