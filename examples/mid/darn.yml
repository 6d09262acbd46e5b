# The example of METARO³ (Wu and Dong): three relations, and no expected output.
subject:
  program: mid.c
inputs:
  fields: {x: int, y: int, z: int}
relations:
  - name: MR1
    follow_up: [x + abs(x), y + abs(y), z + abs(z)]
    holds: out2 == out + abs(out)
  - name: MR2
    follow_up: [-x, -y, -z]
    holds: out2 == -out
  - name: MR3
    pattern: permute
