import assert from 'node:assert';
import { describe, it, before, after, beforeEach, afterEach } from 'node:test';
import * as fc from 'fast-check';
import * as lib from '../lib.js';

describe('outer', () => {
  let log;
  before(() => {
    log = ['all'];
  });
  beforeEach(() => {
    log.push('each');
  });
  after(() => {
    log = undefined;
  });

  describe('inner', () => {
    beforeEach(async () => {
      await null;
      log.push('inner');
    });
    afterEach(() => {
      assert.equal(log.pop(), 'body');
    });

    it('has hooks', () => {
      assert.deepEqual(log, ['all', 'each', 'inner']);
      log.push('body');
    });
  });
});

it('doubles', () => assert.equal(lib.double(2), 4));
it('is repeated', () => assert.equal(lib.double(0), 0));
it('is repeated', () => assert.equal(lib.double(1), 2));
it.skip('is skipped', () => assert.fail());
it('has a limit', () => assert.equal(lib.getLimit(), 3));
it('needs fresh state', () => assert.equal(lib.visit(), 1));

it('awaits', async () => {
  await new Promise((resolve) => setTimeout(resolve, 1));
  assert.equal(lib.double(3), 6);
});

it('holds a property', () => {
  const rarelyLarge = fc.nat().map((value) => (value % 50 === 20 ? 901 : 1));
  const isClamped = fc.property(fc.noBias(rarelyLarge), (value) => lib.clamp(value) <= 900);
  return fc.assert(isClamped, { numRuns: 500 });
});

it('calls back', (t, done) => void setImmediate(done));
it.todo('is to do');

it('has subtests and mocks', async (t) => {
  const spy = t.mock.fn(lib.double);
  await t.test('inner', () => assert.equal(spy(4), 8));
  assert.equal(spy.mock.callCount(), 1);
});
