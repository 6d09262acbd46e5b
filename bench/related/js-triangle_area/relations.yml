inputs:
  fields: {ax: int, ay: int, bx: int, by: int, cx: int, cy: int}
relations:
  - name: next corner
    follow_up: [bx, by, cx, cy, ax, ay]
    holds: out2 == out
  - pattern: shift
    holds: out2 == out
  - name: shear
    follow_up: [ax + ay, ay, bx + by, by, cx + cy, cy]
    holds: out2 == out
