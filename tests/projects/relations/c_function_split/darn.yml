subject:
  function: sum.c:sum
relations:
  - name: split
    follow_ups:
      - ['slice(values, 1, n // 2)', n // 2]
      - ['slice(values, n // 2 + 1)', n - n // 2]
    holds: out == out2 + out3
