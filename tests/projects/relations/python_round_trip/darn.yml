subject:
  function: cipher.py:convert
inputs:
  fields: {encodes: bool, codes: list(int(0..25))}
  generate: 60
relations:
  - name: round trip
    follow_up: [not encodes, out]
    holds: out2 == codes
