inputs:
  fields: {a: word, b: word}
relations:
  - pattern: permute
  - name: read backwards
    follow_up: [reversed(a), reversed(b)]
    holds: out2 == out
  - name: common start
    follow_up: ['"q" .. a', '"q" .. b']
    holds: out2 == out
