tests:
  build: cc area.c -o area
subject:
  command: ./area {args}
inputs:
  fields: {width: int(1..50), height: int(1..50)}
  generate: 20
relations:
  - name: turn
    follow_up: [height, width]
    holds: out2 == out
  - pattern: scale
    holds: out2 == out * by * by
