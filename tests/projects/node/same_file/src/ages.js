const assert = require('node:assert');

const isAdult = (age) => age > 18;

it('knows adults {isAdult}', () => assert.deepEqual([17, 18, 19].map(isAdult), [false, true, true]));
