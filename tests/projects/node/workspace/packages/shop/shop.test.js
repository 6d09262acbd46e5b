const assert = require('node:assert');
const test = require('node:test');
const { isAdult } = require('../ages');

test('serves the old', () => assert.ok(isAdult(90)));
