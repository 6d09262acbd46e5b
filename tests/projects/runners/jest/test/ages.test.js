const lib = require('../lib.js');

for (const [age, adult] of [
  [17, false],
  [18, true],
  [19, true],
])
  it(`judges ${age}`, () => expect(lib.isAdult(age)).toBe(adult));
