const assert = require('node:assert');
const { test } = require('node:test');
const { isAdult } = require('./adult.js');

test('from 18', () => {
  assert.deepStrictEqual([17, 18, 40].map(isAdult), [false, true, true]);
});
