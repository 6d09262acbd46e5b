const assert = require('node:assert');
const { isAdult } = require('..');

it('knows adults', () => assert.deepEqual([17, 18, 19].map(isAdult), [false, true, true]));
