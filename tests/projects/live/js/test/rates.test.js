const assert = require('node:assert');
const { readFileSync } = require('node:fs');
const { scale } = require('../rates.js');

it('callback', () => assert.deepEqual([1].map(scale), [2]));
it('data', () => assert.equal(readFileSync('word.txt', 'utf8'), 'yes\n'));
