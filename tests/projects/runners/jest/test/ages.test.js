const lib = require('../lib.js');

it.each([
  [17, false],
  [18, true],
  [19, true],
])('judges %i', (age, adult) => expect(lib.isAdult(age)).toBe(adult));
