import assert from 'node:assert';
import { minutesPerDay } from '../src/time.js';

it('counts minutes', () => assert.equal(minutesPerDay, 1440));
