subject:
  function: sort.js:sort
inputs:
  examples: [[[3, 1, 2]]]
  generate: 60
relations:
  - pattern: permute
  - pattern: idempotent
