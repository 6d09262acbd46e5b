# Every key of version 1. Later versions of darn must still read this file, so it never changes.
# A file has one subject; the test also loads it with each of the other two switched on.
version: 1
sources: [src/**, mid.c]
tests:
  build: make all
  command: make check
subject:
  program: [mid.c, src/helper.c]
  # function: stats.py:mid
  # command: ./tool {file}
cases: tests/
compare: tokens
extract: '(-?\d+) is the'
timeout: 2.5
reference: stats.py
inputs:
  fields: {n: length(xs), xs: list(int(-5..5)), f: float(0..1), b: bool, w: word, s: string}
  # grammar: calc.bnf
  examples: ["1 3 0.5 true a b", [0, [], 0.5, false, w, "1"]]
  generate: 50
relations:
  - name: negate
    follow_up: [n, 'map(xs, function(v) return -v end)', max(f, 0.5), b, w, s]
    holds: out2 == -out
    when: n ~= 0
  - follow_ups: [text, 'text .. " "']
    holds: out2 == out3
  - name: swap
    groups: [["0 0 true a b", "0 0 true b a"]]
    holds: out2 == out
  - {pattern: shift, field: xs, by: 2}
relation_order: paths
