subject:
  function: distance.py:distance
inputs:
  generate: 40
relations:
  - name: both ways
    follow_up: [x2, y2, x1, y1]
    holds: out2 == out
  - name: move sideways
    follow_up: [x1 + 5, y1, x2 + 5, y2]
    holds: out2 == out
