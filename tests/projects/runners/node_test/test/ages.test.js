import assert from 'node:assert';
import { it } from 'node:test';
import * as lib from '../lib.js';

for (const [age, adult] of [
  [17, false],
  [18, true],
  [19, true],
])
  it(`judges ${age}`, () => assert.equal(lib.isAdult(age), adult));
