inputs:
  fields: {n: int(0..20), k: int(0..20)}
relations:
  - name: symmetry
    follow_up: [n, n - k]
    holds: out2 == out
  - name: Pascal
    when: k < n
    follow_ups:
      - [n, k + 1]
      - [n + 1, k + 1]
    holds: out3 == out + out2
  - name: one more item
    follow_up: [n + 1, k]
    when: k <= n
    holds: out2 >= out
